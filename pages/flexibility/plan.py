"""The plan's editors: each appliance's class, and the ties."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, html, set_props
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import bullets, card, controls, folded, pending
from components.controls.day_controls import options
from components.flexibility import plan as parts
from pages.flexibility import saving
from pages.flexibility.view import NO_DAY, plan_input, view
from pages.framework.view import Stored
from services.runs import Run
from services.views.flexibility import editing, studies
from services.views.flexibility.query import FlexibilityQuery, pair_texts
from services.views.flexibility.studies import Study


def layout() -> list[Component]:
    other = dmc.Select(
        id="flexibility-add",
        label="Let a fixed appliance move",
        placeholder="Choose one",
        searchable=True,
        w=280,
    )
    reset = dmc.Button("Back to the suggestions", id="flexibility-reset", variant="default")
    return [
        card(
            "What can move",
            pending("flexibility-classes", 200),
            controls(other, reset),
            folded("Why the others are fixed", html.Div(id="flexibility-fixed")),
            about="A schedulable appliance starts later. An interruptible one is held back through "
            "the window, and makes up the energy afterwards. Every other one is fixed.",
        ),
        card(
            "Bundles",
            pending("flexibility-bundles", 80),
            html.Div(id="flexibility-habits", className="stack"),
            about="Tied appliances move together or stay together. Switch a tie off to break it, "
            "or open the rule that made it.",
        ),
    ]


@callback(
    Output("flexibility-classes", "children"),
    Output("flexibility-fixed", "children"),
    Output("flexibility-bundles", "children"),
    Output("flexibility-add", "data"),
    Output("flexibility-reset", "disabled"),
    plan_input,
)
def draw_plan(stored: Stored) -> tuple[Any, ...]:
    run, query = view.read(stored)
    study = studies.study(run, query)
    fixed = editing.fixed_keys(study)
    rows = [
        _class_row(run, study, key, key in fixed) for key in editing.editable_keys(run.house, study)
    ]
    nothing = dmc.Text("No appliance’s name and behaviour show that it can wait.")
    others = {key: run.names[key] for key in sorted(fixed, key=lambda k: run.names[k].casefold())}
    is_suggested = editing.is_suggested(run, study)
    classes, bundles = html.Div(rows or nothing), _bundles(run, query, study)
    return classes, _why_fixed(run, study), bundles, options(others), is_suggested


def _why_fixed(run: Run, study: Study) -> Component:
    lines = [
        f"{', '.join(run.names[key] for key in keys)}: {reason}"
        for reason, keys in editing.others_by_reason(run.house, study).items()
    ]
    return bullets(lines or ["There are no others."])


def _class_row(run: Run, study: Study, key: str, is_fixed: bool) -> Component:
    chosen, reason = study.plan.classes[key], editing.reason(study, key)
    result: list[Any] = []
    if study.replay and not is_fixed:
        part = next((each for each in study.replay.appliances if each.bundle.key == key), None)
        containers = words.listed([run.names[each] for each in run.house.containers(key)])
        result = parts.result(part, run.names) if part else [f"Moves as part of {containers}."]
    return parts.class_row(key, chosen, reason, result, run.names, partial(view.mover, edit_class))


def _bundles(run: Run, query: FlexibilityQuery, study: Study) -> Component:
    if (replay := study.replay) is None:
        return NO_DAY
    link, bind = partial(studies.rule_link, run, query), partial(view.mover, switch_tie)
    boxes = [
        parts.bundle_box(part, ties, pair_texts(study.plan.broken), link, run.names, bind)
        for part, ties in editing.tied_bundles(replay)
    ]
    if not boxes:
        return dmc.Text("No rule ties anything that can move, so respecting habits costs nothing.")
    return html.Div(boxes, className="bundles")


@view.move
def edit_class(stored: Stored, edit: list[str]) -> dict[str, Any]:
    about, text = edit
    key, _, field = about.rpartition("/")
    return saving.guarded(classes=editing.with_class_field(*view.read(stored), key, field, text))


@view.move
def switch_tie(stored: Stored, edit: tuple[str, bool]) -> dict[str, Any]:
    about, is_tied = edit
    return saving.guarded(**editing.with_tie(*view.read(stored), about.split("/")[0], is_tied))


@view.move_on(Input("flexibility-add", "value"))
def let_move(stored: Stored, key: str) -> dict[str, Any]:
    set_props("flexibility-add", {"value": None, "searchValue": ""})
    return saving.guarded(classes=studies.letting_move(*view.read(stored), key))


@view.move_on(Input("flexibility-reset", "n_clicks"))
def reset_plan(stored: Stored, _: int) -> dict[str, Any]:
    return saving.guarded(**editing.as_suggested(view.run_of(stored)))
