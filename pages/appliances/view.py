"""What the Appliances page's parts share: its view, and the draft of unsaved changes."""

from secrets import token_hex

from dash import Input, State, set_props

from pages.framework.house_view import HouseView
from pages.framework.view import Stored
from services.houses.drafts import Changes, Draft
from services.runs import Run
from services.runtime.actor import Level, may
from services.views.appliances import AppliancesQuery

view = HouseView("appliances", AppliancesQuery)

DRAFT, REFILL = "appliances-draft", "appliances-refill"
draft_input, draft_state = Input(DRAFT, "data"), State(DRAFT, "data")


def is_editable(run: Run, query: AppliancesQuery) -> bool:
    """Return whether the visitor can edit here. Edits apply to the latest run only."""
    return may(Level.ANALYST) and (query.run is None or run.is_latest)


def draft_of(stored: Stored, changes: Changes) -> Draft:
    """Return the unsaved changes as a draft of the run that the view shows."""
    return Draft(view.run_of(stored), changes)


def set_draft(changes: Changes) -> None:
    """Replace the unsaved changes from a callback, and have the editor filled afresh."""
    set_props(DRAFT, {"data": changes})
    set_props(REFILL, {"data": token_hex(4)})
