"""Choosing the houses, and reading all of a large group."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, html
from dash.development.base_component import Component

from components.base.blocks import clearable, controls, folded, notice, term
from components.controls.boxes import number_box
from components.controls.day_controls import options
from components.controls.group_controls import group_controls
from components.controls.progress import bar
from components.portfolio.columns import FIGURES, SHAPE_NAMES
from pages.framework.groups import pinned_notice
from pages.framework.poller import Poll
from pages.framework.view import Stored
from pages.portfolio.view import arrivals, study_poller, view
from services.houses import groups, studies
from services.houses.groups import GROUP_FIELDS, LIMITS
from services.houses.tags import tag_counts
from services.runtime.actor import Level, may
from services.views.groups import StoredGroup
from services.views.portfolio import SIZING_FIELDS, PortfolioQuery

_FOLDED = {"simulated", "shape", *LIMITS}
_UNSAMPLED_TABS = ("houses", "links")


def layout(query: PortfolioQuery) -> list[Component]:
    """Return the filters, with any notes on the houses that pass them."""
    shape = dmc.Select(
        **view.control("shape", query),
        label=term(FIGURES["shape"].title, FIGURES["shape"].hint),
        placeholder="Any",
        data=options(SHAPE_NAMES),
        **clearable("Clear the load shape"),
        w=140,
    )
    limits = [
        number_box(
            **view.control(field, query),
            label=term(FIGURES[column].title, FIGURES[column].hint),
            placeholder="Any",
            leftSection="≥",
            w=152,
            **({"unit": "%", "most": 100, "step": 5} if scale == 100 else {"step": 0.05}),
        )
        for field, (column, scale, _) in LIMITS.items()
    ]
    tag, name, simulated = group_controls(partial(view.control, query=query), tag_counts())
    is_set = not _FOLDED.isdisjoint(query.chosen())
    more = folded("More filters", controls(simulated, shape, *limits), is_open=is_set)
    notes = html.Div(_notes(query), id="portfolio-notes")
    filters = dmc.Stack([controls(tag, name), more, notes], gap="xs")
    return [filters, *study_poller.layout(False, state=False)]


def _notes(query: PortfolioQuery) -> Component | None:
    found = groups.census(query)
    if query.group:
        return pinned_notice(found)
    return notice(" ".join(found.notes)) if found.notes else None


@callback(
    Output("portfolio-notes", "children"),
    view.part("notes", GROUP_FIELDS),
    arrivals,
    prevent_initial_call=True,
)
def draw_notes(stored: Stored, _: str) -> Component | None:
    return _notes(view.query_of(stored))


@study_poller.check(view.part("study", {*SIZING_FIELDS, "tab"}), arrivals, on_load=True)
def follow_study(_was_waiting: bool, stored: Stored, _: str) -> Poll:
    """The state tells whether a job is awaited, so that its end draws the answers anew."""
    query = view.query_of(stored)
    if query.tab in _UNSAMPLED_TABS or not (subject := StoredGroup(query)).is_sample:
        return Poll(False, None, False)
    job = studies.job(groups.members(query), query) if query.whole else None
    if job and (job.is_active or job.is_done):  # One that is done ended just now.
        return Poll(True, [notice(subject.sample_note), bar(job.stage, job.done)], True)
    button = dmc.Button("Read them all", id="portfolio-whole", size="xs")
    actions: list[Any] = [button] * may(Level.ANALYST)
    failure = job.error if job else None
    return Poll(False, notice(f"{subject.sample_note} {failure or ''}", *actions), False)


@callback(Input("portfolio-whole", "n_clicks"), view.state, prevent_initial_call=True)
def read_whole(clicks: int | None, stored: Stored) -> None:
    if clicks:
        # Pinned, or the next append to any house would make it another group.
        query = view.query_of(stored).pinned_to_group()
        studies.request(groups.members(query), query)
        view.change(group=query.group, whole=True)
        study_poller.start()
