"""Houses that have no summary yet, and the simulated street."""

import dash_mantine_components as dmc
from dash import Input, Output, callback, set_props
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import empty_state, link_button, notice
from pages.framework.poller import Poll
from pages.portfolio.view import poller, view
from services.houses.catalog import count_houses
from services.intake.pending import pending_jobs, plan_of
from services.intake.samples import has_street, request_street
from services.jobs.records import live_workers
from services.results import summaries
from services.runtime.actor import Level, may


def street_button() -> Component | None:
    """Return the button that adds the simulated street, unless it is there already."""
    if not may(Level.ANALYST) or has_street():
        return None
    return dmc.Button("Add a simulated street", id="portfolio-street", variant="default")


def layout() -> list[Component]:
    """Return the notices of houses that are on their way, which keep themselves up to date."""
    poll = follow_summaries()
    return poller.layout(poll.is_active, poll.content, poll.state)


def follow_summaries(_shown: str = "") -> Poll:
    """The state changes, and so the page is redrawn, each time that the wait is halved."""
    # In the order in which a house passes through, so that none is missed as it moves on.
    importing = [plan_of(job).name for job in pending_jobs() if job.kind == "sample"]
    coming, stalled = summaries.count_missing()
    missing = summaries.missing() if coming or stalled else []
    houses, shown = count_houses(), []
    summarising = {each.name for each in missing if each.is_coming}
    names = sorted({*filter(None, importing), *summarising})
    coming += len(names) - len(summarising)
    if coming:
        idle = "" if live_workers() else " No worker is running: start one with “coload worker”."
        count, which = (
            words.counted(coming, "house is", "houses are"),
            words.some(names, total=coming),
        )
        shown.append(notice(f"{count} still being summarised: {which}.{idle}"))
    if stalled:
        why = next((each.error for each in missing if each.error), "")
        count = words.counted(stalled, "house lacks", "houses lack")
        which = words.some([each.name for each in missing if not each.is_coming], total=stalled)
        again = dmc.Button("Summarise again", id="portfolio-again", size="xs")
        text = f"{count} a current summary: {which}. {why}"
        shown.append(notice(text, *([again] if may(Level.ANALYST) else []), problem=bool(why)))
    if not houses:
        why = "The portfolio sizes a demand-response programme on a group of houses."
        upload = link_button("Upload a house", "/") if may(Level.ANALYST) else None
        shown.append(empty_state("No house to show yet", why, upload))
    state = f"{coming.bit_length()} coming" if coming else f"{houses} {stalled}"
    return Poll(bool(coming), shown, state, outputs=(not houses,))


poller.check(Output("portfolio-body", "hidden"))(follow_summaries)


@callback(Input("portfolio-street", "n_clicks"), prevent_initial_call=True)
def add_street(clicks: int | None) -> None:
    if clicks:
        request_street()
        set_props("portfolio-street", {"disabled": True})
        view.change(simulated="only")
        poller.start()


@callback(Input("portfolio-again", "n_clicks"), prevent_initial_call=True)
def summarise_again(clicks: int | None) -> None:
    if clicks:
        summaries.queue_missing()
        poller.start()
