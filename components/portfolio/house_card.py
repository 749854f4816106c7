"""What a house's card says of its peak and its main finding."""

from collections.abc import Mapping
from math import isfinite

from analytics.associations.factors import slots_text
from analytics.model.clock import HOURS, to_date
from analytics.portfolio.summary import MainFinding, Peak
from components.base import words


def peak_figure(peak: Peak) -> tuple[str, str]:
    """Return a peak's value, and a label that says of what it is, over which hour."""
    day, hour = divmod(peak.hour, HOURS)
    what = "peak hour" if peak.is_total else "appliances’ peak hour"
    when = f"{words.day(to_date(day))}, {slots_text('hour', [hour])}"
    return f"{words.amount(peak.kw)} kW", f"{what}: {when}"


def finding_text(finding: MainFinding | None, names: Mapping[str, str]) -> str:
    """Return a house's main finding as a sentence. `names` are display names, by key."""
    if finding is None:
        return "No appliances are linked, as far as this record can tell."
    if finding.is_weak:
        return "Only weak links, which may show no more than that somebody was at home."
    members = [names[key] for key in finding.members]
    if finding.in_turn:
        text = f"{', then '.join(members)}: one follows another"
    else:
        text = f"{words.some(members)} are on together"
    if isfinite(finding.ratio):
        text += f" {finding.ratio:,.{int(finding.ratio < 10)}f} times as often as by chance"
    return f"{text}, at {words.amount(finding.kw)} kW." if isfinite(finding.kw) else f"{text}."
