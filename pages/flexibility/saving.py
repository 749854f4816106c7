"""Saving a plan's classes and ties with the house. Until then they are only in the link."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, html, set_props
from dash.development.base_component import Component

from components.base.blocks import notice
from pages.flexibility.view import plan_input, view
from pages.framework.edit_job import EditJob
from pages.framework.view import Stored
from services.runs import Run
from services.runtime.actor import Level, may
from services.views.flexibility import editing, studies
from services.views.flexibility.query import FlexibilityQuery

_BAR, _SAVE, _DISCARD = "flexibility-unsaved", "flexibility-keep", "flexibility-discard"

job = EditJob(view)


def layout(run: Run, query: FlexibilityQuery) -> Component:
    buttons = [
        dmc.Button("Discard", id=_DISCARD, variant="default", size="xs"),
        dmc.Button(
            "Save with the house",
            id=_SAVE,
            size="xs",
            disabled=True,
            display=None if _may_save(run, query) else "none",
        ),
    ]
    text = "These changes are only in this page’s link. The Portfolio counts the saved ones."
    bar = html.Div(notice(text, *buttons), id=_BAR, hidden=True)
    return html.Div([bar, *job.layout(run)], className="unsaved-bar")


def guarded(**values: Any) -> dict[str, Any]:
    """Return a move's changes to the classes or ties. Leaving them unsaved then asks first."""
    set_props(_SAVE, {"className": "guards-leaving"})
    return values


def _may_save(run: Run, query: FlexibilityQuery) -> bool:
    return may(Level.ANALYST) and (query.run is None or run.is_latest)


@callback(Output(_BAR, "hidden"), Output(_SAVE, "disabled"), plan_input, job.input)
def draw_bar(stored: Stored, job_id: str | None) -> tuple[bool, bool]:
    run, query = view.read(stored)
    is_idle = job_id is not None or not editing.has_unsaved(run, studies.study(run, query))
    return is_idle, is_idle or not _may_save(run, query)


@view.move_on(Input(_DISCARD, "n_clicks"))
def discard_plan(_stored: Stored, _clicks: int) -> dict[str, Any]:
    return {"classes": [], "untie": [], "retie": []}


@callback(
    Input(_SAVE, "n_clicks"),
    view.state,
    running=[(Output(_SAVE, "loading"), True, False)],
    prevent_initial_call=True,
)
def save_plan(_: int, stored: Stored) -> None:
    run, query = view.read(stored)
    job.start(editing.save_plan(run, studies.study(run, query)))
