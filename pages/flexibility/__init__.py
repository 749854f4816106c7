"""Flexibility: what can leave the peak, what must move with it, and what that would be worth."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash.development.base_component import Component

from components.base.blocks import (
    card,
    clearable,
    controls,
    folded,
    pending,
    term,
)
from components.base.units import HALF_HOURS
from components.controls.boxes import number_box
from components.controls.day_controls import options, period_controls
from components.flexibility.plan import PEAK_LENGTHS
from components.flexibility.strategy import strategy_controls
from pages.flexibility import plan, results, saving, tables, tariff
from pages.flexibility.view import view
from pages.framework.needs import unmet
from services.runs import Run
from services.views.flexibility import studies
from services.views.flexibility.query import FlexibilityQuery
from services.views.stored import lacking

_TARGET = "Moves only as much as this needs, and keeps the bundles with the most confident ties."
_RESUME = (
    "By default, delayed appliances start in the quietest half hours that their limits reach. "
    "Given a time, they all wait for it if they may."
)
_FOLDED = {"start", "end", "days", "season", "release", "resume", "dependably"}


@view.page("Flexibility", icon="flexibility", order=50)
def layout(run: Run, query: FlexibilityQuery) -> list[Any]:
    studies.check(run, query)
    if need := lacking("flexibility", run):
        return [unmet(need, run, query)]
    return [
        *results.layout(*_settings(run, query)),
        *plan.layout(),
        card(
            "The bill",
            tariff.layout(query),
            pending("flexibility-bill", 240),
            about="Every day of the chosen dates and season, with no standing charge. The plan’s "
            "part is simulated.",
        ),
        *tables.layout(query),
        saving.layout(run, query),
    ]


def _settings(run: Run, query: FlexibilityQuery) -> list[Component]:
    control, summary = partial(view.control, query=query), run.info.summary
    *days, peak_days = period_controls(control, summary.first_day, summary.last_day, with_auto=True)
    cycling, release = strategy_controls(control, query.strategy)
    main = controls(
        dmc.Select(**control("peak"), label="Peak starts", data=list(HALF_HOURS.values()), w=110),
        dmc.Select(**control("hours", text=True), label="Lasts", data=options(PEAK_LENGTHS), w=130),
        peak_days,
        cycling,
        number_box(
            **control("target"),
            label=term("Target (kW)", _TARGET),
            placeholder="All that can move",
            step=0.1,
            w=160,
        ),
    )
    aims = controls(
        release,
        dmc.Select(
            **control("resume"),
            label=term("Resume", _RESUME),
            placeholder="In the quiet hours",
            data=list(HALF_HOURS.values()),
            **clearable("Resume in the quiet hours"),
            w=180,
        ),
        dmc.Switch(**view.switch("dependably", query), label="Meet the target on 9 days in 10"),
    )
    is_set = not _FOLDED.isdisjoint(query.values())
    return [main, folded("More settings", aims, controls(*days), is_open=is_set)]
