"""The controls that decide which rules pass. None of them changes a figure."""

from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from analytics.associations.presets import Status
from components.blocks import controls, folded, term
from components.day_controls import options
from components.rules.findings import changer
from components.rules.measures import MEASURES
from pages.rules.view import view
from services.runs import Run
from services.views.rules.query import LIMITS, RulesQuery

_SIDES = {"when": "When this is on", "then": "so is this", "among": "Both sides among"}
_FOLDED = {*_SIDES, *LIMITS, "status"}
_SWITCHES = {
    "background": (
        "Background appliances",
        "Those that run round the clock, such as a fridge. Everything seems to go with them.",
    ),
    "parts": ("A channel with its own part", "Such as a lamp with the circuit that it is on."),
}


def either_side(run: Run, query: RulesQuery) -> Component:
    return _appliances(run, query, "involving", "Appliances")


def more(run: Run, query: RulesQuery) -> Component:
    status = dmc.MultiSelect(
        **view.control("status", query),
        label="History",
        placeholder="Any",
        data=options({each.value: each.capitalize() for each in Status}),
        className="several",
    )
    switches = [
        dmc.Switch(**view.switch(field, query), label=term(*text))
        for field, text in _SWITCHES.items()
    ]
    numbers = [
        _number(
            query,
            "together",
            "days_together",
            "Times together, at least",
            1,
            min=1,
            allowDecimal=False,
        ),
        _number(query, "lift", "lift", "Lift, at least", 0.1),
        _number(query, "q", "q_value", "q-value, at most", 0.01, max=1),
        _number(query, "ftu", "ftu", "Support (FTU), above", 0.01, max=1),
        _number(query, "kwh", "energy_kwh", "Energy (kWh), at least", 1)
        if run.house.powered
        else None,
    ]
    sliders = [
        _slider(query, "confidence", "confidence", "Confidence, at least"),
        _slider(query, "utility", "utility_confidence", "Utility confidence, above"),
    ]
    reset = changer("Reset these", dict.fromkeys(sorted(_FOLDED)), "link-button default")
    return folded(
        "More filters",
        controls(*(_appliances(run, query, *each) for each in _SIDES.items()), status),
        controls(*numbers),
        controls(*sliders, *switches, reset),
        is_open=bool(_FOLDED & query.narrowing),
    )


def _appliances(run: Run, query: RulesQuery, field: str, label: str) -> Component:
    keys = sorted((each.key for each in run.house.mined), key=lambda key: run.names[key].casefold())
    return dmc.MultiSelect(
        **view.control(field, query),
        label=label,
        placeholder="Any",
        data=options({key: run.names[key] for key in keys}),
        searchable=True,
        nothingFoundMessage="No such appliance",
        comboboxProps={"keepMounted": False},
        className="several",
    )


def _number(
    query: RulesQuery, field: str, measure: str, label: str, step: float, **props: Any
) -> Component:
    return dmc.NumberInput(
        **view.control(field, query),
        label=term(label, MEASURES[measure].hint),
        step=step,
        debounce=400,
        w=170,
        **{"min": 0, **props},
    )


def _slider(query: RulesQuery, field: str, measure: str, label: str) -> Component:
    slider = dmc.Slider(
        **view.control(field, query),
        min=0,
        max=1,
        step=0.01,
        label={"function": "asPercent"},
        marks=[{"value": each / 100, "label": f"{each}%"} for each in range(0, 101, 25)],
        thumbLabel=label,
        size="sm",
    )
    return html.Div([term(label, MEASURES[measure].hint), slider], className="limit")
