"""Rules as sentences, each in a row that opens its evidence."""

import math
from collections.abc import Mapping
from typing import Any

from dash import html
from dash.development.base_component import Component

from analytics.associations.factors import SLOTS, Factor, occasion, slots_text, unit
from analytics.associations.findings import Finding
from analytics.associations.presets import Status
from analytics.model.days import DayCount
from components.base import words
from components.base.blocks import changer, chips
from components.base.day_count import why_none
from components.rules.measures import STATUS_NAMES

_ENDINGS = {
    Status.NEW: " This has become more frequent lately.",
    Status.FADING: " This has become less frequent lately.",
    Status.EXPIRED: " This no longer happens.",
    Status.OUT_OF_SEASON: " This is out of season.",
    Status.IN_SEASON: " This has come with its season.",
    Status.METER_STOPPED: " One of the two meters has since stopped.",
}


def headline(text: str, about: str, *actions: Component | None) -> Component:
    """Return a heading with the line `about` below it and any buttons beside it."""
    lead = [html.H2(text, className="headline"), html.Div(about, className="quiet")]
    return html.Div([html.Div(lead), chips(*actions)], className="heading")


def at_slots(factor: Factor, slots: tuple[int, ...]) -> str:
    """Return a phrase such as " at 21–22 h" for a headline, or "" if all slots are meant."""
    if not 0 < len(slots) < len(SLOTS[factor]):
        return ""
    if factor == "hour":
        return f" at {slots_text(factor, slots)}"
    return f" {'on' if factor == 'weekday' else 'in'} {slots_text(factor, slots)}"


def no_days(days: DayCount, way_out: Component | None) -> Component:
    """Return why no day is counted, with a button. assets/rules.css hides what follows it."""
    return html.Div(headline("No days to count", why_none(days), way_out), className="no-days")


def evidence_link(finding: Finding) -> dict[str, str]:
    """Return the change of link that opens a finding's evidence."""
    return {"rule": f"{finding.antecedent},{finding.consequent},{finding.slot}"}


def claim(factor: Factor, slot: int, x: str, y: str, together: int, of: int) -> list[Any]:
    """Return the sentence that y was on in `together` of the `of` cases in which x was."""
    count = html.Strong(out_of(together, of, factor))
    when = f"{occasion(factor, slot)}, when the "
    return [when, html.Strong(x), " is on, the ", html.Strong(y), " is also on: ", count]


def sentence(finding: Finding, names: Mapping[str, str]) -> list[Any]:
    """Return a finding as a sentence, which says so if the rule has changed lately."""
    return [*_claim(finding, names), "." + _ENDINGS.get(finding.status, "")]


def tag(text: str, kind: str = "") -> Component:
    """Return a small label. `kind` is its CSS class, which by default is its text."""
    return html.Span(text, className=f"tag {(kind or text).replace(' ', '-')}")


def status_tag(status: Status) -> Component:
    """Return the label of a rule's status."""
    return tag(STATUS_NAMES[status], status)


def notable_tag(status: Status) -> Component | None:
    """Return the label of a status that is worth pointing out, or else None."""
    return status_tag(status) if status in _ENDINGS else None


def verdict(is_proven: bool) -> Component:
    """Return the label of a rule that fails the limits: "filtered out" or "unproven"."""
    return tag("filtered out" if is_proven else "unproven")


def finding_row(finding: Finding, names: Mapping[str, str]) -> Component:
    """Return the `row` of a rule that passes the limits."""
    facts = [
        f"holds {slots_text(finding.factor, finding.slots)}" if len(finding.slots) > 1 else "",
        "both ways" if finding.both_ways else "",
        f"lift {finding.lift:.2f}",
    ]
    about = [notable_tag(finding.status), " · ".join(filter(None, facts))]
    text = [*_claim(finding, names), "."]
    return row(text, about, finding.confidence, evidence_link(finding), "brief")


def candidate_row(
    finding: Finding, names: Mapping[str, str], fails: str, is_proven: bool
) -> Component:
    """Return the `row` of a rule that comes close. `fails` names the limits that it fails."""
    text, about = [*_claim(finding, names), "."], [verdict(is_proven), fails]
    return row(text, about, finding.confidence, evidence_link(finding), "candidate")


def row(
    text: list[Any], about: list[Any], share: float, change: Mapping[str, Any], look: str = ""
) -> Component:
    """Return a sentence with a bar for `share` (0 to 1). A click applies `change` to the link."""
    told = html.Span([html.Span(text, className="claim"), html.Span(about, className="quiet")])
    filled = {"--share": 0 if math.isnan(share) else share}
    bar = html.Span(words.percent(share), className="share", style=filled)
    return changer([told, bar], change, f"finding {look}")


def _claim(finding: Finding, names: Mapping[str, str]) -> list[Any]:
    pair = names[finding.antecedent], names[finding.consequent]
    counts = finding.days_together, finding.days_antecedent
    return claim(finding.factor, finding.slot, *pair, *counts)


def out_of(count: int, total: int, factor: Factor) -> str:
    """Return a count in the unit that a factor counts, such as "3 of 5 days"."""
    return f"{count:,} of {total:,} {unit(factor)}"


def status_chips(counts: Mapping[Status, int]) -> list[Component]:
    """Return a button to filter by each status of change that has any rules, with their count."""
    return [
        changer(f"{count:,} {STATUS_NAMES[status]}", {"status": [status]}, f"chip status {status}")
        for status in (Status.NEW, Status.FADING, Status.EXPIRED, Status.OUT_OF_SEASON)
        if (count := counts[status])
    ]
