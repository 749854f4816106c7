"""Two periods of one run, set side by side."""

from dataclasses import astuple, dataclass, replace
from datetime import date, timedelta

import numpy as np
import pandas as pd

from analytics.analyses.pairs import pair_counts
from analytics.associations.compare import REAL_CHANGES, Change, compare, leading_changes
from analytics.associations.factors import SLOTS
from analytics.associations.pairs.compare import SIDES, compare_pairs
from analytics.associations.pairs.table import Pairs
from analytics.associations.rules import Rules
from analytics.model.clock import to_date
from analytics.model.days import SEASONS, DayCount, DaySelection, Season
from services.runs import Run
from services.runtime.cache import cached
from services.views.days import count_days
from services.views.rules.found import counts_over
from services.views.rules.query import RulesQuery
from services.views.stored import StoredRun

_DAY = timedelta(days=1)
ENOUGH_DAYS = 28  # of a season, for another to be set against it alone


@dataclass(frozen=True, eq=False)
class Comparison:
    """The rules or the linked pairs of two periods, and how they changed."""

    before: DayCount
    after: DayCount
    overlap: bool  # whether the two share a day
    is_tested: bool  # False if all that passes in one period was hardly observed in the other
    by_slot: list[int]  # the real changes of rules, or the linked pairs, in each slot of all
    tally: dict[Change, int]  # without weak links
    rules: pd.DataFrame  # from `compare` or `compare_pairs`: real changes, unless all are asked for

    @property
    def untested(self) -> int:
        """How many of the tally had too little data in one period."""
        return self.tally.get(Change.NO_DATA, 0)

    @property
    def is_inconclusive(self) -> bool:
        """Whether no change was found, but most of the tally could not be tested for one."""
        is_changed = any(each in REAL_CHANGES for each in self.tally)
        return not is_changed and 2 * self.untested > sum(self.tally.values())

    def leading(self, most: int) -> pd.DataFrame:
        """Return up to `most` of the rules, all of them changes beyond chance, and none weak."""
        rows = self.rules[~self.rules["weak"]] if "weak" in self.rules else self.rules
        return leading_changes(rows, most)


def opposite(run: Run, season: Season) -> Season | None:
    """Return the opposite season, or None if the record has too few days of it.

    Spring and autumn lie between summer and winter, so counting them would blur a real change.
    """
    other = SEASONS[(SEASONS.index(season) + 2) % 4]
    return other if count_days(run, DaySelection(season=other)).counted >= ENOUGH_DAYS else None


def periods(run: Run, query: RulesQuery) -> tuple[DaySelection, DaySelection]:
    """Return the days before and after: by default, the two halves of the selected dates.

    One inner end sets the other.
    """
    summary = run.info.summary
    start = query.before_start or query.start or summary.first_day
    end = query.after_end or query.end or summary.last_day
    first, last = (min(max(each, summary.first_day), summary.last_day) for each in (start, end))
    whole = replace(query.selection, start=first, end=last)
    if query.versus != "earlier":  # The seasons part the days, so each may take the whole span.
        against = replace(whole, season=opposite(run, query.versus), but_season=query.versus)
        return (
            replace(against, end=query.before_end or last),
            replace(whole, start=query.after_start or first, season=query.versus),
        )
    if query.before_end:
        turn = min(query.before_end, summary.last_day)
    elif query.after_start:
        turn = max(query.after_start, summary.first_day) - _DAY
    else:
        turn = _middle_of_season(run, whole) or first + (last - first) // 2
    return replace(whole, end=turn), replace(whole, start=query.after_start or turn + _DAY)


def _middle_of_season(run: Run, days: DaySelection) -> date | None:
    """A chosen season may lie wholly in one half of the dates, so its own days are halved."""
    if days.season is None or not len(counted := replace(days, peak=None).counted(run.house)):
        return None
    return to_date(run.house.usage.days[counted[(len(counted) - 1) // 2]])


def evidence_days(run: Run, query: RulesQuery) -> DaySelection:
    """Return the days that an open finding's evidence counts: in a comparison, one period's."""
    if query.tab != "compare":
        return query.selection
    return periods(run, query)[SIDES.index(open_period(run, query))]


def open_period(run: Run, query: RulesQuery) -> str:
    """Return the link's period, or else the later one, unless the open rule has no case in it."""
    if query.period or (rule := query.opened) is None:
        return query.period or "after"
    later = counts_over(run, periods(run, query)[1], query.by)
    return "after" if Rules.named(later, *astuple(rule)).column("days_antecedent") else "before"


def comparison(run: Run, query: RulesQuery) -> Comparison:
    """Compare the periods. Every slot is tested, so that picking an hour changes no verdict."""
    query.check(run)
    sides, limits, slots = periods(run, query), replace(query.limits, slots=()), SLOTS[query.by]

    def compute() -> tuple[pd.DataFrame, bool]:
        before, after = (counts_over(run, each, query.by) for each in sides)
        return compare(before, after, limits), bool(np.isin(before.days, after.days).any())

    rules, overlap = cached(run, ("comparison", sides, query.by, limits), compute)
    is_tested = _is_tested(rules[rules[query.by].isin(query.slots or slots)])
    if shared := RulesQuery.shared_tab("compare"):
        is_listed = rules["change"].isin(REAL_CHANGES) | shared.unchanged
        rules = rules[is_listed & rules[query.by].isin(shared.slots or slots)]
    is_real = rules["change"].isin(REAL_CHANGES)
    is_picked = rules[query.by].isin(query.slots or slots)
    tally = rules["change"][is_picked].value_counts()
    return Comparison(
        before=count_days(run, sides[0]),
        after=count_days(run, sides[1]),
        overlap=overlap,
        is_tested=is_tested,
        by_slot=np.bincount(rules[query.by][is_real] - slots.start, minlength=len(slots)).tolist(),
        tally={change: int(tally[change]) for change in Change if change in tally},
        rules=rules[is_picked & (is_real | query.unchanged)],
    )


def pair_comparison(run: Run, query: RulesQuery) -> Comparison:
    """Compare the periods' linked pairs, in the chosen hours."""
    query.check(run)
    if shared := RulesQuery.shared_tab("compare-pairs"):
        query = shared.narrowed({"unchanged": query.unchanged})
    sides, limits = periods(run, query), query.link_limits

    def compute() -> tuple[pd.DataFrame, bool, list[int]]:
        mined = [pair_counts(StoredRun(run), each) for each in sides]
        found = (Pairs.passing(each, replace(limits, hours=())) for each in mined)
        by_hour = np.max([each.linked_by_hour() for each in found], axis=0).tolist()
        overlap = bool(np.isin(mined[0].hourly.days, mined[1].hourly.days).any())
        return compare_pairs(run.house, sides, mined, limits), overlap, by_hour

    pairs, overlap, by_hour = cached(run, ("pair comparison", sides, limits), compute)
    is_real = pairs["change"].isin(REAL_CHANGES)
    counted = pairs["change"][~pairs["weak"] & (is_real | (not shared or shared.unchanged))]
    tally = counted.value_counts()
    return Comparison(
        before=count_days(run, sides[0]),
        after=count_days(run, sides[1]),
        overlap=overlap,
        is_tested=_is_tested(pairs),
        by_slot=[] if shared else by_hour,
        tally={change: int(tally[change]) for change in Change if change in tally},
        rules=pairs[is_real | query.unchanged],
    )


def _is_tested(rows: pd.DataFrame) -> bool:
    return rows.empty or bool((rows["change"] != Change.NO_DATA).any())
