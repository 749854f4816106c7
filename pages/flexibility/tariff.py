"""Choosing a tariff, and editing one into a new one."""

from dataclasses import asdict
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, ctx, html, no_update, set_props
from dash.development.base_component import Component

from components.base.blocks import aria, clearable, controls
from components.base.messages import notify
from components.controls.boxes import READS_BOXES
from components.controls.day_controls import options
from components.flexibility import tariff_form
from components.flexibility.tariff_form import NEW_RATE, field_id, rate_id, remove_id
from pages.flexibility.view import view
from pages.framework.confirmation import Confirmation
from pages.framework.view import Stored
from services.runtime.actor import Level, may
from services.views.flexibility import studies, tariffs
from services.views.flexibility.query import FlexibilityQuery
from services.views.flexibility.studies import tariff_of

replacement = Confirmation("tariff-replacement", "Replace it")
deletion = Confirmation("tariff-deletion", "Delete it")
_FORM = State(field_id(ALL), "value"), State(rate_id(ALL, ALL), "value")
_LINKS_STAY = "Links that name it keep its prices."


def layout(query: FlexibilityQuery) -> Component:
    choice = dmc.Select(
        **view.control("tariff", query),
        label="Tariff",
        placeholder=tariff_of(FlexibilityQuery()).name,
        data=options(tariffs.tariff_names(query.tariff)),
        nothingFoundMessage="No tariff has been saved yet",
        **clearable("Back to the example"),
        w=280,
    )
    if not may(Level.ANALYST):
        return controls(choice)
    buttons = [
        dmc.Button("Add a rate", id="flexibility-rate-add", variant="default"),
        dmc.Button("Delete tariff", id="flexibility-tariff-delete", variant="default", ml="auto"),
        dmc.Button("Save tariff", id="flexibility-tariff-save", className=READS_BOXES),
    ]
    form = [
        html.Div(id="flexibility-tariff-form", className="controls"),
        dmc.Text(tariff_form.ABOUT, className="quiet"),
        html.Div(id="flexibility-rates", className="stack"),
        dmc.Group(buttons, gap="xs"),
    ]
    editor = dmc.Modal(
        html.Div(form, className="stack"),
        id="flexibility-tariff-editor",
        title="Edit the tariff",
        size=780,
        keepMounted=True,
        closeOnClickOutside=False,
        closeButtonProps=aria("Close without saving"),
    )
    edit = dmc.Button("Edit prices", id="flexibility-tariff-edit", variant="default")
    return controls(choice, edit, editor, replacement.layout(), deletion.layout())


def _rates(values: list[dict[str, Any]]) -> list[dict[str, Any]]:
    rows: dict[int, dict[str, Any]] = {}
    for each in values:
        rows.setdefault(each["id"]["flexibility-rate"], {})[each["id"]["field"]] = each.get("value")
    return list(rows.values())


@callback(
    Output("flexibility-tariff-editor", "opened"),
    Output("flexibility-tariff-form", "children"),
    Output("flexibility-rates", "children"),
    Output("flexibility-tariff-delete", "disabled"),
    Input("flexibility-tariff-edit", "n_clicks"),
    view.state,
    prevent_initial_call=True,
)
def open_tariff(_: int, stored: Stored) -> tuple[Any, ...]:
    query = view.query_of(stored)
    tariff = studies.tariff_of(query)
    rates = tariff_form.rate_rows([*map(asdict, tariff.rates)])
    fields = tariff_form.fields(tariff, tariffs.offered_name(tariff))
    return True, fields, rates, query.tariff not in tariffs.tariff_names()


@callback(
    Output("flexibility-rates", "children", allow_duplicate=True),
    Input("flexibility-rate-add", "n_clicks"),
    Input(remove_id(ALL), "n_clicks"),
    State(rate_id(ALL, ALL), "value"),
    prevent_initial_call=True,
)
def change_rates(_add: int, removals: list[int | None], _values: list[Any]) -> Any:
    rates = _rates(ctx.states_list[0])
    if ctx.triggered_id == "flexibility-rate-add":
        return tariff_form.rate_rows([*rates, NEW_RATE])
    kept = [rate for rate, clicks in zip(rates, removals, strict=True) if not clicks]
    return tariff_form.rate_rows(kept) if any(removals) else no_update


@callback(Input("flexibility-tariff-save", "n_clicks"), *_FORM, prevent_initial_call=True)
def save_tariff(*_: Any) -> None:
    _save()


@replacement.action(*_FORM)
def replace_tariff(tariff_id: str, *_: Any) -> None:
    _save(replacing=tariff_id)


def _save(replacing: str | None = None) -> None:
    *_, fields, rates = ctx.states_list
    form = {each["id"]["flexibility-tariff"]: each.get("value") for each in fields}
    try:
        _close_with(tariffs.save_tariff(form | {"rates": _rates(rates)}, replacing))
    except tariffs.NameTaken as taken:
        losses = (
            f"All houses share this tariff, and yours would take its place in the list. "
            f"{_LINKS_STAY} To keep both, cancel and give yours another name."
        )
        replacement.ask(f"Replace the tariff “{taken.name}”?", losses, taken.tariff_id)
    else:
        notify("Saved. Links made earlier keep their own prices.")


@callback(Input("flexibility-tariff-delete", "n_clicks"), view.state, prevent_initial_call=True)
def ask_before_deleting(_: int, stored: Stored) -> None:
    query = view.query_of(stored)
    if query.tariff:
        losses = f"It leaves the list of every house. {_LINKS_STAY}"
        deletion.ask(f"Delete the tariff “{tariff_of(query).name}”?", losses, query.tariff)


@deletion.action()
def delete_tariff(tariff_id: str) -> None:
    tariffs.delete_tariff(tariff_id)
    _close_with(None)
    notify(f"Deleted from the list. {_LINKS_STAY}")


@callback(
    Output("flexibility-tariff-editor", "closeOnEscape"),
    replacement.is_open,
    deletion.is_open,
    prevent_initial_call=True,
)
def keep_editor_open(*questions_open: bool) -> bool:
    """Escape closes every open dialog, so dismissing a question would lose the typed prices."""
    return not any(questions_open)


def _close_with(tariff_id: str | None) -> None:
    set_props(view.control_id("tariff"), {"data": options(tariffs.tariff_names())})
    set_props("flexibility-tariff-editor", {"opened": False})
    view.change(tariff=tariff_id)
