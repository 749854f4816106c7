"""Two periods side by side: the rules that appeared, went or changed."""

from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback, html
from dash.development.base_component import Component

from analytics.associations.compare import REAL_CHANGES, Change
from components import words
from components.blocks import aria, controls, term
from components.day_controls import date_control, options
from components.rules.measures import comparison_columns
from pages.rules.view import opens_on_click, rule_sheet, view
from pages.table import Sheet, Table
from pages.view import Stored
from services.runs import Run
from services.views.rules.periods import OPPOSITE, Comparison, Period, comparison
from services.views.rules.query import FILTER_FIELDS, PERIOD_FIELDS, RulesQuery

_DATES = {
    "before_start": ("Before, from", "The start"),
    "before_end": ("Before, to", "Automatic"),
    "after_start": ("After, from", "Automatic"),
    "after_end": ("After, to", "The end"),
}
_VERBS = {
    Change.STRONGER: "grew ",
    Change.WEAKER: "grew ",
    Change.MORE_OFTEN: "held ",
    Change.LESS_OFTEN: "held ",
}
_UNCHANGED = (
    "A rule can pass in only one period just because it is near a limit, or had fewer days. "
    "It counts as changed only if its counts differ by more than chance."
)

compared = view.part("compared", {*FILTER_FIELDS, *PERIOD_FIELDS, "unchanged", "compare_sort"})


def _sheet(stored: Stored) -> Sheet:
    run, query = view.read(stored)
    columns = comparison_columns(query.by, run.house.timezone)
    return rule_sheet(run, query, "rules compared", columns, comparison(run, query).rules)


table = Table(view, "compare", _sheet, sort="compare_sort", follows=compared)
opens_on_click(table.id, "cellClicked", "openRow")


def layout(run: Run, query: RulesQuery) -> list[Component]:
    record = run.info.summary.first_day, run.info.summary.last_day
    dates = [
        date_control(view.control(field, query), *text, *record) for field, text in _DATES.items()
    ]
    seasons = dmc.Select(
        **view.control("versus", query),
        label="Compare",
        placeholder="Later days with earlier",
        data=options({each: f"{each.title()} with {other}" for each, other in OPPOSITE.items()}),
        clearable=True,
        clearButtonProps=aria("Compare later days with earlier"),
        className="has-default",
        w=220,
    )
    unchanged = dmc.Switch(
        **view.switch("unchanged", query), label=term("List unchanged rules too", _UNCHANGED)
    )
    return [
        controls(seasons, *dates, unchanged),
        html.Div(id="rules-compared"),
        table.layout(clickable=True),
    ]


@callback(Output("rules-compared", "children"), compared)
def draw_comparison(stored: Stored) -> list[Any]:
    found = comparison(*view.read(stored))
    about = f"Before: {_period(found.before)}. After: {_period(found.after)}."
    if found.overlap:
        about += " The two share days, which hides differences."
    return [html.P(_verdict(found), className="answer"), html.Div(about, className="quiet")]


def _period(period: Period) -> str:
    if not period.days:
        return "no days"
    days = words.counted(period.days, f"{period.season} day" if period.season else "day")
    return f"{words.span(period.first, period.last)}, {days}"


def _verdict(found: Comparison) -> str:
    if not found.before.days or not found.after.days:
        return "One of the periods has no days to count. Choose other dates or seasons."
    real = [
        f"{count:,} {_VERBS.get(change, '')}{change}"
        for change, count in found.tally.items()
        if change in REAL_CHANGES
    ]
    rules = words.counted(sum(found.tally.values()), "rule")
    if not found.tally:
        return "No rule passes the filters in either period."
    return f"Of {rules} in either period: {words.listed(real) or 'none clearly changed'}."
