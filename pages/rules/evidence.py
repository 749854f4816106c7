"""The drawer that holds one rule's evidence. Here are its totals; its days are in `daily`."""

from collections.abc import Callable
from dataclasses import astuple, replace
from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback, html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import changer, chips, notice
from components.rules.drawer import drawer, interval_text, measures, q_value_text
from components.rules.evidence import four_counts
from components.rules.findings import out_of, sentence, tag, verdict
from components.rules.measures import MEASURES, slot_labels
from pages.framework.guests import for_guests
from pages.framework.view import Stored
from pages.rules import daily
from pages.rules.period_choice import period_choice
from pages.rules.view import follows_link, is_guest, not_shared, opened, view
from services.runs import Run
from services.views.rules import shared
from services.views.rules.evidence import Figures, figures
from services.views.rules.query import RuleId, RulesQuery

OVERSTATED = 0.1  # how far above the confidence a utility confidence is called misleading


def layout(run: Run, query: RulesQuery) -> Component:
    totals = html.Div(_figures(run, query), id="rules-figures", className="stack")
    days = None if is_guest() else daily.layout(run, query)
    return drawer("rules-drawer", query.rule is not None, totals, days)


follows_link("rules-drawer", "rule")


@callback(Output("rules-figures", "children"), opened, prevent_initial_call=True)
@for_guests
def draw_figures(stored: Stored) -> Any:
    return _figures(*view.read(stored))


def _figures(run: Run, query: RulesQuery) -> Any:
    if (rule := query.opened) is None:
        return dmc.Skeleton(h=420)
    may_open = shared.may_open(run)
    if not may_open(astuple(rule)):
        return not_shared()
    found = figures(run, query, rule)
    x, y = run.names[rule.antecedent], run.names[rule.consequent]
    counts = found.both, found.antecedent_only, found.consequent_only, found.neither
    return [
        period_choice(run, query),
        html.P(sentence(found.finding, run.names), className="answer"),
        _standing(found),
        measures(MEASURES, _measures(query, found)),
        _caution(query, found, y),
        four_counts(x, y, counts, query.by),
        _neighbours(query, rule, found, may_open),
    ]


def _standing(found: Figures) -> Component:
    if found.fails:
        return html.Div([verdict(found.is_proven), f"It does not pass: {found.fails}."])
    if found.is_proven:
        why = "It holds reliably, and more often than chance would give."
        return html.Div([tag("proven"), why])
    return html.Div([tag("unproven"), "It passes these limits, but not the standard ones."])


def _measures(query: RulesQuery, found: Figures) -> dict[str, tuple[str, str]]:
    lift = found.finding.lift
    usual = found.both + found.consequent_only
    observed = usual + found.antecedent_only + found.neither
    shown = {
        "confidence": (words.percent(found.finding.confidence), interval_text(found.interval)),
        "lift": (
            f"{lift:.2f}" if lift >= 0 else words.DASH,
            f"The second is on anyway on {out_of(usual, observed, query.by)}",
        ),
        "q_value": q_value_text(found.q_value),
    }
    if found.energy_kwh >= 0:  # It is unknown with an on/off channel.
        shown["energy_kwh"] = f"{found.energy_kwh:,.1f}", "Used while together"
    if query.paper:
        shown["utility_confidence"] = words.percent(found.utility_confidence), "Not a probability"
        shown["ftu"] = f"{found.ftu:.3f}", "The paper’s support"
    return shown


def _caution(query: RulesQuery, found: Figures, consequent: str) -> Component | None:
    if not query.paper or not found.utility_confidence > found.finding.confidence + OVERSTATED:
        return None
    return notice(
        f"Utility confidence misleads here. It says {words.percent(found.utility_confidence)} "
        f"because the {consequent} is on so often, but the rule held only "
        f"{words.percent(found.finding.confidence)} of the time."
    )


def _neighbours(
    query: RulesQuery, rule: RuleId, found: Figures, may_open: Callable[[tuple[object, ...]], bool]
) -> Component:
    def links(rules: dict[str, RuleId]) -> list[Component]:
        return [
            changer(label, {"rule": str(each)})
            for label, each in rules.items()
            if each != rule and may_open(astuple(each))
        ]

    labels = slot_labels(query.by)
    others = links({labels[slot]: replace(rule, slot=slot) for slot in found.finding.slots})
    reverse = RuleId(rule.consequent, rule.antecedent, rule.slot)
    lead = html.Span("Its other times:", className="quiet") if others else None
    return chips(*links({"The other way round": reverse}), lead, *others)
