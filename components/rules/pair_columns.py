"""The columns of the tables of linked pairs and routines, each with its explanation."""

from dataclasses import replace

from analytics.associations.pairs.compare import SIDES
from components.controls.grid import Column, out_of
from components.rules.measures import CHANGE, MEASURES

_BY_CHANCE = "allowing for the hour, the day of the week and the season"

PAIR_MEASURES = {
    each.field: each
    for each in (
        Column(
            "ratio",
            "Times chance",
            "number",
            2,
            f"How often they were together, over how often chance explains, {_BY_CHANCE}.",
            width=76,
        ),
        Column("hours_together", "Hours together", "count", hint="With both on.", width=88),
        Column("hours_expected", "By chance", "number", 1, f"Expected, {_BY_CHANCE}.", width=76),
        Column(
            "kw_together",
            "Together (kW)",
            "number",
            2,
            "Their summed power, averaged over the hours in which they were together.",
            width=88,
        ),
        Column("size", "Size", "number", 2, "0 for chance, and 1 for never apart.", width=64),
        replace(
            MEASURES["q_value"],
            hint=f"The share of chance findings to expect among links this clear, {_BY_CHANCE}. "
            "At 0.05 or less, it counts as linked.",
        ),
        MEASURES["status"],
    )
}


def _text(field: str, title: str, width: int, hint: str = "") -> Column:
    return Column(field, title, hint=hint, width=width, options={"tooltipField": field})


_NAMES = [_text("first", "Appliance", 124), _text("second", "With", 124)]
_KW, _SIZE, _Q, _STATUS = (
    PAIR_MEASURES[each] for each in ("kw_together", "size", "q_value", "status")
)
_OR_WEAK = {"function": "params.data.weak ? 'weak' : number(params.value, 2)"}

LINKED_COLUMNS = [
    *_NAMES,
    *(PAIR_MEASURES[each] for each in ("ratio", "hours_together", "hours_expected")),
    _KW,
    _text("linked_hours", "Clear at", 96, "The hours that show the link, each taken alone."),
    replace(_SIZE, options={"valueFormatter": _OR_WEAK}),
    Column("weak", "Weak", options={"hide": True}),
    _Q,
    _STATUS,
]
ROUTINE_COLUMNS = [
    _text("members", "Appliances", 250),
    PAIR_MEASURES["ratio"],
    Column("times", "Times", "count", hint="Hours with all on, or a chain’s runs.", width=76),
    replace(PAIR_MEASURES["hours_expected"], field="times_expected"),
    _KW,
    _text("usual_hours", "Usually at", 96),
    _SIZE,
    _Q,
    _STATUS,
]
_AGREEMENT = "How closely they go together (Cohen’s kappa): 0 for chance, and 1 for never apart."


def compared_columns(endings: tuple[str, str]) -> list[Column]:
    """Return the columns that compare two periods' pairs, whose headings end with `endings`."""
    columns = [CHANGE, *_NAMES]
    for side, ending in zip(SIDES, endings, strict=True):
        together = Column(f"days_together_{side}", f"Days together {ending}", "count", width=116)
        columns += [
            *out_of(together, Column(f"days_observed_{side}", f"Of days {ending}", "count")),
            Column(f"agreement_{side}", f"Link {ending}", "number", 2, _AGREEMENT, width=84),
            Column(f"kw_together_{side}", f"kW {ending}", "number", 2, width=84),
        ]
    return columns
