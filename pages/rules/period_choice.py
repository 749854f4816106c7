"""In a comparison, a finding's evidence is of one period. This says which, and offers the other."""

from dash.development.base_component import Component

from components.base.blocks import changer, chips
from components.rules import compare
from services.runs import Run
from services.views.days import count_days
from services.views.rules.periods import open_period, periods
from services.views.rules.query import RulesQuery


def period_choice(run: Run, query: RulesQuery) -> Component | None:
    """Return a button for each period, or None outside a comparison."""
    if query.tab != "compare":
        return None
    labels = compare.periods(*(count_days(run, each) for each in periods(run, query)))
    shown = open_period(run, query)

    def button(side: str) -> Component:
        is_open = {"aria-pressed": str(side == shown).lower()}
        return changer(labels[side], {"period": side}, "chip wraps", **is_open)

    return chips(*map(button, labels))
