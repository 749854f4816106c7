"""The plan's editors: each appliance's class, and the ties."""

from collections import defaultdict
from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, callback, ctx, html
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
    return parts.class_row(key, chosen, reason, result, run.names)


def _bundles(run: Run, query: FlexibilityQuery, study: Study) -> Component:
    if (replay := study.replay) is None:
        return NO_DAY
    link = partial(studies.rule_link, run, query)
    boxes = [
        parts.bundle_box(part, ties, pair_texts(study.plan.broken), link, run.names)
        for part, ties in editing.tied_bundles(replay)
    ]
    if not boxes:
        return dmc.Text("No rule ties anything that can move, so respecting habits costs nothing.")
    return html.Div(boxes, className="bundles")


@callback(
    Input(parts.class_id(ALL, ALL), "value"),
    Input(parts.tie_id(ALL, ALL), "checked"),
    view.state,
    prevent_initial_call=True,
)
def edit_plan(_values: list[str], _ties: list[bool], stored: Stored) -> None:
    """Drawing the controls calls this too, and then they agree with the link."""
    run, query = view.read(stored | {"asked": ()})  # They were drawn without unanswered changes.
    plan, (selects, switches) = studies.study(run, query).plan, ctx.inputs_list
    classes, broken = plan.classes, pair_texts(plan.broken)
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for each in selects:
        rows[each["id"]["flexibility-class"]][each["id"]["field"]] = each["value"]
    chosen = {key: editing.edited_class(classes[key], row) for key, row in rows.items()}
    shown = [(each["id"]["flexibility-tie"], each["value"]) for each in switches]
    flipped = {pair for pair, is_tied in shown if is_tied == (pair in broken)}
    if flipped or any(each != classes[key] for key, each in chosen.items()):
        ties = editing.tie_fields(run.house, flipped.symmetric_difference(broken))
        saving.change(classes=studies.with_classes(run, query, chosen), **ties)


@callback(
    Output("flexibility-add", "value"),
    Output("flexibility-add", "searchValue"),
    Input("flexibility-add", "value"),
    view.state,
    prevent_initial_call=True,
)
def let_move(key: str | None, stored: Stored) -> tuple[None, str]:
    run, query = view.read(stored)
    if key:
        saving.change(classes=studies.letting_move(run, query, key))
    return None, ""


@callback(Input("flexibility-reset", "n_clicks"), view.state, prevent_initial_call=True)
def reset_plan(_: int, stored: Stored) -> None:
    saving.change(**editing.as_suggested(view.run_of(stored)))
