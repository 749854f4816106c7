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

_TAGGED = (Status.NEW, Status.FADING, Status.EXPIRED, Status.METER_STOPPED)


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


def finding_row(finding: Finding, names: Mapping[str, str], fails: str = "") -> Component:
    """With `fails`, a candidate that is not proven."""
    if fails:
        label, detail = "unproven", f"{fails[0].upper()}{fails[1:]}."
    else:
        label, detail = finding.status if finding.status in _TAGGED else "", _detail(finding)
    about = html.Span([tag(label) if label else None, detail], className="quiet")
    share = html.Span(
        words.percent(finding.confidence), className="share", style={"--share": finding.confidence}
    )
    content = [html.Span(sentence(finding, names), className="claim"), about, share]
    return changer(content, opening(finding), "finding unproven" if fails else "finding")


def _detail(finding: Finding) -> str:
    facts = [f"{finding.lift:.{1 if finding.lift >= 2 else 2}f} times as often as usual"]
    if len(finding.slots) > 1:
        facts.append(f"holds {slots_text(finding.factor, finding.slots)}")
    if finding.both_ways:
        facts.append("also the other way round")
    return " · ".join(facts)
