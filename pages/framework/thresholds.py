"""The paper's view has a threshold of its own: say which is in force, and offer the other run."""

import dash_mantine_components as dmc
from dash import Input, Output, callback, html
from dash.development.base_component import Component

from components.base.blocks import notice
from pages.framework.edit_job import EditJob
from pages.framework.house_view import HouseView
from pages.framework.view import Stored
from services.runs import Run
from services.runtime.actor import Level, may
from services.views import thresholds
from services.views.days import DaysQuery
from services.views.thresholds import PAPER_WATTS, InForce


class ThresholdOffer[Query: DaysQuery]:
    """A notice of the thresholds in force on the page of `view`, with a button to switch."""

    def __init__(self, view: HouseView[Query]) -> None:
        self._view, self._id = view, f"{view.name}-threshold"
        self._job = EditJob(view)
        preset, click = view.part("threshold", ["preset"]), Input(f"{self._id}-run", "n_clicks")
        callback(Output(self._id, "children"), preset, prevent_initial_call=True)(self._draw)
        callback(click, view.state, prevent_initial_call=True)(self._request)

    def layout(self, run: Run, query: Query) -> list[Component]:
        """Return the notice, and the progress of any run that is being made."""
        offer = html.Div(self._notice(run, query), id=self._id, className="stack")
        return [offer, *self._job.layout(run)]

    def _draw(self, stored: Stored) -> Component | None:
        return self._notice(*self._view.read(stored))

    def _notice(self, run: Run, query: Query) -> Component | None:
        now = thresholds.in_force(run)
        may_go_back = now and now.is_papers and run.info.number > 1
        if not query.paper and not may_go_back:
            return None
        if now is None:
            return notice("This data says on or off by itself, so no threshold applies.")
        if not may(Level.ANALYST):
            return notice(_in_force(now))
        label = "Back to its own thresholds" if now.is_papers else f"Make a {PAPER_WATTS:g} W run"
        effect = (
            "A new run replaces every threshold and becomes the house’s latest. "
            f"Run {run.info.number} keeps its own, and its links."
        )
        text = [_in_force(now), " ", html.Span(effect, className="quiet")]
        return notice(text, dmc.Button(label, id=f"{self._id}-run", size="xs"))

    def _request(self, clicks: int | None, stored: Stored) -> None:
        if clicks:  # Otherwise the button has only just been drawn.
            self._job.start(thresholds.request_other(self._view.run_of(stored)))


def _in_force(now: InForce) -> str:
    if now.is_papers:
        return f"The paper’s threshold is in force: every appliance is on above {PAPER_WATTS:g} W."
    span = " to ".join(dict.fromkeys(f"{each:,g}" for each in (now.lowest_w, now.highest_w)))
    return (
        f"The paper’s view is meant for a threshold of {PAPER_WATTS:g} W. "
        f"This run’s own thresholds are in force: {span} W."
    )
