"""The group's load shape and its coincident peak."""

from typing import Any

from dash.development.base_component import Component

from components.base.blocks import card, controls, folded, pending
from components.charts.figures import graph
from components.portfolio import answers, charts
from components.portfolio.columns import LOAD_SHAPE
from pages.portfolio.programme import peak_settings
from pages.portfolio.view import analysis_table, answer, drawn
from services.views.groups import StoredGroup
from services.views.portfolio import PortfolioQuery

table = analysis_table("load_shape", LOAD_SHAPE, "hour_sort")


def layout(query: PortfolioQuery) -> list[Component]:
    shape, hours = pending("portfolio-load", charts.HEIGHT + 60), table.layout()
    return [card("", shape, controls(*peak_settings(query)), folded("Hour by hour", hours))]


@drawn("load")
def draw_load(group: StoredGroup, query: PortfolioQuery) -> list[Any]:
    found = group.programme(query)
    if found.demand is None:
        return [answer("None of these houses has power readings.")]
    figure = charts.load_shape(found.demand, query.window, answers.zone_of(found))
    return [
        answer(answers.coincident_peak(found.demand), cautions=group.answer("load_shape").cautions),
        graph("portfolio-shape", "The group’s load shape", drawn=figure),
    ]
