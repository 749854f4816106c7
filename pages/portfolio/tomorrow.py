"""Tomorrow's hourly kW of the houses together, with its backtest."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import card, folded, notice, pending, side_by_side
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
    forecast = pending("portfolio-tomorrow", day_ahead.HEIGHT + 80)
    return [card("", forecast, folded("Hour by hour", table.layout()))]


@drawn("tomorrow")
def draw_tomorrow(group: StoredGroup, _: PortfolioQuery) -> list[Any]:
    found = portfolio.tomorrow(group)
    if found is None:
        return [answer("None of these houses has power readings.")]
    hours, outlook, zone = found.hours, found.outlook, found.timezone
    name = f"The load of {words.counted(found.houses, 'house')}"
    basis = f"{day_ahead.title(hours)}. {day_ahead.basis(outlook, zone)}"
    chart = graph("portfolio-forecast", "Tomorrow’s load", drawn=day_ahead.chart(hours, zone))
    return [
        answer(day_ahead.sentence(name, hours), basis),
        notice(found.left_out_note) if found.left_out else None,
        side_by_side(chart, html.Div(day_ahead.backtest(outlook))),
    ]
