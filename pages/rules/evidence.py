"""The drawer that holds one rule's evidence. Here are its totals; its days are in `daily`."""

from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, callback, clientside_callback, html
from dash.development.base_component import Component

from analytics.associations.factors import SLOTS, unit
from analytics.associations.presets import PRESETS
from components import words
from components.blocks import aria, notice, pending, stat, term
from components.rules.evidence import four_counts
from components.rules.findings import changer, sentence, verdict
from components.rules.measures import MEASURES, slot_labels
from pages.guests import for_guests
from pages.rules import daily
from pages.rules.view import is_guest, opened, view
from pages.view import Stored
from services.views.rules.evidence import Figures, figures
from services.views.rules.query import RuleId, RulesQuery

OVERSTATED = 0.1  # how far above the confidence a utility confidence is called misleading


def layout(query: RulesQuery) -> Component:
    days = None if is_guest() else daily.layout()
    return drawer("rules-drawer", query.rule is not None, pending("rules-figures", 420), days)


def drawer(id_: str, is_open: bool, *content: Any) -> Component:
    return dmc.Drawer(
        html.Div(list(content), className="stack evidence"),
        id=id_,
        title="Evidence",
        opened=is_open,
        position="right",
        size=700,
        keepMounted=True,
        closeButtonProps=aria("Close the evidence"),
        overlayProps={"backgroundOpacity": 0.25},
    )


def follows_link(id_: str, part: Input) -> None:
    """A drawer is open while the part's one field is set, and closing it clears that field."""
    clientside_callback(
        ClientsideFunction("rules", "followDrawer"),
        Output(id_, "opened"),
        Input(id_, "opened"),
        part,
        prevent_initial_call=True,
    )


follows_link("rules-drawer", opened)


@callback(Output("rules-figures", "children"), opened)
@for_guests
def draw_figures(stored: Stored) -> Any:
    run, query = view.read(stored)
    if (rule := query.opened) is None:
        return dmc.Skeleton(h=420)
    found = figures(run, query, rule)
    x, y = run.names[rule.antecedent], run.names[rule.consequent]
    counts = found.both, found.antecedent_only, found.consequent_only, found.neither
    return [
        html.P(sentence(found.finding, run.names), className="answer"),
        html.Div([verdict(found.is_proven), f"It does not pass: {found.fails}."])
        if found.fails
        else None,
        html.Div(_measures(query, found), className="measures"),
        _caution(query, found, y),
        four_counts(x, y, counts, unit(query.by)),
        _neighbours(query, rule, found),
    ]


def _measures(query: RulesQuery, found: Figures) -> list[Component]:
    low, high = map(words.percent, found.interval)
    lift, pooled = found.finding.lift, "" if query.by == "hour" else ", or wider"
    usual = found.both + found.consequent_only
    observed = usual + found.antecedent_only + found.neither
    shown = {
        "confidence": (
            words.percent(found.finding.confidence),
            f"95% interval: {low} to {high}{pooled}",
        ),
        "lift": (
            f"{lift:.2f}" if lift >= 0 else words.DASH,
            f"The second is on anyway on {usual:,} of {observed:,} {unit(query.by)}",
        ),
        "q_value": chance_told(found.q_value),
    }
    if found.energy_kwh >= 0:  # It is unknown with an on/off channel.
        shown["energy_kwh"] = f"{found.energy_kwh:,.1f}", "Used while together"
    if query.paper:
        shown["utility_confidence"] = words.percent(found.utility_confidence), "Not a probability"
        shown["ftu"] = f"{found.ftu:.3f}", "The paper’s support"
    return [
        stat(term(MEASURES[field].title, MEASURES[field].hint), *text)
        for field, text in shown.items()
    ]


def chance_told(q_value: float) -> tuple[str, str]:
    is_chance = q_value > (PRESETS["default"].limits.max_q or 0)
    return (
        "< 0.001" if q_value < 0.001 else f"{q_value:.3f}",
        "Could be chance" if is_chance else "Unlikely to be chance",
    )


def _caution(query: RulesQuery, found: Figures, consequent: str) -> Component | None:
    if not query.paper or not found.utility_confidence > found.finding.confidence + OVERSTATED:
        return None
    return notice(
        f"Utility confidence misleads here. It says {words.percent(found.utility_confidence)} "
        f"because the {consequent} is on so often, but the rule held only "
        f"{words.percent(found.finding.confidence)} of the time."
    )


def _neighbours(query: RulesQuery, rule: RuleId, found: Figures) -> Component:
    labels = dict(zip(SLOTS[query.by], slot_labels(query.by), strict=True))
    others = [
        changer(labels[slot], {"rule": str(RuleId(rule.antecedent, rule.consequent, slot))}, "chip")
        for slot in found.finding.slots
        if slot != rule.slot
    ]
    reverse = RuleId(rule.consequent, rule.antecedent, rule.slot)
    return html.Div(
        [
            changer("The other way round", {"rule": str(reverse)}, "chip"),
            *([html.Span("Its other times:", className="quiet"), *others] if others else []),
        ],
        className="chips",
    )
