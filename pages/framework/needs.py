"""What a page shows in place of an analysis that its house cannot have."""

from dash.development.base_component import Component

from components.base.blocks import empty_state, link_button
from services.runs import Run
from services.runtime.actor import Level, may
from services.views.query import ViewQuery, house_path
from services.views.stored import Need

_FROM_A_TOTAL = (
    " Its total gives a load shape, tomorrow’s kW and what events delivered. With weather, the "
    "Portfolio estimates what its heating and cooling could shed."
)


def unmet(need: Need, run: Run, query: ViewQuery) -> Component:
    """Return the need's reason, with links to what the house does show and to how to meet it."""

    def link(label: str, page: str, variant: str = "default") -> Component:
        return link_button(label, house_path(run.house_id, page, ViewQuery(run=query.run)), variant)

    onward = [link("See its use", "overview", "filled")] if may(Level.VIEWER) else []
    if not run.house.loads and may(Level.ANALYST):
        onward += [link("Add data", "data"), link("Make a channel a load", "appliances")]
    return empty_state(need.title, need.reason + _FROM_A_TOTAL * (not run.house.loads), *onward)
