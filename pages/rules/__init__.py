"""Rules: one set of filters over four tabs, and the evidence for any finding in them."""

from typing import Any

from dash import Output, callback, html

from components.base.blocks import empty_state, link_button, tabs
from pages.framework.needs import unmet
from pages.framework.parts_hint import PartsHint
from pages.framework.thresholds import ThresholdOffer
from pages.framework.view import Stored
from pages.rules import (
    compare,
    evidence,
    explorer,
    filters,
    findings,
    follow_on,
    follow_on_evidence,
    pair_evidence,
    pair_map,
    pairs,
)
from pages.rules.view import is_guest, view
from services.runs import Run
from services.runtime.actor import Level, may
from services.views.query import ViewQuery, house_path
from services.views.rules import found
from services.views.rules.query import TABS, RulesQuery
from services.views.stored import lacking

offer = ThresholdOffer(view)
parts = PartsHint(view, "rules between them are shown, though they tell of no habit")


def _same_hour(run: Run, query: RulesQuery) -> list[Any]:
    return [
        findings.layout(run, query),
        pair_map.layout(run, query),
        None if is_guest() else parts.layout(),
        explorer.layout(query),
    ]


_TABS = {
    "pairs": pairs.layout,
    "same-hour": _same_hour,
    "compare": compare.layout,
    "follow-on": follow_on.layout,
}


@view.page("Rules", icon="rules", order=20)
def layout(run: Run, query: RulesQuery) -> list[Any]:
    query.check(run)
    if need := lacking("rules", run):
        return [unmet(need, run, query)]
    if reason := found.why_none(run):
        data = house_path(run.house_id, "data", ViewQuery(run=query.run))
        add = link_button("Add data", data) if may(Level.ANALYST) else None
        return [empty_state("No rules can be found yet", reason, add)]
    return [
        None if is_guest() else tabs(view.control("tab", query), TABS),
        filters.layout(run, query),
        *([] if is_guest() else offer.layout(run, query)),
        html.Div(_TABS[query.tab](run, query), id="rules-tab", className="stack"),
        pair_evidence.layout(run, query),
        evidence.layout(run, query),
        follow_on_evidence.layout(run, query),
    ]


_tab = view.part("tab", ["tab", "compare"])


@callback(Output("rules-tab", "children"), _tab, prevent_initial_call=True)
def open_tab(stored: Stored) -> list[Any]:
    run, query = view.read(stored)
    return _TABS[query.tab](run, query)
