"""The average day, and the paper's utility measures, over the chosen days."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback, html
from dash.development.base_component import Component

from components.base import day_count
from components.base.blocks import aria, card, controls, folded
from components.charts.figures import graph, rows_height
from components.controls.day_controls import day_controls, options, preset_control
from components.controls.grid import Column
from components.overview import charts
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored
from pages.overview.view import view
from services.runs import Run
from services.views import overview
from services.views.days import DaysQuery, count_days
from services.views.overview import OverviewQuery

_DAYS = list(DaysQuery.model_fields)
_HINTS = {
    "iu": "Internal utility: the number of days on which the appliance was on in that hour.",
    "eu": "External utility: the share of days on which the appliance was on in that hour.",
    "u": "Utility: IU × EU, which favours the appliances that are on most often.",
    "ftu": "Frequent temporal utility: IU against the hour’s most used appliance, cubed. "
    "The paper’s rules and clusters are built on it.",
}
_COLUMNS = [
    Column("appliance", "Appliance", width=170),
    Column("hour", "Hour", "count", width=70),
    Column("days", "Days", "count", hint="On which any appliance was observed in that hour"),
    Column("days_observed", "Days observed", "count", hint="On which this one was"),
    Column("iu", "IU", "count", hint=_HINTS["iu"]),
    Column("eu", "EU", "number", 3, _HINTS["eu"]),
    Column("u", "U", "number", 2, _HINTS["u"]),
    Column("twu", "TWU", "number", 2, "Transaction-weighted utility: the hour’s top IU × top EU."),
    Column("ftu", "FTU", "number", 3, _HINTS["ftu"]),
]


def _sheet(stored: Stored) -> Sheet:
    return Sheet("utility by hour", _COLUMNS, overview.utilities_by_hour(*view.read(stored)))


table = Table(
    view, "utilities", _sheet, "utility_sort", view.part("utilities", [*_DAYS, "utility_sort"])
)


def layout(run: Run, query: OverviewQuery) -> Component:
    control, switch = partial(view.control, query=query), partial(view.switch, query=query)
    summary, mined = run.info.summary, run.house.loads
    days = day_controls(control, switch, summary.first_day, summary.last_day)
    measure = dmc.SegmentedControl(
        **control("utility"),
        data=options({each: each.upper() for each in _HINTS}),
        **aria("Utility measure"),
    )
    average = [
        dmc.Title("The average day", order=3),
        graph("overview-day", "The average day", charts.HEIGHT),
    ]
    utility = [
        dmc.Title("Utility", order=3),
        dmc.Group([measure, dmc.Text(id="overview-utility-hint", className="quiet")]),
        graph("overview-utility", "Utility by hour", rows_height(len(mined))),
        folded("As a table", table.layout(), is_open=bool(query.utility_sort)),
    ]
    has_watts = overview.use(run).kwh is not None
    results = [
        html.Div(average, className="stack", hidden=not has_watts),
        *(utility if mined else []),
    ]
    return card(
        "Hour by hour",
        dmc.Text(id="overview-days", mih=20),
        folded(
            "Choose the days",
            controls(*days, preset_control(control)),
            is_open=query.selection != DaysQuery().selection,
        ),
        html.Div(results, id="overview-by-hour", className="stack"),
    )


@callback(Output("overview-day", "figure"), view.part("day", _DAYS))
def draw_average_day(stored: Stored) -> dict[str, Any]:
    run, query = view.read(stored)
    day, mains = overview.average_day(run, query)
    return charts.average_day(day, mains, run.names, run.house.timezone)


@callback(
    Output("overview-days", "children"),
    Output("overview-by-hour", "hidden"),
    view.part("days", _DAYS),
)
def draw_days(stored: Stored) -> tuple[str, bool]:
    run, query = view.read(stored)
    days = count_days(run, query.selection)
    return day_count.over(days), not days.counted


@callback(
    Output("overview-utility", "figure"),
    Output("overview-utility-hint", "children"),
    view.part("utility", [*_DAYS, "utility"]),
)
def draw_utility(stored: Stored) -> tuple[dict[str, Any], str]:
    run, query = view.read(stored)
    found = overview.utility(run, query)
    return charts.utility(found, query.utility, run.names, run.house.timezone), _HINTS[
        query.utility
    ]
