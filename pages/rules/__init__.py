"""Rules: the main findings, the whole day at once, linked views of one filter, and the evidence."""

from typing import Any

from dash import html

from components.blocks import card, controls, empty_state, link_button
from pages.parts_hint import PartsHint
from pages.rules import days, evidence, explorer, filters, follow_on, follow_on_evidence, summary
from pages.rules.view import is_guest, view
from pages.thresholds import ThresholdOffer
from services.access.actor import Level, may
from services.runs import Run
from services.views.query import ViewQuery, house_path
from services.views.rules import found
from services.views.rules.query import RulesQuery

offer = ThresholdOffer(view)
parts = PartsHint(view, "rules between them are shown, though they tell of no habit")


@view.page("Rules", icon="rules", order=20)
def layout(run: Run, query: RulesQuery) -> list[Any]:
    query.check(run)
    if reason := found.why_none(run):
        data = house_path(run.house_id, "data", ViewQuery(run=query.run))
        add = link_button("Add data", data) if may(Level.ANALYST) else None
        return [empty_state("No rules can be found yet", reason, add)]
    appliances = filters.either_side(run, query)
    if is_guest():
        main = [appliances, days.in_words(run, query)]
    else:
        main = [days.preset(query), appliances, *days.controls(run, query)]
    hints = [] if is_guest() else [parts.layout(), follow_on.hint()]
    return [
        card(
            "",
            controls(*main),
            filters.more(run, query),
            id="rules-filters",
        ),
        *([] if is_guest() else offer.layout(run, query)),
        html.Div([*summary.layout(run, query), *hints], className="stack same-hour"),
        explorer.layout(run, query),
        evidence.layout(query),
        None if is_guest() else follow_on_evidence.layout(query),
    ]
