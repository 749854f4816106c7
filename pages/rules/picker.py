"""The row of hours to pick from, or of another factor's slots. assets/rules-picker.js draws it."""

from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, clientside_callback, dcc, html
from dash.development.base_component import Component

from components.base.blocks import aria
from components.controls.day_controls import options
from components.rules.picker import FACTOR_TITLES, slot_row
from pages.framework.screen import is_narrow
from pages.rules.view import view
from services.views.rules.query import RulesQuery


class Picker:
    """A callback fills `output` with `slots(...)`. Only one picker is in the page at a time."""

    def __init__(self, name: str) -> None:
        self._store = f"rules-{name}-slots"
        self.output = Output(self._store, "data")
        clientside_callback(
            ClientsideFunction("rulesPicker", "draw"),
            Input(self._store, "data", allow_optional=True),
            view.input,
        )

    def layout(self, below: Component | None = None, is_shown: bool = True) -> list[Component]:
        """Return the picker's components. `below` goes under its row, and scrolls with it."""
        if not is_shown:
            return [dcc.Store(self._store)]
        row = html.Div(id="rules-picker", role="group", **aria("Pick an hour or a range"))
        return [
            html.Div(id="rules-ranges", className="chips"),
            html.Div(html.Div([row, below], className="picked"), className="scrolls"),
            dcc.Store(self._store),
        ]


def is_compact(query: RulesQuery) -> bool:
    """Whether the slots take the whole width. Weeks are too many for that, and scroll."""
    return is_narrow() and query.by != "week"


def slots(query: RulesQuery, counts: list[int], thing: str) -> dict[str, Any]:
    """Return a picker's data. `counts` has the number in each slot of `thing`, such as "rule"."""
    shared = RulesQuery.granted()
    return slot_row(query.by, shared.slots if shared else ()) | {
        "field": query.slot_field,
        "counts": counts,
        "thing": thing,
        "isCompact": is_compact(query),
    }


def split_control(query: RulesQuery) -> Component:
    """Return the select of the factor that rules are split by."""
    return inline_select(query, "by", "Split by", FACTOR_TITLES, 170)


def inline_select(
    query: RulesQuery, field: str, label: str, labels: dict[Any, str], width: int
) -> Component:
    """Return a select with its label inside it, `width` pixels wide, for a field of the link."""
    return dmc.Select(
        **view.control(field, query),
        data=options(labels),
        leftSection=html.Span(label, className="quiet"),
        leftSectionWidth=72,
        leftSectionPointerEvents="none",
        w=width,
        **aria(label),
    )
