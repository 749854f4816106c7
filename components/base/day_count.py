"""The counted days in words, or why there are none."""

from datetime import date
from itertools import groupby

from analytics.model.days import DayCount
from components.base import words

_KINDS = {"all": "days", "weekdays": "weekdays", "weekends": "weekend days"}
SHOWN_DATES = 20


def over(days: DayCount) -> str:
    """Return a sentence such as "Over 300 days, leaving out 12 away days"."""
    if not days.counted:
        return why_none(days)
    text = f"Over {days.peak_text or words.counted(days.counted, 'day')}"
    if 0 < len(days.dates) <= SHOWN_DATES:
        text += f": {_by_month(days.dates)}"
    kinds = (
        (days.away, "away day", days.selection.away),
        (days.events, "event day", days.selection.events),
    )
    for verb, is_kept in (("including", True), ("leaving out", False)):
        if named := [words.counted(n, kind) for n, kind, kept in kinds if n and kept == is_kept]:
            text += f", {verb} {words.listed(named)}"
    if days.unranked:
        return f"{text}. {days.unranked_text}"
    is_patchy = days.silent > max(days.counted / 10, 2)
    return f"{text}. Another {days.silent:,} have no data." if is_patchy else f"{text}."


def why_none(days: DayCount) -> str:
    """Return a sentence that says why no day is counted."""
    chosen, (first, last) = days.selection, days.record
    if kinds := [kind for kind, n in (("away", days.away), ("event", days.events)) if n]:
        left_out = f"{' or '.join(kinds)} days"
        return f"The chosen days are all {left_out}, which are left out unless you keep them."
    if chosen.peak:
        what = "is listed" if not chosen.peak.ranking else "has its use known throughout the peak"
        what = "has an outdoor temperature" if chosen.peak.needs_temperature else what
        record = f"The record runs from {words.span(first, last)}."
        return f"Of the chosen days with readings, none {what}. {record}"
    if days.silent:
        return "Nothing was observed on the chosen days."
    is_cut = (chosen.start or first) > first or (chosen.end or last) < last
    kind = [
        chosen.season,
        _KINDS[chosen.day_type],
        f"outside {chosen.but_season}" if chosen.but_season and not chosen.season else None,
        "in the chosen dates" if is_cut else None,
    ]
    missing = " ".join(filter(None, kind))
    return f"This record has no {missing}. It runs from {words.span(first, last)}."


def _by_month(dates: tuple[date, ...]) -> str:
    """Return dates such as "30 Jun; 2, 3, 7 Jul 2014"."""
    years = []
    for year, of_year in groupby(dates, lambda each: each.year):
        months = groupby(of_year, lambda each: f"{each:%b}")
        said = (f"{', '.join(str(each.day) for each in days)} {month}" for month, days in months)
        years.append(f"{'; '.join(said)} {year}")
    return "; ".join(years)
