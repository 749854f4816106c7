"""Linked pairs and routines as sentences, each in a row that opens its evidence."""

import math
from collections.abc import Mapping
from typing import Any

from dash import html
from dash.development.base_component import Component

from analytics.associations.compare import Change
from analytics.associations.joint_use import JointUse, Linked
from analytics.associations.pairs.compare import SIDES
from components.base import words
from components.base.blocks import changer
from components.rules.findings import notable_tag, tag

Names = Mapping[str, str]

ENOUGH_DAYS = 28  # In fewer, finding no link says little of whether there is one.
WEAK = "may show no more than that somebody was at home"


def sentence(use: JointUse, names: Names) -> list[Any]:
    """Return which appliances go together, how much more than by chance, and when."""
    return [*_claim(use, names), use.details()]


def _claim(use: JointUse, names: Names) -> list[Any]:
    before, ratio, after = use.claim()
    subject = [
        each
        for key, joiner in zip(use.members, use.joiners(), strict=True)
        for each in (html.Strong(names[key]), joiner)
    ]
    return [*subject, before, html.Strong(ratio), after]


def kilowatts(kw: float) -> str:
    """Return power such as "1.2 kW", or "" if it is not known."""
    return "" if math.isnan(kw) else f"{words.amount(kw)} kW"


def order(use: JointUse, names: Names) -> str:
    """Return a routine's usual order and delays, or "" if it has none."""
    return use.order([names[key] for key in use.members])


def in_full(use: JointUse, names: Names) -> list[Any]:
    """Return the `sentence` with the kW, the order and any change, for where there is no row."""
    power, usual = kilowatts(use.kw), order(use, names)
    rest = [power and f" Together they draw {power}.", usual and f" The usual order: {usual}."]
    return [*sentence(use, names), *rest, " ", notable_tag(use.status)]


def finding_row(use: JointUse, names: Names, is_all_day: bool) -> Component:
    """Return a sentence beside its kW and hours. Its days are told only if every hour counts."""
    days = f"on {use.days_together:,} of {words.counted(use.days_observed, 'day')}"
    facts = " · ".join(filter(None, [use.counts(), days if is_all_day else "", order(use, names)]))
    about = [tag("routine") if use.is_routine else None, notable_tag(use.status), facts]
    text, look = [*_claim(use, names), "."], "weak" if use.is_weak else ""
    return _row(text, about, {"members": ",".join(use.members)}, use.kw, use.when(), look)


def _row(
    text: list[Any],
    about: list[Any],
    opens: dict[str, str],
    kw: float,
    when: str = "",
    look: str = "",
) -> Component:
    told = html.Span([html.Span(text, className="claim"), html.Span(about, className="quiet")])
    figures = [html.Span(kilowatts(kw), className="power"), html.Span(when, className="quiet")]
    beside = html.Span(figures, className="beside")
    return changer([told, beside], opens, f"finding {look}")


def tally(found: Linked) -> str:
    """Return a count such as "2 routines and 5 more linked pairs", or "" if all links are weak."""
    routines, pairs = len(found.routines), len(found.strong_pairs.x)
    counts = {"routine": routines, f"{'other ' * bool(routines)}linked pair": pairs}
    return words.listed([words.counted(count, thing) for thing, count in counts.items() if count])


def independence(subject: str, days: int, follow_on_rules: int, hourly_rules: int) -> str:
    """Return what it means that nothing is clearly linked in so many counted `days`."""
    if follow_on_rules:
        ties = words.counted(follow_on_rules, "follow-on rule ties", "follow-on rules tie")
        return f"Still, {ties} one appliance’s start to another’s use, so move those together."
    if hourly_rules:
        proven = words.counted(hourly_rules, "hourly rule is", "hourly rules are")
        return f"Still, {proven} proven, so these appliances may not be independent."
    if days < ENOUGH_DAYS:
        few = words.counted(days, "day is", "days are")
        return f"{few} too few to tell whether these appliances are independent."
    return f"{subject} can be moved independently, as far as this record can tell."


def change_row(pair: Any, names: Names, endings: tuple[str, str]) -> Component:
    """Return a row of the pairs' comparison as a sentence. `endings` are from `compare.sides`."""
    x, y = (html.Strong(names[pair[each]]) for each in ("first", "second"))
    # The sentence gives what moved: how often they meet, or else how closely they go together.
    is_rate = pair["change"] in (Change.MORE_OFTEN, Change.LESS_OFTEN)
    if is_rate or not (pair["hours_either_before"] and pair["hours_either_after"]):
        count, of, lead, unit, facts = "days_together", "days_observed", "on", "days", ""
    else:
        count, of, lead, unit = "hours_together", "hours_either", "in", "hours of use"
        facts = "Chance explains {hours_expected_after:,.0f} and {hours_expected_before:,.0f}"
    was, now = (
        html.Strong(f"{pair[f'{count}_{side}']:,} of {pair[f'{of}_{side}']:,}") for side in SIDES
    )
    text = [x, " and ", y, f" were on together {lead} ", now, f" {unit} {endings[1]}. "]
    text += [f"{endings[0].capitalize()}, ", was, "."]
    tags = [tag(pair["change"]), tag("weak link") if pair["weak"] else None]
    side = SIDES[int(pair["days_together_after"] > 0)]
    opens = {"members": f"{pair['first']},{pair['second']}", "period": side}
    return _row(text, [*tags, facts.format_map(pair)], opens, pair[f"kw_together_{side}"])
