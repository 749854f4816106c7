"""Two periods side by side: the linked pairs or hourly rules that appeared, went or changed."""

from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback, html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import aria, card, changer, controls, folded, pending, term
from components.controls.boxes import date_box
from components.controls.day_controls import ALL_DAYS, options
from components.rules import compare as told
from components.rules.findings import at_slots, headline, no_days
from components.rules.measures import comparison_columns
from components.rules.pair_columns import compared_columns
from components.rules.pairs import change_row
from pages.framework.guests import for_guests
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored
from pages.rules import picker
from pages.rules.view import is_guest, may_loosen, opens_on_click, pair_sheet, rule_sheet, view
from services.runs import Run
from services.views.rules.periods import Comparison, comparison, opposite, pair_comparison
from services.views.rules.query import FILTER_FIELDS, PAIR_LIMITS, PERIOD_FIELDS, RulesQuery

FINDINGS = 5
_DATES = {
    "before_start": ("Before, from", "The start"),
    "before_end": ("Before, to", "Automatic"),
    "after_start": ("After, from", "Automatic"),
    "after_end": ("After, to", "The end"),
}
_UNCHANGED = (
    "One can pass in only one period just because it is near a limit, or had fewer days. "
    "It counts as changed only if its counts differ by more than chance."
)
_KINDS = {"pairs": "Linked pairs", "rules": "Hourly rules"}
_WEAKER = {"confidence": 0.25, "q": 1}

_SHOWN = "tab", "compare", "unchanged", "compare_sort"
compared = view.part("compared", {*FILTER_FIELDS, *PAIR_LIMITS, *PERIOD_FIELDS, *_SHOWN})
hours = picker.Picker("compare")


def _comparison(run: Run, query: RulesQuery) -> Comparison:
    return pair_comparison(run, query) if query.is_of_pairs else comparison(run, query)


def _sheet(stored: Stored) -> Sheet:
    run, query = view.read(stored)
    found = _comparison(run, query)
    sides = told.sides(found.before.selection)
    if query.is_of_pairs:
        return pair_sheet(run, "pairs compared", compared_columns(sides), found.rules)
    columns = comparison_columns(query.by, run.house.timezone, sides)
    return rule_sheet(run, query, "rules compared", columns, found.rules)


table = Table(view, "compare", _sheet, sort="compare_sort", follows=compared, for_guests=True)
opens_on_click(table.id, "cellClicked", "openRow")


def layout(run: Run, query: RulesQuery) -> list[Any]:
    label = term(f"List unchanged {query.compare} too", _UNCHANGED)
    unchanged = dmc.Switch(**view.switch("unchanged", query), label=label)
    look = "findings of-pairs" if query.is_of_pairs else "findings"
    return [
        card(
            "",
            None if is_guest() else _periods(run, query),
            html.Div(pending("rules-compared", 120), className=look),
        ),
        card(
            "Every change",
            # The hours change the verdicts on pairs, so a guest cannot pick them.
            *hours.layout(is_shown=not (is_guest() and query.is_of_pairs)),
            table.layout(clickable=True),
            about="A difference that could be chance is no change. Click a row for its evidence.",
            actions=controls(
                unchanged if may_loosen("unchanged") else None,
                None if is_guest() or query.is_of_pairs else picker.split_control(query),
            ),
        ),
    ]


def _periods(run: Run, query: RulesQuery) -> Component:
    record = run.info.summary.first_day, run.info.summary.last_day
    dates = [
        date_box(*record, **view.control(field, query), label=label, placeholder=unset)
        for field, (label, unset) in _DATES.items()
    ]
    choices = told.choices(lambda season: opposite(run, season))
    has_dates = any(getattr(query, field) for field in _DATES)
    kinds = view.control("compare", query)
    return controls(
        dmc.SegmentedControl(**kinds, data=options(_KINDS), **aria("What is compared")),
        picker.inline_select(query, "versus", "Compare", choices, 320),
        folded("Set the periods’ dates", controls(*dates), is_open=has_dates),
    )


@callback(Output("rules-compared", "children"), hours.output, compared)
@for_guests
def draw_comparison(stored: Stored) -> tuple[list[Any], dict[str, Any]]:
    run, query = view.read(stored)
    found = _comparison(run, query)
    sides = told.sides(found.before.selection)
    rows = [
        change_row(each, run.names, sides)
        if query.is_of_pairs
        else told.change_row(each, run.names, query.by, sides)
        for _, each in found.leading(FINDINGS).iterrows()
    ]
    slots = picker.slots(query, found.by_slot, "link" if query.is_of_pairs else "change")
    return [_verdict(query, found), html.Div(rows)], slots


def _verdict(query: RulesQuery, found: Comparison) -> Any:
    if empty := [each for each in (found.after, found.before) if not each.counted]:
        halves = ALL_DAYS | dict.fromkeys(PERIOD_FIELDS)
        instead = changer("Compare its two halves", halves, "link-button filled xs")
        return no_days(empty[0], None if is_guest() else instead)
    about = "{after}, against {before}.".format_map(told.periods(found.before, found.after))
    if found.overlap:
        about += " The two share days, which hides differences."
    when, thing = at_slots(query.by, query.slots), "pair" if query.is_of_pairs else "rule"
    if not found.is_tested or (may_loosen("unchanged") and found.is_inconclusive):
        return _untested(query, found, about, thing)
    if found.tally and may_loosen("unchanged"):  # Otherwise the tally lacks the unchanged rules.
        untested = found.untested
        about += f" {words.counted(sum(found.tally.values()) - untested, thing)} compared"
        about += f", and {untested:,} with too little data in one period." if untested else "."
    if query.is_of_pairs and (weak := int(found.rules["weak"].sum())):
        about += f" The table also lists {words.counted(weak, 'weak link')}."
    if found.tally or is_guest():
        return headline(told.verdict(found.tally, query.versus, when, thing), about)
    if query.is_of_pairs:
        return headline(f"No clear link passes the filters{when} in either period", about)
    is_loose = query.q == 1 and query.confidence <= _WEAKER["confidence"]
    weaker = changer("Compare weaker rules too", _WEAKER, "link-button filled xs")
    title = f"No rule passes the filters{when} in either period"
    return headline(title, about, None if is_loose else weaker)


def _untested(query: RulesQuery, found: Comparison, about: str, thing: str) -> Component:
    is_dated = query.by in ("week", "month", "season")
    title = "Too little could be compared" if found.is_tested else "Nothing could be compared"
    if found.is_tested:
        about += f" {found.untested:,} of {words.counted(sum(found.tally.values()), thing)} had "
        about += "too little data in one period. The rest did not clearly change."
    elif is_dated:
        about += f" No {query.by} that has a {thing} is in both periods."
    else:
        about += f" Each {thing} of one period was hardly observed in the other."
    by_hour = changer("Split by hour", {"by": "hour"}, "link-button filled xs")
    way_out = by_hour if is_dated and not is_guest() else None
    return headline(title, about, way_out)
