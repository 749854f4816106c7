"""What the houses can do together, and the few that reach a target."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback, html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import card, controls, folded, notice, pending, term
from components.charts.figures import graph
from components.controls.peak_controls import peak_controls
from components.portfolio import charts
from components.portfolio.columns import CHOSEN, WINDOW
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored
from pages.portfolio.view import arrivals, view
from services.views import portfolio
from services.views.portfolio import TARGET_FIELDS, HouseSet, PortfolioQuery

_SHARED = (
    "Houses are added up day by day, so only days that all of them have can count. "
    "The fewer these are, the less they say about other days and seasons."
)


def _sheet(stored: Stored) -> Sheet:
    return Sheet("chosen houses", CHOSEN, portfolio.house_set(view.query_of(stored)).table())


_follows = view.part("chosen", {*TARGET_FIELDS, "set_sort"})
table = Table(view, "chosen", _sheet, "set_sort", _follows, refreshes=[arrivals])


def layout(query: PortfolioQuery) -> Component:
    target = dmc.NumberInput(
        **view.control("target", query),
        label="Target (kW)",
        placeholder="The most",
        min=0.01,
        step=0.5,
        debounce=400,
        w=130,
    )
    shared = dmc.NumberInput(
        **view.control("shared", query),
        label=term("Shared days", _SHARED),
        leftSection="≥",
        min=10,
        allowDecimal=False,
        debounce=600,
        w=130,
    )
    return card(
        "Together",
        pending("portfolio-set", charts.HEIGHT + 78),
        folded("The chosen houses", table.layout(), is_open=bool(query.target)),
        about="Set a target to find a small set of houses that reaches it on 9 days in 10.",
        actions=controls(target, shared, peak_controls(partial(view.control, query=query))),
    )


@callback(Output("portfolio-set", "children"), view.part("set", TARGET_FIELDS), arrivals)
def draw_set(stored: Stored, _: str) -> list[Any]:
    query = view.query_of(stored)
    found = portfolio.house_set(query)
    if not found.houses:
        return [html.P(_why_none(query, found), className="answer")]
    figure = charts.daily_total(found.selection)
    return [
        html.Div([html.P(_answer(query, found), className="answer"), _detail(query, found)]),
        *map(notice, _cautions(query, found)),
        graph("portfolio-days", "Reduction on each shared day", drawn=figure),
    ]


def _why_none(query: PortfolioQuery, found: HouseSet) -> str:
    if not found.offered:
        return "No house passes these filters."
    if found.peak and not found.peak_count:
        if found.peak.needs_temperature:
            return "No replayed day has a temperature. Give the houses weather, on a Data page."
        return "None of these peak days was replayed."
    if found.apart:
        return (
            f"Too few days to tell: no house with load to shift has {found.fewest_days:,} replayed "
            f"days. That goes for {words.some(found.apart)}."
        )
    return (
        "None of these houses has load that its default plan can shift. That takes watts for an "
        "appliance that can wait, such as a dryer or a car charger."
    )


def _answer(query: PortfolioQuery, found: HouseSet) -> list[Any]:
    chosen, count = found.selection, len(found.houses)
    houses = html.Strong(f"{count:,} of {words.counted(len(found.offered), 'house')}")
    level = html.Strong(f"{chosen.dependable_kw:,.2f} kW")
    takes = [houses, " can take ", level, f" out of {WINDOW} on 9 days in 10."]
    if query.target is None:
        return takes
    if chosen.is_reached:
        return [f"The target of {query.target:,g} kW is reached: ", *takes]
    verdict = "is out of reach" if chosen.is_proven else "was not reached"
    return [f"The target of {query.target:,g} kW {verdict}. At best, ", *takes]


def _detail(query: PortfolioQuery, found: HouseSet) -> Component:
    chosen = found.selection
    level, days = query.target or chosen.dependable_kw, chosen.days
    span = charts.day_span(chosen)
    whose = "that they share" if len(found.houses) > 1 else "replayed"
    facts = [
        f"{words.some(found.table()['name'].tolist())}.",
        f"{level:,.2f} kW is met on {chosen.reaches(level).sum():,} of the {len(days):,} days "
        f"{whose}, {span}, and the mean is {chosen.total_kw.mean():,.2f} kW.",
    ]
    if found.peak:
        facts.append(f"They are among {found.peak.described(found.peak_count)}.")
    if chosen.is_reached and len(found.houses) > 1:
        facts.append("No smaller set does it." if chosen.is_proven else "A smaller set may exist.")
    return html.Div(" ".join(facts), className="quiet")


def _cautions(query: PortfolioQuery, found: HouseSet) -> list[str]:
    cautions = []
    if found.apart and not found.selection.is_reached:
        count = words.counted(len(found.apart), "more house has", "more houses have")
        cautions.append(
            f"{count} load to shift, but under {found.fewest_days:,} days in common with this "
            f"choice: {words.some(found.apart)}."
        )
    shared, longest = len(found.selection.days), max(each.summary.days for each in found.houses)
    if shared < longest / 2 and not found.peak:
        cautions.append(
            f"These houses share only {shared:,} days, though one has {longest:,}, and other "
            "seasons may give less. Ask for more shared days to get a safer figure."
        )
    if len(found.zones) > 1:
        cautions.append(
            f"These houses keep different clocks ({words.some(found.zones)}), so their windows "
            "may not fall at the same moment."
        )
    return cautions
