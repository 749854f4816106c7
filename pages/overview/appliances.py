"""Energy by appliance, as bars and as a table that leads to each one's settings."""

from dataclasses import replace
from typing import Any

from dash import Input, Output, callback
from dash.development.base_component import Component

from components.base.blocks import card, folded, link_button
from components.base.messages import go_to
from components.charts.figures import graph
from components.controls.grid import Column
from components.overview import charts
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored
from pages.overview.view import view
from services.runs import Run
from services.views import overview
from services.views.appliances import AppliancesQuery
from services.views.overview import OverviewQuery
from services.views.query import ViewQuery, house_path

_COLUMNS = [
    Column("appliance", "Appliance", width=170, options={"cellClass": "link-cell"}),
    Column("role", "Role", width=110),
    Column("part_of", "Part of", width=120),
    Column("energy_kwh", "Metered (kWh)", "number", 1, "All that its meter recorded", 96),
    Column("own_kwh", "Own (kWh)", "number", 1, "Less its parts, so that these add up", 90),
    Column("share", "Share", "percent", 1, "Of all the appliances’ own kWh", 76),
    Column("mean_w", "Mean (W)", "number", 1, "Over its known minutes, so fair to gaps", 84),
    Column(
        "hours_on",
        "Hours on",
        "number",
        1,
        "The time above its threshold, or all of it for a steady load",
        84,
    ),
    Column("hours_observed", "Hours observed", "count", width=96),
    Column("coverage", "Coverage", "percent", 0, "The share of the record’s hours observed", 96),
]
_METER_COLUMNS = [
    replace(_COLUMNS[0], title="Channel"),
    *(each for each in _COLUMNS if each.field in ("role", "energy_kwh", "mean_w", "coverage")),
]


def _sheet(stored: Stored) -> Sheet:
    run = view.run_of(stored)
    if run.house.loads:
        return Sheet("energy by appliance", _COLUMNS, overview.channels(run))
    return Sheet("energy by channel", _METER_COLUMNS, overview.channels(run))


table = Table(view, "appliances", _sheet, follows=view.part("appliances", ["sort"]))


def layout(run: Run, query: OverviewQuery) -> Component:
    if not run.house.loads:
        about = "Choose a row to see or change that channel’s settings."
        return card("Channels", table.layout(clickable=True), about=about)
    amounts, unit = overview.largest(run)
    title = "Energy by appliance" if unit == "kWh" else "Time on by appliance"
    settings = house_path(run.house_id, "appliances", ViewQuery(run=query.run))
    return card(
        title,
        graph("overview-energy", title, charts.bars_height(len(amounts))),
        folded("Every channel", table.layout(clickable=True), is_open=bool(query.sort)),
        actions=link_button("Appliance settings", settings, "default", "xs"),
    )


@callback(Output("overview-energy", "figure"), view.part("energy", []))
def draw_energy(stored: Stored) -> dict[str, Any]:
    return charts.largest(*overview.largest(view.run_of(stored)))


@callback(Input(table.id, "cellClicked"), view.state, prevent_initial_call=True)
def open_appliance(clicked: dict[str, Any], stored: Stored) -> None:
    run, query = view.read(stored)
    wanted = AppliancesQuery.parse({"run": query.run, "appliance": clicked["rowId"]})
    go_to(house_path(run.house_id, "appliances", wanted))
