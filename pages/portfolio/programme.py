"""The programme's size: kW a participant, by hour and by end use, and for an enrolment."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import bullets, card, controls, folded, pending
from components.charts.figures import graph
from components.controls.boxes import number_box
from components.controls.day_controls import DAY_TYPES, options
from components.controls.peak_controls import peak_controls
from components.flexibility.strategy import strategy_controls
from components.portfolio import answers, charts
from components.portfolio.columns import END_USES, HOURS
from pages.portfolio.view import analysis_table, answer, drawn, view
from services.views.groups import StoredGroup
from services.views.portfolio import PortfolioQuery, enrolment_of

_STARTS = [words.hour(each) for each in range(24)]
_LENGTHS = {str(each): f"{each} h" for each in range(1, 13)}

end_uses = analysis_table("programme", END_USES, "use_sort", ["enrolment"])
hours = analysis_table("programme_hours", HOURS, "hour_sort", ["enrolment"])


def peak_settings(query: PortfolioQuery) -> list[Component]:
    """Return the controls for the window, the peak days and, last, the kind of days."""
    control = partial(view.control, query=query)
    return [
        dmc.Select(**control("peak"), label="Peak starts", data=_STARTS, w=100),
        dmc.Select(**control("hours", text=True), label="Lasts", data=options(_LENGTHS), w=84),
        peak_controls(control, unset="Highest load"),
        dmc.Select(**control("days"), label="Days", data=options(DAY_TYPES), w=120),
    ]


def settings(query: PortfolioQuery, first: Component) -> list[Component]:
    """Return a tab's own control, and those of the peak and the strategy."""
    cycling, release = strategy_controls(partial(view.control, query=query), query.strategy)
    *peak, days = peak_settings(query)
    is_set = not {"release", "days"}.isdisjoint(query.values())
    more = folded("More settings", controls(release, days), is_open=is_set)
    return [controls(first, *peak, cycling), more]


def layout(query: PortfolioQuery) -> list[Component]:
    enrolment = number_box(
        **view.control("enrolment", query),
        label="Enrolment",
        placeholder="These houses",
        least=1,
        step=100,
        whole=True,
        w=150,
    )
    return [
        card(
            "",
            pending("portfolio-size", 78),
            *settings(query, enrolment),
            pending("portfolio-shed", charts.HEIGHT),
        ),
        card("By end use", end_uses.layout(), folded("Hour by hour", hours.layout())),
    ]


@drawn("size", "enrolment")
def draw_size(group: StoredGroup, query: PortfolioQuery) -> list[Any]:
    found, cautions = group.programme(query), group.answer("programme").cautions
    if found.total is None:
        return [answer("No programme can be sized on these houses.", cautions=cautions)]
    enrolment = enrolment_of(group, query)
    text = answers.shed(found, found.total, query.window, query.group_peak, enrolment)
    detail = answers.snapback(found, found.total, query.window) if found.end_uses else ""
    return [answer(text, detail, cautions)]


@drawn("shed")
def draw_hours(group: StoredGroup, query: PortfolioQuery) -> list[Any]:
    found, said = group.programme(query), group.answer("programme")
    notes = bullets(each for each in said.notes if each not in said.cautions)
    if not (found.total and found.end_uses):
        return [notes]
    basis = folded("Which days, and what the interval covers", notes)
    figure = charts.reductions(found.total, found.end_uses, query.window, answers.zone_of(found))
    return [graph("portfolio-reductions", "Reduction hour by hour", drawn=figure), basis]
