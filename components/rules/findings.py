"""Rules as sentences. An element with `data-change` sets those fields of the link when clicked."""

import json
from collections.abc import Mapping
from typing import Any

from dash import html
from dash.development.base_component import Component

from analytics.associations.factors import slots_text
from analytics.associations.findings import Finding
from analytics.associations.presets import Status
from components import words

TAGGED = (Status.NEW, Status.FADING, Status.EXPIRED, Status.METER_STOPPED)


def changer(content: Any, change: Mapping[str, Any], look: str, **props: Any) -> Component:
    """A button that changes the link: see assets/rules.js."""
    data: dict[str, Any] = {"data-change": json.dumps(change)}
    return html.Button(content, className=look, **data, **props)


def opening(finding: Finding) -> dict[str, str]:
    return {"rule": f"{finding.antecedent},{finding.consequent},{finding.slot}"}


def sentence(finding: Finding, names: Mapping[str, str]) -> list[Any]:
    phrases = finding.phrases(names)
    return [html.Strong(each) if at % 2 else each for at, each in enumerate(phrases)]


def tag(text: str) -> Component:
    return html.Span(text, className=f"tag {text.replace(' ', '-')}")


def verdict(is_proven: bool) -> Component:
    """For a rule that does not pass the limits."""
    return tag("filtered out" if is_proven else "unproven")


def finding_row(finding: Finding, names: Mapping[str, str]) -> Component:
    status = tag(finding.status) if finding.status in TAGGED else None
    return _row(finding, names, [status, _detail(finding)], "finding")


def candidate_row(
    finding: Finding, names: Mapping[str, str], fails: str, is_proven: bool
) -> Component:
    return _row(finding, names, [verdict(is_proven), fails], "finding candidate")


def _row(finding: Finding, names: Mapping[str, str], about: list[Any], look: str) -> Component:
    claim = [*sentence(finding, names)[:-1], "."]  # A tag tells its history more briefly.
    return row(claim, about, finding.confidence, opening(finding), look)


def row(
    claim: list[Any], about: list[Any], share: float, change: Mapping[str, Any], look: str
) -> Component:
    text = html.Span([html.Span(claim, className="claim"), html.Span(about, className="quiet")])
    bar = html.Span(words.percent(share), className="share", style={"--share": share})
    return changer([text, bar], change, look)


def _detail(finding: Finding) -> str:
    facts = [f"lift {finding.lift:.2f}"]
    if finding.both_ways:
        facts.insert(0, "both ways")
    if len(finding.slots) > 1:
        facts.insert(0, f"holds {slots_text(finding.factor, finding.slots)}")
    return " · ".join(facts)
