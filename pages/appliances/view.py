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
    """Edits apply to the latest run, so a link to an older one only shows its settings."""
    return may(Level.ANALYST) and (query.run is None or run.is_latest)


def draft_of(stored: Stored, changes: Changes) -> Draft:
    return Draft(view.read(stored)[0], changes)


def set_draft(changes: Changes) -> None:
    """For a change that was not typed into the editor, which then has to be filled afresh."""
    set_props(DRAFT, {"data": changes})
    set_props(REFILL, {"data": token_hex(4)})
