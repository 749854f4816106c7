"""Two periods of one run, set side by side."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

import pandas as pd

from analytics.associations.compare import REAL_CHANGES, Change, compare
from services.runs import Run
from services.views.rules.found import counts_over
from services.views.rules.query import RulesQuery

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    days: int  # that were counted


@dataclass(frozen=True, eq=False)
class Comparison:
    before: Period
    after: Period
    tally: dict[Change, int]
    rules: pd.DataFrame  # as `compare` gives them; only real changes, unless all are asked for

    @property
    def overlap(self) -> bool:
        return max(self.before.first, self.after.first) <= min(self.before.last, self.after.last)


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
    if query.before_end:
        turn = min(query.before_end, summary.last_day)
    elif query.after_start:
        turn = max(query.after_start, summary.first_day) - _DAY
    else:
        turn = first + (last - first) // 2
    return (first, turn), (query.after_start or turn + _DAY, last)


def comparison(run: Run, query: RulesQuery) -> Comparison:
    query.check(run)
    spans = periods(run, query)
    counts = [
        counts_over(run, replace(query.selection, start=first, end=last), query.by)
        for first, last in spans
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
