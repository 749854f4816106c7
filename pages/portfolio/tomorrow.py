"""Tomorrow's hourly kW of the houses together, with its backtest."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import card, folded, notice, pending
from components.charts import day_ahead
from components.charts.figures import graph
from components.portfolio.columns import TOMORROW
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored
from pages.portfolio.view import answer, drawn, refreshes, view
from services.views import portfolio
from services.views.groups import StoredGroup
from services.views.portfolio import SIZING_FIELDS, PortfolioQuery


def _sheet(stored: Stored) -> Sheet:
    found = portfolio.tomorrow(StoredGroup(view.query_of(stored)))
    return Sheet("tomorrow", TOMORROW, portfolio.hours_of(found))


_follows = view.part("hours", {*SIZING_FIELDS, "hour_sort"})
table = Table(view, "hours", _sheet, "hour_sort", _follows, refreshes=refreshes)


def layout(_: PortfolioQuery) -> list[Component]:
    forecast = pending("portfolio-tomorrow", day_ahead.HEIGHT + 200)
    return [card("", forecast, folded("Hour by hour", table.layout()))]


@drawn("tomorrow")
def draw_tomorrow(group: StoredGroup, _: PortfolioQuery) -> list[Any]:
    found = portfolio.tomorrow(group)
    if found is None:
        return [answer("None of these houses has power readings.")]
    outlook, whose = found.outlook, words.counted(found.houses, "house")
    chart = day_ahead.last_days(outlook.forecast, found.timezone)
    return [
        answer(day_ahead.answer(outlook.tomorrow, whose)),
        notice(found.left_out_note) if found.left_out else None,
        graph("portfolio-forecast", "Tomorrow’s forecast, and the days before", drawn=chart),
        day_ahead.backtest_table(outlook.backtest),
        html.Div(
            "The range is the 10th to the 90th percentile, and an error is a root mean square. "
            + outlook.temperature_note,
            className="quiet",
        ),
    ]
