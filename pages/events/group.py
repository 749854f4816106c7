"""The page for a group of houses."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, html

from components.base import words
from components.base.blocks import card, controls, empty_state, heading
from components.controls.group_controls import group_controls
from components.controls.progress import bar
from components.events.answer import NO_EVENTS
from pages.events.editing import Editing
from pages.events.results import Results
from pages.framework.groups import group_link, pinned_notice
from pages.framework.poller import Poll, Poller
from pages.framework.routing import page
from pages.framework.view import Stored, View
from services.houses import event_studies, groups
from services.houses.groups import GROUP_FIELDS
from services.houses.tags import tag_counts
from services.runtime.actor import Level, may
from services.views.events.group import EventGroup, GroupEventsQuery, group_events
from services.views.events.shown import Shown

ABOUT = "What events delivered in a group of houses. Each counts the houses that had it."
_ADDING = "They go to every house that is chosen above. Times with no offset are on its own clock."

view = View("group-events", GroupEventsQuery)
poller = Poller("group-events-study", every_ms=1000)
copy_link = group_link(view)


def _shown(stored: Stored) -> Shown:
    return group_events(view.query_of(stored))


def _house_ids(stored: Stored) -> list[str]:
    return [each.house_id for each in groups.members(view.query_of(stored)).members]


results = Results(view, _shown, True, poller.changed)
editing = Editing(view, _house_ids, _shown)


@page("/events", "Group events", icon="events", order=6)
def layout(**values: Any) -> list[Any]:
    query, may_edit = GroupEventsQuery.parse(values), may(Level.ANALYST)
    groups.census(query)  # which refuses a group that is not here
    choice = controls(*group_controls(partial(view.control, query=query), tag_counts()))
    cards = results.layout(query, editing.remove_button() if may_edit else None)
    return [
        *view.stores("/events", query),
        heading("Group events", ABOUT, copy_link.button()),
        card("", choice, html.Div(id="group-events-count")),
        *poller.layout(False, state=False),
        html.Div(cards, id="group-events-results", className="stack", hidden=True),
        editing.layout(_ADDING, html.Div(id="group-events-batches")) if may_edit else None,
    ]


@callback(Output("group-events-count", "children"), view.part("count", GROUP_FIELDS))
def draw_count(stored: Stored) -> Any:
    found = groups.census(query := view.query_of(stored))
    if query.group:
        return pinned_notice(found)
    text = " ".join([f"{words.counted(found.size, 'house')}.", *found.notes])
    return html.Div(text, className="quiet")


@callback(Output("group-events-batches", "children"), view.part("batches", GROUP_FIELDS))
def draw_batches(stored: Stored) -> Any:
    return editing.batches(groups.with_every_event(view.query_of(stored)))


@poller.check(
    Output("group-events-results", "hidden"),
    view.part("study", {*GROUP_FIELDS, "gap"}),
    on_load=True,
)
def follow_study(_was_waiting: bool, stored: Stored) -> Poll:
    """The state tells whether a job is awaited, so that its end draws the answers anew."""
    chosen = EventGroup(query := view.query_of(stored))
    is_ready, nothing = chosen.is_ready(query.gap_hours), empty_state("No events yet", NO_EVENTS)
    if is_ready and chosen.event_study(query.gap_hours).total():
        return Poll(False, None, False, outputs=(False,))
    if is_ready or not (query.group or groups.with_every_event(query)):
        return Poll(False, nothing, False, outputs=(True,))
    job = chosen.job(query.gap_hours)
    if job and (job.is_active or job.is_done):  # One that is done ended just now.
        return Poll(True, card(job.title, bar(job.stage, job.done)), True, outputs=(True,))
    why = (
        job and job.error
    ) or "An analyst can have a job measure them all, which keeps the result."
    start = dmc.Button("Measure them", id="group-events-measure") if may(Level.ANALYST) else None
    return Poll(False, empty_state("These houses take a while", why, start), False, outputs=(True,))


@callback(Input("group-events-measure", "n_clicks"), view.state, prevent_initial_call=True)
def measure(clicks: int | None, stored: Stored) -> None:
    if clicks:
        # Pinned, or the next append to any house would make it another group.
        query = view.query_of(stored).pinned_to_group()
        event_studies.request(groups.members(query), query.gap_hours)
        view.change(group=query.group)
        poller.start(True)
