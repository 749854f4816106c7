"""Whom to enrol: the houses for a kW target, and what each load shape gives."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, callback
from dash.development.base_component import Component

from components.base.blocks import card, pending
from components.charts.figures import graph
from components.controls.boxes import number_box
from components.portfolio import answers, charts
from components.portfolio.columns import BY_SHAPE, PARTICIPANTS
from pages.framework.view import Stored
from pages.portfolio.programme import settings
from pages.portfolio.view import analysis_table, answer, drawn, view
from services.houses import groups
from services.views.groups import StoredGroup
from services.views.portfolio import NO_TRIAL, PortfolioQuery, selection_of

shapes = analysis_table("programme_shapes", BY_SHAPE, "shape_sort")
participants = analysis_table("programme_houses", PARTICIPANTS, "set_sort", ["target"])


def layout(query: PortfolioQuery) -> list[Component]:
    target = number_box(
        **view.control("target", query),
        label="Target (kW)",
        placeholder="None",
        least=0.01,
        step=0.5,
        w=130,
    )
    return [
        card("", *settings(query, target), pending("portfolio-set", 50)),
        card("Participants", participants.layout()),
        card("By load shape", shapes.layout()),
    ]


@drawn("set", "target")
def draw_set(group: StoredGroup, query: PortfolioQuery) -> list[Any]:
    if query.target is None:
        return [answer("Set a target, to choose the houses that reach it on 9 peak days in 10.")]
    cautions = group.answer("programme").cautions
    if (selection := selection_of(group, query)) is None:
        return [answer(NO_TRIAL, cautions=cautions)]
    if not selection.houses:
        return [answer(answers.chosen(selection), cautions=cautions)]
    names = [group.names[each.id] for each in selection.houses]
    figure = charts.scored_days(selection)
    return [
        answer(
            answers.chosen(selection), answers.scored(selection, names, query.group_peak), cautions
        ),
        graph("portfolio-days", "Reduction on each test day", drawn=figure),
        dmc.Group(dmc.Button("Show their tomorrow", id="portfolio-chosen", variant="default")),
    ]


@callback(Input("portfolio-chosen", "n_clicks"), view.state, prevent_initial_call=True)
def keep_chosen(clicks: int | None, stored: Stored) -> None:
    subject = StoredGroup(query := view.query_of(stored))
    if clicks and (selection := selection_of(subject, query)):
        chosen = subject.group.only(each.id for each in selection.houses)
        view.change(group=groups.pin(chosen), tab="tomorrow")
