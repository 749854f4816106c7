"""What a run changed in its house's rules, under the default preset."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from analytics.associations.compare import REAL_CHANGES, Change, compare
from analytics.associations.history import STATUSES
from analytics.associations.presets import PRESETS, Status
from analytics.associations.rules import RuleCounts, mine
from analytics.describe.growth import Growth, growth
from analytics.model.clock import to_date
from services.runs import Run, RunInfo, find_run, report_of, runs_of

NEW, PROVEN, EXPIRED, WENT = "new", "newly proven", "expired", "no longer shown"
SEASONAL = Status.OUT_OF_SEASON.value, Status.IN_SEASON.value


@dataclass(frozen=True)
class Changes:
    since: RunInfo  # the earlier run
    rules: pd.DataFrame  # as `compare` gives them, with `change` in the words below
    growth: Growth
    is_upload: bool  # Only that brings days. A correction may move them, and an undo restore them.

    @property
    def turn(self) -> date | None:
        """The day after which the new days follow the old, or the old the new, if either do."""
        if not (self.is_upload and self.growth.days):
            return None
        was, days = self.since.summary, self.growth.days
        first, last = to_date(days[0]), to_date(days[-1])
        return was.last_day if first > was.last_day else last if last < was.first_day else None

    @property
    def sentence(self) -> str:
        if self.rules.empty:
            return f"No rule has changed since run {self.since.number}."
        counts = self.rules["change"].value_counts()
        new, proven, expired, went = (counts.get(each, 0) for each in (NEW, PROVEN, EXPIRED, WENT))
        seasonal = {each: counts[each] for each in SEASONAL if each in counts}
        changed = len(self.rules) - new - proven - expired - went - sum(seasonal.values())
        by_season = "".join(f"{count:,} {name}, " for name, count in seasonal.items())
        not_habits = (
            f" Of the new, {proven:,} held about as often before, and only lacked the days."
        )
        return (
            f"Rules since run {self.since.number}: {new + proven:,} new, {expired:,} expired, "
            f"{by_season}{changed:,} changed and {went:,} no longer shown."
            f"{not_habits if proven else ''}"
        )


def changes_since_last_run(run: Run) -> Changes | None:
    """None with no run just before it, and for a change of zone, which moves every rule."""
    before = next((each for each in runs_of(run) if each.number == run.info.number - 1), None)
    if before is None or before.summary.timezone != run.info.summary.timezone:
        return None
    earlier, preset = find_run(run, str(before.number)), PRESETS["default"]
    counts = [mine(each.house, preset.days) for each in (earlier, run)]
    rules = compare(counts[0], counts[1], preset.limits)

    was, now = (_statuses(each, rules) for each in counts)
    was_expired = rules["passes_before"] & (was == Status.EXPIRED)
    is_expired = rules["passes_after"] & (now == Status.EXPIRED)
    is_news = (was != now) | (rules["change"] != Change.SAME)
    is_upload = report_of(run) is not None  # Only that brings days. A setting may reveal a rule.
    has_more_days = is_upload & (rules["days_observed_after"] > rules["days_observed_before"])
    cases: list[tuple[Any, str]] = [
        (is_expired & ~was_expired, EXPIRED),
        *((is_upload & is_news & (now == each), each) for each in SEASONAL),
        (~rules["passes_before"] & has_more_days & (rules["change"] == Change.UNCLEAR), PROVEN),
        (~rules["passes_before"], NEW),
        (~rules["passes_after"], WENT),
    ]
    change = rules["change"].case_when(cases)
    listed = NEW, EXPIRED, *REAL_CHANGES, *SEASONAL, PROVEN, WENT
    order = {name: place for place, name in enumerate(listed)}
    rules = rules.assign(change=change)[change.isin(order)]
    rules = rules.sort_values("change", key=lambda each: each.map(order), kind="stable")
    return Changes(before, rules, growth(earlier.house, run.house), is_upload)


def _statuses(counts: RuleCounts, rules: pd.DataFrame) -> pd.Series[str]:
    """Each rule's status, whether or not it passes. It is empty where the run lacks a load."""
    sides = (pd.Index(rules[side]) for side in ("antecedent", "consequent"))
    x, y = map(pd.Index(counts.keys).get_indexer, sides)
    found, known = pd.Series("", rules.index), (x >= 0) & (y >= 0)
    hours = rules["hour"].to_numpy()
    found[known] = np.take(STATUSES, counts.status[hours[known], x[known], y[known]])
    return found
