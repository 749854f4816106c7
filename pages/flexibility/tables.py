"""The load in the window as it was, and the replay day by day."""

from dash import Output, callback
from dash.development.base_component import Component

from components.base.blocks import card, folded, pending
from components.charts.figures import graph
from components.controls.grid import Column
from components.flexibility import charts
from pages.flexibility.view import PLAN_FIELDS, plan_input, view
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored
from services.views.flexibility import studies
from services.views.flexibility.query import FlexibilityQuery

_LOAD = [
    Column("appliance", "Appliance", width=190, options={"tooltipField": "appliance"}),
    Column("mean_kw", "Mean kW", "number", 3, "Over the days on which it was observed", 90),
    Column("mean_kwh", "kWh a day", "number", 2, "In the window", 90),
    Column("low_kw", "kW on 9 days in 10", "number", 3, "It draws at least this on those days"),
    Column("share_on", "Share of days on", "percent", hint="On at some time in the window"),
    Column("days_on", "Days on", "count", width=80),
    Column("days_observed", "Days observed", "count", hint="With 90% of the window known"),
    Column("kind", "Class", width=110),
]
_PART_OF = Column("part_of", "Part of", hint="Its load is in that channel's too")
_DAYS = [
    Column("day", "Day", "day"),
    Column("before_kw", "kW as it was", "number", 3, "The mean metered load in the window"),
    Column("after_kw", "kW under the plan", "number", 3),
    Column("reduction_kw", "Reduction (kW)", "number", 3),
    Column("rebound_kw", "Rebound (kW)", "number", 3, "The rise of the highest other half hour"),
]


def _load_sheet(stored: Stored) -> Sheet:
    run, query = view.read(stored)
    rows = studies.load_table(run, query)
    columns = [*_LOAD, _PART_OF] if rows["part_of"].any() else _LOAD
    return Sheet("load in the window", columns, rows)


def _day_sheet(stored: Stored) -> Sheet:
    run, query = view.read(stored)
    saving = Column("saving", f"Saving ({studies.tariff_of(query).currency})", "number", 2)
    return Sheet("simulated shift by day", [*_DAYS, saving], studies.day_table(run, query))


load_table = Table(view, "load", _load_sheet, follows=view.part("load", {*PLAN_FIELDS, "sort"}))
day_table = Table(
    view, "days", _day_sheet, "day_sort", view.part("days", {*PLAN_FIELDS, "tariff", "day_sort"})
)


def layout(query: FlexibilityQuery) -> list[Component]:
    return [
        card(
            "Load in the window",
            pending("flexibility-load-chart", 300),
            folded("Every appliance", load_table.layout(), is_open=bool(query.sort)),
            about="The largest loads, as they were metered.",
        ),
        card(
            "",
            folded("The simulation, day by day", day_table.layout(), is_open=bool(query.day_sort)),
        ),
    ]


@callback(Output("flexibility-load-chart", "children"), plan_input)
def draw_loads(stored: Stored) -> Component | None:
    if (shown := studies.largest_loads(*view.read(stored))).empty:
        return None
    chart = charts.load_chart(shown)
    return graph("flexibility-loads", "Load in the window by appliance", drawn=chart)
