"""Houses that have no summary yet, and the simulated street."""

from collections.abc import Mapping
from zlib import crc32

import dash_mantine_components as dmc
from dash import Input, Output, callback
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import empty_state, link_button, notice
from pages.framework.poller import Poll
from pages.portfolio.view import poller
from services.intake.pending import pending_jobs, plan_of
from services.intake.samples import has_street, request_street
from services.jobs.records import live_workers
from services.results import summaries
from services.runtime.actor import Level, may


def street_button(names: Mapping[str, str]) -> Component | None:
    """Return the button that adds the simulated street, unless `names` has it already."""
    if not may(Level.ANALYST) or has_street(names.values()):
        return None
    return dmc.Button("Add a simulated street", id="portfolio-street", variant="default")


def layout() -> list[Component]:
    """Return the notices of houses that have no summary yet, which keep themselves up to date."""
    notices, is_busy = _notices()
    return poller.layout(is_busy, notices, _version())


def _version() -> str:
    runs = [each.run_id for each in summaries.summarised()]
    return f"{len(runs)} {crc32(''.join(runs).encode())}"


def _notices() -> tuple[list[Component], bool]:
    # In the order in which a house passes through, so that none is missed as it moves on.
    importing = [plan_of(job).name for job in pending_jobs() if job.kind == "sample"]
    missing = summaries.missing()
    coming = sorted({*filter(None, importing), *(each.name for each in missing if each.is_coming)})
    stalled = [each for each in missing if not each.is_coming]
    shown = []
    if coming:
        idle = "" if live_workers() else " No worker is running: start one with “coload worker”."
        count = words.counted(len(coming), "house is", "houses are")
        shown.append(
            notice(f"{count} still being summarised, and left out: {words.some(coming)}.{idle}")
        )
    if stalled:
        why = next((each.error for each in stalled if each.error), "The job was cancelled.")
        count = words.counted(len(stalled), "house has", "houses have")
        again = dmc.Button("Summarise again", id="portfolio-again", size="xs")
        text = f"{count} no summary: {words.some([each.name for each in stalled])}. {why}"
        shown.append(notice(text, *([again] if may(Level.ANALYST) else []), problem=True))
    if not summaries.summarised():
        why = "The portfolio ranks houses, and finds the few that together reach a kW target."
        upload = link_button("Upload a house", "/") if may(Level.ANALYST) else None
        shown.append(empty_state("No house to show yet", why, upload))
    return shown, bool(coming)


@poller.check(Output("portfolio-body", "hidden"))
def follow_summaries(_shown_version: str) -> Poll:
    notices, is_busy = _notices()
    return Poll(is_busy, notices, _version(), outputs=(not summaries.summarised(),))


@callback(
    Output("portfolio-street", "disabled"),
    Input("portfolio-street", "n_clicks"),
    prevent_initial_call=True,
)
def add_street(clicks: int | None) -> bool:
    if clicks:
        request_street()
        poller.start()
    return bool(clicks)


@callback(Input("portfolio-again", "n_clicks"), prevent_initial_call=True)
def summarise_again(clicks: int | None) -> None:
    if clicks:
        summaries.queue_missing()
        poller.start()
