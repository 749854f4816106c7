"""The state that every part of the Rules page shares."""

from collections.abc import Set

import pandas as pd
from dash import ClientsideFunction, Input, Output, State, clientside_callback, html
from dash.development.base_component import Component

from components.base.blocks import changer
from components.controls.grid import Column
from components.rules.measures import rule_ids
from pages.framework.house_view import HouseView
from pages.framework.table import Sheet
from services.runs import Run
from services.runtime.actor import Level, may
from services.views.rules.query import FILTER_FIELDS, RulesQuery

view = HouseView("rules", RulesQuery, for_guests=True)
filtered = view.part("filtered", FILTER_FIELDS)
# The drawer covers the filters, so they cannot change.
opened = view.part("opened", ["rule", "period"])


def opens_on_click(id_: str, event: str, handler: str = "openPoint") -> None:
    """Let a chart or a table change the link, through a function in assets/rules.js."""
    clientside_callback(
        ClientsideFunction("rules", handler),
        Output(id_, event),  # It is cleared, so that a second click on the same thing counts.
        Input(id_, event),
        prevent_initial_call=True,
    )


def is_guest() -> bool:
    """Return whether the visitor is a guest, who sees the shared rules and no single day."""
    return not may(Level.VIEWER)


def may_loosen(switch: str) -> bool:
    """Return whether the visitor may turn on a field that lists more rules."""
    shared = RulesQuery.granted()
    return shared is None or getattr(shared, switch)


def clear_buttons(query: RulesQuery, fields: Set[str]) -> list[Component]:
    """Return a button that clears those of these filters that the visitor has set, if any."""
    chosen = sorted(fields & query.chosen().keys())
    return [changer("Clear the filters", dict.fromkeys(chosen))] if chosen else []


def not_shared() -> Component:
    """Return what a guest sees in place of the evidence for a rule that they were not given."""
    return html.P("This is not one of the shared findings.", className="answer")


def rule_sheet(
    run: Run, query: RulesQuery, title: str, columns: list[Column], rules: pd.DataFrame
) -> Sheet:
    """Return a sheet of rules with only the columns on show, and appliances by their names."""
    hidden = {
        "energy_kwh": not run.house.loads_with_power,
        "first_day": is_guest(),
        "last_day": is_guest(),
    }
    columns = [each for each in columns if not hidden.get(each.field)]
    named = {side: rules[side].map(run.names) for side in ("antecedent", "consequent")}
    rows = rules[[each.field for each in columns]].assign(id=rule_ids(rules, query.by), **named)
    return Sheet(title, columns, rows)


def pair_sheet(run: Run, title: str, columns: list[Column], pairs: pd.DataFrame) -> Sheet:
    """Return a sheet of pairs with only the columns on show, and appliances by their names."""
    columns = with_power(run, columns)
    named = {side: pairs[side].map(run.names) for side in ("first", "second")}
    ids = pairs["first"] + "," + pairs["second"]
    return Sheet(title, columns, pairs[[each.field for each in columns]].assign(id=ids, **named))


def with_power(run: Run, columns: list[Column]) -> list[Column]:
    """Return the columns, less those in kW if the house's data is only on and off."""
    return [each for each in columns if run.house.loads_with_power or "kw_" not in each.field]


def follows_link(id_: str, field: str) -> None:
    """Keep a drawer open while a field of the link is set. Closing it clears that field."""
    part = view.part(f"has-{field}", [field])
    opening = Input(view.answer, "data"), part, State(id_, "id")
    closing = Input(id_, "opened"), State(view.answer, "data"), State(part.component_id, "data")
    # With no Output, as Dash would hold back a closing until the server had answered.
    for function, arguments in ("openDrawer", opening), ("closeDrawer", closing):
        clientside_callback(
            ClientsideFunction("rules", function), *arguments, prevent_initial_call=True
        )
