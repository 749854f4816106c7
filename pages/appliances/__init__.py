"""Appliances: change names, roles, end uses, parts and thresholds; change or delete the house."""

from typing import Any

from dash import dcc

from components.base.blocks import notice
from pages.appliances import editor, house, listing, saving, suggestions
from pages.appliances.view import DRAFT, REFILL, is_editable, view
from services.runs import Run
from services.runtime.actor import Level, may
from services.views.appliances import AppliancesQuery, chosen


@view.page("Appliances", icon="settings", order=60)
def layout(run: Run, query: AppliancesQuery) -> list[Any]:
    chosen(run, query)  # A link may name an appliance that the run does not have.
    editable = is_editable(run, query)
    older = "These are the settings as they were then. Only the latest run's can be changed."
    return [
        dcc.Store(DRAFT, data={}),
        dcc.Store(REFILL),
        None if run.is_latest else notice(older),
        saving.layout(run, editable),
        editor.layout(run, query),
        listing.layout(editable),
        suggestions.layout() if editable and run.house.loads else None,
        house.layout(run, editable) if may(Level.ANALYST) else None,
    ]
