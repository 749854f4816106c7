"""The controls that choose the days, and the findings that pass. A guest's can only narrow."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import card, changer, controls, folded, term
from components.controls.boxes import number_box
from components.controls.day_controls import day_controls, options, preset_control
from components.rules.measures import MEASURES, STATUS_NAMES
from components.rules.pair_columns import PAIR_MEASURES
from pages.rules.view import may_loosen, view
from services.runs import Run
from services.views.days import count_days
from services.views.rules.query import DAY_FIELDS, LIMITS, PAIR_LIMITS, TABS, RulesQuery
from services.views.rules.shared import appliances

_SIDES = {"when": "When this is on", "then": "so is this", "among": "Both sides among"}
_FOLDED = {*_SIDES, *LIMITS, *PAIR_LIMITS, "status"}
_PAPER = "The paper ranks hourly rules by its own measures, and does not test them against chance."
_SWITCHES = {
    "background": (
        "Background appliances",
        "Those that run round the clock, such as a fridge. Everything seems to go with them.",
    ),
    "parts": ("A channel with its own part", "Such as a lamp with the circuit that it is on."),
}


def layout(run: Run, query: RulesQuery) -> Component:
    shared, summary = RulesQuery.granted(), run.info.summary
    if shared and shared.tab == "compare":  # Its filters would change its verdicts.
        return card("", _what_was_shared(run, shared), id="rules-filters")
    keys = sorted(appliances(run), key=lambda key: run.names[key].casefold())
    names = {key: run.names[key] for key in keys}
    involving, more = _appliances(names, query, "involving", "Appliances"), _more(run, names, query)
    if shared:
        return card(
            "", controls(involving, _what_was_shared(run, shared)), more, id="rules-filters"
        )
    control, switch = partial(view.control, query=query), partial(view.switch, query=query)
    days = day_controls(control, switch, summary.first_day, summary.last_day, run.has_events)
    is_chosen = query.selection != query.method.days
    chosen_days = folded("Choose the days", controls(*days), is_open=is_chosen)
    method = dmc.Group([preset_control(control), dmc.Text(_PAPER, className="quiet")])
    paper = folded("The research paper’s method", method, is_open=query.paper)
    folds = html.Div([chosen_days, more, paper], className="folds")
    return card("", controls(involving), folds, id="rules-filters")


def _what_was_shared(run: Run, query: RulesQuery) -> Component:
    summary = run.info.summary
    facts = [
        TABS[query.tab],
        words.span(query.start or summary.first_day, query.end or summary.last_day),
        "" if query.days == "all" else query.days,
        query.season,
        count_days(run, query.selection).peak_text,
        "the paper’s view" if query.paper else "",
        "with the sender’s filters"
        if query.narrowing - DAY_FIELDS or query.values().keys() & {*PAIR_LIMITS}
        else "",
    ]
    return html.P(f"Shared: {', '.join(filter(None, facts))}.", className="quiet shared-days")


def _more(run: Run, names: dict[str, str], query: RulesQuery) -> Component:
    status = dmc.MultiSelect(
        **view.control("status", query),
        label="History",
        placeholder="Any",
        data=_offered("status", {each: name.capitalize() for each, name in STATUS_NAMES.items()}),
        className="several",
    )
    switches = [
        dmc.Switch(**view.switch(field, query), label=term(*text))
        for field, text in _SWITCHES.items()
        if may_loosen(field)
    ]
    number = partial(_number, query)
    numbers = [
        number("together", "days_together", "Times together, at least", 1, least=1, whole=True),
        number("lift", "lift", "Lift, at least", 0.1),
        number("q", "q_value", "q-value, at most", 0.01, most=1),
        number("ftu", "ftu", "Support (FTU), above", 0.01, most=1),
    ]
    if run.house.loads_with_power:
        numbers.append(number("kwh", "energy_kwh", "Energy (kWh), at least", 1))
    sliders = [
        _slider(query, "confidence", "confidence", "Confidence, at least"),
        _slider(query, "utility", "utility_confidence", "Utility confidence, above"),
    ]
    reset = changer("Reset these", dict.fromkeys(sorted(_FOLDED)), "link-button default")
    return folded(
        "More filters",
        controls(*(_appliances(names, query, *each) for each in _SIDES.items()), status),
        html.Div(controls(*_pair_limits(run, query)), className="pair-limits"),
        html.Div([controls(*numbers), controls(*sliders)], className="stack hourly-limits"),
        controls(*switches, reset),
        is_open=bool(_FOLDED & query.chosen().keys()),
    )


def _pair_limits(run: Run, query: RulesQuery) -> list[Component | None]:
    number, has_watts = partial(_number, query), run.house.loads_with_power
    weak = term("Weak links", "They may show no more than that somebody was at home.")
    return [
        number("ratio", "ratio", "Times chance, from", 0.5),
        number("kw", "kw_together", "kW together, from", 0.1) if has_watts else None,
        number("pair_q", "q_value", "A link’s q, up to", 0.01, most=1),
        dmc.Switch(**view.switch("weak", query), label=weak) if may_loosen("weak") else None,
    ]


def _offered(field: str, labels: dict[Any, str]) -> list[Any]:
    """A guest chooses within the shared list. The other side of a rule may be any appliance."""
    given = () if field == "involving" else getattr(RulesQuery.granted(), field, ())
    return options({each: text for each, text in labels.items() if not given or each in given})


def _appliances(names: dict[str, str], query: RulesQuery, field: str, label: str) -> Component:
    return dmc.MultiSelect(
        **view.control(field, query),
        label=label,
        placeholder="Any",
        data=_offered(field, names),
        searchable=True,
        nothingFoundMessage="No such appliance",
        className="several",
    )


def _number(
    query: RulesQuery, field: str, measure: str, label: str, step: float, **props: Any
) -> Component:
    if shared := RulesQuery.granted():
        props["most" if measure == "q_value" else "least"] = getattr(shared, field)
    return number_box(
        **view.control(field, query),
        label=term(label, (PAIR_MEASURES if field in PAIR_LIMITS else MEASURES)[measure].hint),
        step=step,
        w=162,
        **props,
    )


def _slider(query: RulesQuery, field: str, measure: str, label: str) -> Component | None:
    if (least := getattr(RulesQuery.granted(), field, 0)) == 1:
        return None
    marks = [least + (1 - least) * each / 4 for each in range(5)]
    slider = dmc.Slider(
        **view.control(field, query),
        min=least,
        max=1,
        step=0.01,
        label={"function": "asPercent"},
        marks=[{"value": each, "label": f"{each:.0%}"} for each in marks],
        thumbLabel=label,
        size="sm",
    )
    return html.Div([term(label, MEASURES[measure].hint), slider], className="limit")
