"""The page for one house."""

from typing import Any

import dash_mantine_components as dmc
from dash.development.base_component import Component

from components.base.blocks import empty_state, link_button
from components.controls.day_controls import options
from components.events.answer import NO_EVENTS
from components.flexibility.strategy import CYCLINGS
from pages.events.editing import Editing
from pages.events.results import Results
from pages.framework.house_view import HouseView
from pages.framework.view import Stored
from services.runs import Run, open_run
from services.runtime.actor import Level, may
from services.views.events.house import HouseEventsQuery, can_be_cycled, house_events
from services.views.events.shown import Shown
from services.views.stored import lacking

view = HouseView("events", HouseEventsQuery)


def _shown(stored: Stored) -> Shown:
    return house_events(*view.read(stored))


results = Results(view, _shown, False)
editing = Editing(view, lambda stored: [stored["house"]], _shown)


@view.page("Events", icon="events", order=55)
def layout(run: Run, query: HouseEventsQuery) -> list[Any]:
    may_edit = may(Level.ANALYST) and run.pin == open_run(run.house_id).pin
    about = f"Times with no offset are in {run.house.timezone}."
    form = editing.layout(about, editing.batches([run.house_id])) if may_edit else None
    if need := lacking("events", run):
        group = link_button("Measure a group", "/events", "default")
        return [
            empty_state(need.title, need.reason if run.house.events else NO_EVENTS, group),
            form,
        ]
    removal = editing.remove_button() if may_edit else None
    return [*results.layout(query, removal, _cycling(query) if can_be_cycled(run) else None), form]


def _cycling(query: HouseEventsQuery) -> Component:
    shares = {str(each): f"{each}%" for each in sorted({*CYCLINGS, query.cycling})}
    return dmc.Select(
        **view.control("cycling", query, text=True),
        label="The plan’s cycling",
        data=options(shares),
        w=150,
    )
