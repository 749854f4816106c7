"""Two periods of one run, set side by side."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

import pandas as pd

from analytics.associations.compare import REAL_CHANGES, Change, compare
from analytics.associations.days import Season
from services.runs import Run
from services.views.rules.found import counts_over
from services.views.rules.query import RulesQuery

_DAY = timedelta(days=1)
OPPOSITE: dict[Season, Season] = {"winter": "summer", "autumn": "spring"}


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    season: Season | None
    days: int  # that were counted


@dataclass(frozen=True, eq=False)
class Comparison:
    before: Period
    after: Period
    tally: dict[Change, int]
    rules: pd.DataFrame  # as `compare` gives them; only real changes, unless all are asked for

    @property
    def overlap(self) -> bool:
        before, after = self.before, self.after
        meet = max(before.first, after.first) <= min(before.last, after.last)
        return meet and before.season == after.season


def periods(run: Run, query: RulesQuery) -> tuple[tuple[date, date], tuple[date, date]]:
    """By default, the two halves of the selected dates. One inner end sets the other."""
    summary = run.info.summary
    first, last = (
        min(max(each, summary.first_day), summary.last_day)
        for each in (
            query.before_start or query.start or summary.first_day,
            query.after_end or query.end or summary.last_day,
        )
    )
    if query.versus:  # The seasons part the days, so each side may take the whole span.
        return (first, query.before_end or last), (query.after_start or first, last)
    if query.before_end:
        turn = min(query.before_end, summary.last_day)
    elif query.after_start:
        turn = max(query.after_start, summary.first_day) - _DAY
    else:
        turn = first + (last - first) // 2
    return (first, turn), (query.after_start or turn + _DAY, last)


def comparison(run: Run, query: RulesQuery) -> Comparison:
    query.check(run)
    seasons = (OPPOSITE[query.versus], query.versus) if query.versus else (query.season,) * 2
    spans = [(*span, season) for span, season in zip(periods(run, query), seasons, strict=True)]
    counts = [
        counts_over(run, replace(query.selection, start=first, end=last, season=season), query.by)
        for first, last, season in spans
    ]
    rules = compare(counts[0], counts[1], query.limits)
    tally = rules["change"].value_counts()
    before, after = (
        Period(*span, len(each.days)) for span, each in zip(spans, counts, strict=True)
    )
    return Comparison(
        before,
        after,
        {change: int(tally[change]) for change in Change if change in tally},
        rules if query.unchanged else rules[rules["change"].isin(REAL_CHANGES)],
    )
