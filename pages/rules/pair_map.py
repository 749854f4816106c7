"""The map of the leading pairs through the whole day, under the hour picker."""

from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback, html
from dash.development.base_component import Component

from components.base.blocks import card, controls
from components.charts.figures import graph
from components.rules import charts
from components.rules.measures import MEASURES
from pages.framework.guests import for_guests
from pages.framework.view import Stored
from pages.rules import picker
from pages.rules.view import is_guest, opens_on_click, view
from services.runs import Run
from services.views.rules import found
from services.views.rules.query import LIMIT_FIELDS, RulesQuery

ROWS, MORE_ROWS = 12, 60
_COLOURS = {"days_together": "Times together"} | {
    field: MEASURES[field].title
    for field in ("confidence", "lift", "energy_kwh", "utility_confidence")
}

hours = picker.Picker("map")
opens_on_click("rules-map", "clickData")


def layout(run: Run, query: RulesQuery) -> Component:
    has_watts = run.house.loads_with_power
    colours = {key: text for key, text in _COLOURS.items() if has_watts or key != "energy_kwh"}
    choices = controls(
        None if is_guest() else picker.split_control(query),
        picker.inline_select(query, "colour", "Colour", colours, 236),
    )
    chart = html.Div(graph("rules-map", "Rules by pair and time", 340), id="rules-map-place")
    more = dmc.Switch(**view.switch("more", query), label="More pairs", size="xs")
    foot = [dmc.Text(id="rules-map-note", className="quiet"), html.Div(more, id="rules-map-more")]
    return card(
        "When each pair goes together",
        *hours.layout(chart),
        dmc.Group(foot, justify="space-between", mih=20),
        about="Pick a time in the top row, or drag across a range. ← and → step through them.",
        actions=choices,
    )


@callback(
    Output("rules-map", "figure"),
    Output("rules-map-place", "hidden"),
    Output("rules-map-note", "children"),
    Output("rules-map-more", "hidden"),
    hours.output,
    view.part("map", {*LIMIT_FIELDS, "colour", "more"}),
)
@for_guests
def draw_map(stored: Stored) -> tuple[Any, ...]:
    run, query = view.read(stored)
    pairs = found.pair_map(run, query, MORE_ROWS if query.more else ROWS)
    note = "A → B: when A is on, so is B. Click a cell for its evidence."
    if len(pairs.pairs) < pairs.all_pairs:
        note += f" These are the leading {len(pairs.pairs)} rows of {pairs.all_pairs:,}."
    none = f"No {'shared ' if is_guest() else ''}rule passes the filters in any {query.by}."
    shape = query.by, query.colour, run.house.timezone, picker.is_compact(query)
    return (
        charts.pair_map(pairs, run.names, *shape),
        not pairs.pairs,
        note if pairs.pairs else none,
        pairs.all_pairs <= ROWS,
        picker.slots(query, found.rules_by_slot(run, query), "rule"),
    )
