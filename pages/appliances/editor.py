"""One appliance's settings, over its power histogram. Nothing here writes to the store."""

from typing import Any

import dash
import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback, dcc, html
from dash.development.base_component import Component

from components.appliances import histogram
from components.appliances.settings import (
    END_USE_LABELS,
    end_use_text,
    is_weather,
    role_labels,
    role_name,
    why_no_threshold,
)
from components.base import words
from components.base.blocks import aria, card, clearable, pending, side_by_side, term
from components.charts.figures import draggable_line, dragged_to, graph
from components.controls.boxes import number_box
from components.controls.day_controls import options
from pages.appliances.view import (
    DRAFT,
    REFILL,
    draft_input,
    draft_state,
    is_editable,
    set_draft,
    view,
)
from pages.framework.view import Stored
from services.houses.drafts import AUTOMATIC, Changes, Draft, Form
from services.runs import Run
from services.runtime.names import MAX_NAME
from services.views import appliances
from services.views.appliances import Appliance, AppliancesQuery
from services.views.query import as_text

_ROLE = (
    "Only loads are mined. Background runs round the clock, and is hidden from the default rules. "
    "Unused is never on. A total is the house’s use, or a phase of it. A net total is that less "
    "generation."
)
_END_USE = "What it is for. This suggests whether it can move, and groups it across houses."
_PART_OF = "A channel that includes this one. The two make no default rule, and count once in kWh."
_THRESHOLD = (
    "A minute is on when its mean power is above this. Left empty, it is automatic, and settles "
    "as the record grows. One that is typed stays."
)

_chosen = view.part("chosen", ["appliance"])


def layout(run: Run, query: AppliancesQuery) -> Component:
    names = {key: run.names[key] for key in run.house.usage.keys}
    editable = is_editable(run, query)
    chooser = dmc.Select(
        **view.control("appliance", query),
        data=options(names),
        placeholder=names[run.house.watched[0].key],
        searchable=True,
        size="xs",
        w=200,
        **aria("Appliance"),
    )
    edits = {"shapePosition": editable}
    chart = graph("appliances-histogram", "Power histogram", histogram.HEIGHT, edits=edits)
    reset = dmc.Button("Back to automatic", id="appliances-automatic", variant="default", size="xs")
    settings = [
        pending("appliances-form", 204),
        dmc.Text(id="appliances-effect", className="quiet", mih=40),
        html.Div(reset, hidden=not editable),
    ]
    both = side_by_side(
        html.Div(settings, className="stack"), html.Div(chart, id="appliances-chart")
    )
    form = html.Fieldset(
        both, id="appliances-fields", className="stack bare", disabled=not editable
    )
    return card("Settings", form, actions=chooser, id="appliances-editor-card")


@callback(Output("appliances-form", "children"), _chosen, Input(REFILL, "data"), draft_state)
def fill_form(stored: Stored, _refill: str | None, changes: Changes) -> Component:
    run, query = view.read(stored)
    each, draft = appliances.chosen(run, query), Draft(run, changes)
    saved = {"key": each.key, "form": draft.saved(each.key).model_dump(mode="json")}
    fields = [*_fields(run, each, draft.form(each.key)), dcc.Store("appliances-saved", data=saved)]
    return dash.remount(html.Div(fields, className="form"))


def _fields(run: Run, each: Appliance, form: Form) -> list[Component]:
    detected = "Automatic" if each.given_role else f"Automatic ({role_name(each)})"
    roles = {AUTOMATIC: detected} | role_labels(form.role)
    is_named = not each.chosen_end_use and each.end_use
    named = f"From its name ({end_use_text(each)})" if is_named else "From its name"
    others = {other.key: run.names[other.key] for other in run.house.meters if other != each}
    return [
        dmc.TextInput(
            id="appliances-name", label="Name", value=form.name, inputProps={"maxLength": MAX_NAME}
        ),
        dmc.Select(
            id="appliances-role",
            label=term("Role", _ROLE),
            value=form.role,
            data=options(roles),
            disabled=is_weather(each),
        ),
        dmc.Select(
            id="appliances-end_use",
            label=term("End use", _END_USE),
            value=form.end_use,
            data=options({AUTOMATIC: named} | END_USE_LABELS),
            searchable=True,
            disabled=each not in run.house.loads,
            className="whole-row",
        ),
        dmc.Select(
            id="appliances-part_of",
            label=term("Part of", _PART_OF),
            value=form.part_of,
            data=options(others),
            placeholder="No other channel",
            searchable=True,
            disabled=is_weather(each),
            **clearable("Make it part of no other channel"),
        ),
        number_box(
            id="appliances-threshold",
            label=term("Threshold (W)", _THRESHOLD),
            value=form.threshold,
            placeholder="Automatic"
            if each.threshold_is_set or not each.has_threshold
            else f"Automatic ({each.threshold_w:g})",
            disabled=not each.has_threshold,
            debounce=False,
        ),
    ]


# In the browser, so that the draft is never a keystroke behind when Save is pressed.
clientside_callback(
    ClientsideFunction("appliances", "remember"),
    Output(DRAFT, "data"),
    *(Input(f"appliances-{field}", "value") for field in Form.model_fields),
    State("appliances-saved", "data"),
    draft_state,
    prevent_initial_call=True,
)


@callback(
    Output("appliances-histogram", "figure"),
    Output("appliances-chart", "hidden"),
    Output("appliances-effect", "children"),
    _chosen,
    draft_input,
)
def draw_histogram(stored: Stored, changes: Changes) -> tuple[Any, bool, str]:
    run, query = view.read(stored)
    each = appliances.chosen(run, query)
    if not each.has_threshold:
        return dash.no_update, True, why_no_threshold(each)
    found = appliances.power_histogram(run, each.key)
    threshold = Draft(run, changes).form(each.key).threshold
    threshold = found.automatic_w if threshold is None else threshold
    on = found.on_minutes(threshold)
    effect = (
        f"Above {threshold:g} W it is on for {on:,} of {found.known:,} "
        f"{'sampled' if found.is_sample else 'known'} minutes "
        f"({words.percent(on / found.known if found.known else None, 1)}). The automatic "
        f"threshold is {found.automatic_w:g} W."
    )
    if each.key in run.house.steady_keys and threshold == each.threshold_w:
        effect = (
            f"It is always on, at a steady level, so only a rise above {threshold:g} W counts as a "
            f"use. The automatic threshold is {found.automatic_w:g} W."
        )
    hint = " Drag the red line to try another." if is_editable(run, query) else ""
    return histogram.chart(found, threshold), False, effect + hint


@callback(
    Output("appliances-histogram", "figure", allow_duplicate=True),
    Input("appliances-histogram", "relayoutData"),
    prevent_initial_call=True,
)
def drag_threshold(moved: dict[str, Any] | None) -> Any:
    if (place := dragged_to(moved)) is None:
        return dash.no_update
    typed = {"value": as_text(histogram.watts_at(place)), "error": None}
    dash.set_props("appliances-threshold", typed)
    # If the threshold was 0 already, nothing else would bring the line back into sight.
    figure = dash.Patch()
    figure["layout"]["shapes"] = [draggable_line(max(place, 0))]
    return figure


@callback(
    Input("appliances-automatic", "n_clicks"), view.state, draft_state, prevent_initial_call=True
)
def draft_automatic(_: int, stored: Stored, changes: Changes) -> None:
    run, query = view.read(stored)
    set_draft(Draft(run, changes).automatic(appliances.chosen(run, query)))
