"""The paper's view has a threshold of its own: say which is in force, and offer the other run."""

from typing import Any, Generic, TypeVar

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, dcc, html, no_update
from dash.development.base_component import Component

from components import progress
from components.blocks import notice
from components.messages import go_to, notify
from pages.house_view import HouseView
from pages.view import Stored
from services.jobs.records import get_job
from services.runs import Run
from services.views import thresholds
from services.views.days import DaysQuery
from services.views.query import house_path
from services.views.thresholds import PAPER_WATTS, InForce

Query = TypeVar("Query", bound=DaysQuery)


class ThresholdOffer(Generic[Query]):
    def __init__(self, view: HouseView[Query]) -> None:
        self._view, self._id = view, f"{view.name}-threshold"
        callback(
            Output(self._id, "children"),
            view.part("threshold", ["preset"]),
            prevent_initial_call=True,
        )(self._draw)
        callback(
            Output(self._id, "children", allow_duplicate=True),
            Input(f"{self._id}-run", "n_clicks"),
            view.state,
            prevent_initial_call=True,
        )(self._request)
        callback(
            Output(f"{self._id}-progress", "children"),
            Output(f"{self._id}-poll", "disabled"),
            Input(f"{self._id}-poll", "n_intervals"),
            State(f"{self._id}-job", "data"),
            view.state,
        )(self._follow)

    def layout(self, run: Run, query: Query) -> Component:
        return html.Div(self._notice(run, query), id=self._id, className="stack")

    def _draw(self, stored: Stored) -> Component | None:
        return self._notice(*self._view.read(stored))

    def _notice(self, run: Run, query: Query) -> Component | None:
        now = thresholds.in_force(run)
        if not query.paper and not (now and now.is_papers):
            return None
        if now is None:
            return notice("This data says on or off by itself, so no threshold applies.")
        label = "Back to automatic thresholds" if now.is_papers else f"Make a {PAPER_WATTS:g} W run"
        effect = (
            "A new run becomes the house’s latest, on every page. "
            f"Run {run.info.number} keeps its thresholds and its links."
        )
        text = [_in_force(now), " ", html.Span(effect, className="quiet")]
        return notice(text, dmc.Button(label, id=f"{self._id}-run", size="xs"))

    def _request(self, clicks: int | None, stored: Stored) -> Any:
        if not clicks:  # The button has only just been drawn.
            return no_update
        job = thresholds.request_other(self._view.read(stored)[0])
        return [
            html.Div(progress.bar(job.stage, 0), id=f"{self._id}-progress", className="card"),
            dcc.Store(f"{self._id}-job", data=job.id),
            dcc.Interval(f"{self._id}-poll", 500),
        ]

    def _follow(self, _: int | None, job_id: str, stored: Stored) -> tuple[Component, bool]:
        run, query = self._view.read(stored)
        job = get_job(job_id)
        if job.is_done:
            go_to(house_path(run.house_id, self._view.name, query.changed(run=None)))
        elif not job.is_active:
            notify(f"No run was made. {job.error or 'The job was cancelled.'}", problem=True)
            go_to(house_path(run.house_id, self._view.name, query))
        return progress.bar(job.stage, job.done), not job.is_active


def _in_force(now: InForce) -> str:
    if now.is_papers:
        return f"The paper’s threshold is in force: every appliance is on above {PAPER_WATTS:g} W."
    span = " to ".join(dict.fromkeys(f"{each:,.4g}" for each in (now.lowest_w, now.highest_w)))
    return (
        f"The paper’s view is meant for a threshold of {PAPER_WATTS:g} W. "
        f"This run’s own thresholds are in force: {span} W."
    )
