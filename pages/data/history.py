"""The house's runs, and taking back the change that made one."""

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, dcc
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import card, notice, plain_table
from components.base.messages import go_to, notify
from pages.data.view import view
from pages.framework.view import Stored
from services.houses import undoing
from services.runs import Run, open_run, runs_of
from services.runtime.actor import Level, may
from services.views.query import ViewQuery, house_path

SHOWN_RUNS = 50
_BUTTON = "data-undo"


def undo_bar(run: Run) -> Component | None:
    """Return the offer to undo the latest run, or to go back to this earlier one."""
    info = run.info
    if not may(Level.ANALYST) or (run.is_latest and info.undo_number is None):
        return None
    if run.is_latest:
        text = f"Run {info.number}: {info.cause}. Undo goes back to run {info.undo_number}."
    else:
        text = "The house can be put back as it was in this run. No link changes."
    label = "Undo" if run.is_latest else f"Go back to run {info.number}"
    button = dmc.Button(label, id=_BUTTON, variant="default", size="xs")
    return notice([text, dcc.Store("data-was-latest", data=run.is_latest)], button)


def runs(run: Run) -> Component:
    """Return the card that lists the house's runs."""
    rows = [
        [
            dcc.Link(
                f"Run {each.number}", href=house_path(run.house_id, "data", ViewQuery(run=each.id))
            ),
            words.day(each.created_at),
            each.cause,
            words.span(each.summary.first_day, each.summary.last_day),
            words.DASH if each.summary.pairs is None else f"{each.summary.pairs:,}",
        ]
        for each in runs_of(run)[:SHOWN_RUNS]
    ]
    table = plain_table("Runs", ["Run", "Made", "Why", "Data", "Linked pairs then"], rows)
    about = "Each is a fixed version of the house, so links keep their numbers."
    return card("Runs", table, about=f"{about} Open one to go back to it.")


@callback(
    Input(_BUTTON, "n_clicks"),
    State("data-was-latest", "data"),
    view.state,
    running=[(Output(_BUTTON, "disabled"), True, False)],
    prevent_initial_call=True,
)
def take_back(_: int, was_latest: bool, stored: Stored) -> None:
    run = view.run_of(stored)
    # A second click, or a colleague's change, must not take back more than the page offered.
    new = (
        undoing.undo(run)
        if was_latest
        else undoing.go_back(open_run(run.house_id), run.info.number)
    )
    notify(f"{new.info.cause}, as run {new.info.number}.")
    go_to(house_path(run.house_id, view.name))
