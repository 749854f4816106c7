"""Appliances: change names, roles, parts and thresholds; rename or delete the house."""

from typing import Any

from dash import dcc, html

from components.blocks import notice
from pages.appliances import editor, house, listing, saving, suggestions
from pages.appliances.view import DRAFT, REFILL, view
from services.runs import Run
from services.views.appliances import AppliancesQuery, chosen


@view.page("Appliances", icon="settings", order=60)
def layout(run: Run, query: AppliancesQuery) -> list[Any]:
    chosen(run, query)
    older = "These are the settings as they were then. Open the latest run to change them."
    return [
        dcc.Store(DRAFT, data={}),
        dcc.Store(REFILL),
        None if run.is_latest else notice(older),
        saving.layout(run),
        html.Div([editor.layout(run, query), listing.layout(run)], className="side-by-side"),
        suggestions.layout() if run.is_latest else None,
        house.layout(run),
    ]
