"""Tomorrow's hourly kW of the houses together, with its backtest."""

from typing import Any

from dash import Output, callback, html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import card, folded, notice, pending
from components.charts import day_ahead
from components.charts.figures import graph
from components.portfolio.columns import TOMORROW
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored
from pages.portfolio.view import arrivals, view
from services.views import portfolio
from services.views.portfolio import TARGET_FIELDS
from services.views.portfolio_tomorrow import hours_of


def _sheet(stored: Stored) -> Sheet:
    return Sheet("tomorrow", TOMORROW, hours_of(portfolio.tomorrow(view.query_of(stored))))


_follows = view.part("hours", {*TARGET_FIELDS, "hour_sort"})
table = Table(view, "hours", _sheet, "hour_sort", _follows, refreshes=[arrivals])


def layout() -> Component:
    return card(
        "Tomorrow",
        pending("portfolio-tomorrow", day_ahead.HEIGHT + 200),
        folded("Hour by hour", table.layout()),
        about="The day after the data, for the houses that pass the filters, or with a target "
        "for those that are chosen.",
    )


@callback(Output("portfolio-tomorrow", "children"), view.part("tomorrow", TARGET_FIELDS), arrivals)
def draw_tomorrow(stored: Stored, _: str) -> list[Any]:
    found = portfolio.tomorrow(view.query_of(stored))
    if found is None:
        return [html.P("No house with power readings is chosen.", className="answer")]
    outlook, whose = found.outlook, words.counted(found.houses, "house")
    chart = day_ahead.last_days(outlook.forecast, found.timezone)
    return [
        html.P(day_ahead.answer(outlook.tomorrow, whose), className="answer"),
        notice(found.left_out_note) if found.left_out else None,
        graph("portfolio-forecast", "Tomorrow’s forecast, and the days before", drawn=chart),
        day_ahead.backtest_table(outlook.backtest),
        html.Div(
            "The range is the 10th to the 90th percentile, and an error is a root mean square. "
            + outlook.temperature_note,
            className="quiet",
        ),
    ]
