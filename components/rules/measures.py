"""Each measure's name, format and explanation, and the tables' columns made of them."""

from dataclasses import replace

import pandas as pd

from analytics.associations.factors import SLOTS, Factor, slots_text, unit
from analytics.associations.folding import RANGED, SUMMED
from analytics.associations.presets import Status
from components.controls.grid import Column, out_of

# A rule that is `new` in the data may have held for years.
STATUS_NAMES = {each: each.value for each in Status} | {Status.NEW: "more frequent"}
_COLOURED = {"cellClass": {"function": "statusClass(params.value)"}}

MEASURES = {
    each.field: each
    for each in (
        Column(
            "confidence",
            "Confidence",
            "percent",
            hint="When the first appliance is on, how often the second is on in the same hour.",
            width=92,
        ),
        Column(
            "days_together",
            "Days together",
            "count",
            hint="How often both were on in the same hour.",
            width=76,
        ),
        Column(
            "days_antecedent",
            "Of days",
            "count",
            hint="How often the first was on, while both were observed.",
            width=60,
        ),
        Column(
            "lift",
            "Lift",
            "number",
            2,
            "Confidence over how often the second is on anyway. At 1, the first tells you nothing.",
            width=60,
        ),
        Column(
            "q_value",
            "q-value",
            "small",
            hint="The share of chance findings to expect among rules this strong, allowing for "
            "seasons and weekends. At 0.05 or less, a rule counts as proven.",
            width=76,
        ),
        Column(
            "energy_kwh",
            "Energy (kWh)",
            "number",
            1,
            "What both appliances used in the hours when they were on together.",
            width=72,
        ),
        Column(
            "ftu",
            "Support (FTU)",
            "number",
            3,
            "The paper’s support, from 0 to 1. It is near 0 for a rarely used appliance, however "
            "reliable its rule.",
            width=90,
        ),
        Column(
            "utility_confidence",
            "Utility confidence",
            "percent",
            hint="The paper’s confidence. It is no probability: it grows when the second "
            "appliance is on a lot anyway, and can be 100% for a rule that often fails.",
        ),
        Column(
            "status",
            "History",
            hint="Its last 28 observed days, set against those before.",
            width=122,
            options=_COLOURED | {"refData": STATUS_NAMES},
        ),
        Column("first_day", "Exhibited from", "day", hint="The first day together.", width=110),
        Column("last_day", "Exhibited to", "day", hint="The last day together.", width=110),
        Column(
            "reason",
            "Why this candidate does not pass",
            width=340,
            options={"tooltipField": "reason"},
        ),
    )
}
CHANGE = Column("change", "Change", width=124, options=_COLOURED)
SIDES = "before", "after"
_PLAIN = ("confidence", "days_together", "days_antecedent")
_STANDARD = (*_PLAIN, "lift", "q_value", "energy_kwh", "status")
_PAPER = ("ftu", "utility_confidence", "first_day", "last_day", *_PLAIN, "energy_kwh")


def measure(field: str, factor: Factor) -> Column:
    """Return a measure's column. Its title speaks of hours where the factor counts hours."""
    return _counting(MEASURES[field], unit(factor))


def _counting(column: Column, counted: str) -> Column:
    title = column.title.replace("Days", counted.title()).replace("days", counted)
    return replace(column, title=title)


def pair_columns(first: str = "When this is on", second: str = "so is this") -> list[Column]:
    """Return the antecedent's and the consequent's columns, with these titles."""
    return [
        Column(side, title, width=240, options={"tooltipField": side, "minWidth": 100})
        for side, title in (("antecedent", first), ("consequent", second))
    ]


def rule_columns(factor: Factor, zone: str, paper: bool, unproven: bool = False) -> list[Column]:
    """Return the columns for single rules: the standard, the paper's or unproven ones'."""
    fields = (*_PLAIN, "reason") if unproven else _PAPER if paper else _STANDARD
    return [
        *pair_columns(),
        _slot_column(factor, zone),
        *(measure(each, factor) for each in fields),
    ]


def folded_columns(factor: Factor, zone: str, paper: bool) -> list[Column]:
    """Return the columns for rules that are joined over several slots.

    A measure shows as a range, sorts by its lowest value, and exports as two columns.
    """
    title = f"Hours ({zone})" if factor == "hour" else f"{factor.title()}s"
    columns = [*pair_columns(), Column("when", title, width=150, options={"tooltipField": "when"})]
    together, of = (
        replace(_counting(MEASURES[each], "hours"), field=SUMMED[each], width=104)
        for each in ("days_together", "days_antecedent")
    )
    for field in _PAPER if paper else _STANDARD:
        each = MEASURES[field]
        if field not in RANGED:
            joined = {"days_together": out_of(together, of), "days_antecedent": []}
            columns += joined.get(field, [each])
            continue
        span = f"span({each.format}, params.value, params.data.max_{field}, {each.digits})"
        width = 116 if each.format == "small" else 92
        shown = {"headerName": each.title, "valueFormatter": {"function": span}, "minWidth": width}
        lowest = replace(each, field=f"min_{field}", title=f"{each.title}, lowest")
        highest = replace(each, field=f"max_{field}", title=f"{each.title}, highest")
        columns += [replace(lowest, options=shown), replace(highest, options={"hide": True})]
    return columns


def comparison_columns(factor: Factor, zone: str, sides: tuple[str, str] = SIDES) -> list[Column]:
    """Return the columns that compare two periods, whose headings end with `sides`."""
    counts: list[Column] = []
    for side, ending in zip(SIDES, sides, strict=True):
        confidence, together, of = (
            replace(each, field=f"{each.field}_{side}", title=f"{each.title} {ending}", width=124)
            for each in (measure(field, factor) for field in _PLAIN)
        )
        counts += [confidence, *out_of(together, of)]
    return [CHANGE, *pair_columns(), _slot_column(factor, zone), *counts]


def rule_ids(rules: pd.DataFrame, factor: Factor) -> pd.Series[str]:
    """Return each row's rule as a link names it: "antecedent,consequent,slot"."""
    slots = pd.array([f",{each}" for each in range(SLOTS[factor].stop)], dtype="str")
    return rules["antecedent"] + "," + rules["consequent"] + slots.take(rules[factor].to_numpy())


def slot_labels(factor: Factor) -> dict[int, str]:
    """Return each slot's label for tables and tooltips, by its number."""
    return {slot: slots_text(factor, [slot]).capitalize() for slot in SLOTS[factor]}


def _slot_column(factor: Factor, zone: str) -> Column:
    """It holds the slot's number, which is what sorts."""
    labels = {str(slot): label for slot, label in slot_labels(factor).items()}
    title = f"Hour ({zone})" if factor == "hour" else factor.title()
    return Column(factor, title, width=104, options={"refData": labels})
