"""When each appliance is on, with the paper's utility measures folded away below."""

from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import aria, card, folded
from components.charts.figures import graph, rows_height
from components.controls.day_controls import options
from components.controls.grid import Column
from components.overview import charts
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored
from pages.overview.view import DAYS, view
from services.runs import Run
from services.views import overview
from services.views.overview import OverviewQuery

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
    view, "utilities", _sheet, "utility_sort", view.part("utilities", [*DAYS, "utility_sort"])
)


def layout(run: Run, query: OverviewQuery, *days: Component) -> Component:
    """Return the card, with the controls of the `days` if no other card has them."""
    measure = dmc.SegmentedControl(
        **view.control("utility", query),
        data=options({each: each.upper() for each in _HINTS}),
        **aria("Utility measure"),
    )
    paper = folded(
        "The research paper’s measures",
        dmc.Group([measure, dmc.Text(id="overview-utility-hint", className="quiet")]),
        table.layout(),
        is_open=bool({"utility", "utility_sort"} & query.chosen().keys()),
    )
    title = "When each appliance is on"
    chart = graph("overview-utility", title, rows_height(len(run.house.loads)))
    return card(title, *days, chart, paper, about=_steady(run), id="overview-hours-on")


def _steady(run: Run) -> str:
    """Their rows are full under one measure and blank under the others."""
    names = words.some(sorted(run.names[key] for key in run.house.steady_keys))
    return (
        names and f"Always on, at a steady level: {names}. The paper’s measures count only rises."
    )


@callback(
    Output("overview-utility", "figure"),
    Output("overview-utility-hint", "children"),
    view.part("utility", [*DAYS, "utility"]),
)
def draw_utility(stored: Stored) -> tuple[dict[str, Any], str]:
    run, query = view.read(stored)
    found, measure = overview.utility(run, query), query.utility
    if measure == "eu":
        found = found.always_on(run.house.steady_keys)
    return charts.utility(found, measure, run.names, run.house.timezone), _HINTS[measure]
