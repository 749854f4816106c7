"""What a run changed in its house's rules, under the default preset."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import pandas as pd

from analytics.associations.compare import REAL_CHANGES, Change, compare
from analytics.associations.presets import PRESETS, Status
from analytics.associations.rules import mine, rule_table
from analytics.describe.growth import Growth, growth
from analytics.model.clock import to_date
from services.runs import Run, RunInfo, open_run, report_of, runs_of

_RULE = ["antecedent", "consequent", "hour"]
NEW, PROVEN, EXPIRED, WENT = "new", "newly proven", "expired", "no longer shown"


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
        changed = len(self.rules) - new - proven - expired - went
        not_habits = (
            f" Of the new, {proven:,} held about as often before, and only lacked the days."
        )
        return (
            f"Rules since run {self.since.number}: {new + proven:,} new, {expired:,} expired, "
            f"{changed:,} changed and {went:,} no longer shown.{not_habits if proven else ''}"
        )


def changes_since_last_run(run: Run) -> Changes | None:
    """None with no run just before it, and for a change of zone, which moves every rule."""
    before = next((each for each in runs_of(run) if each.number == run.info.number - 1), None)
    if before is None or before.summary.timezone != run.info.summary.timezone:
        return None
    earlier, preset = open_run(run.house_id, before.id), PRESETS["default"]
    counts = [mine(each.house, preset.days) for each in (earlier, run)]
    rules = compare(counts[0], counts[1], preset.limits)

    tables = (rule_table(each, preset.limits).set_index(_RULE)["status"] for each in counts)
    at = pd.MultiIndex.from_frame(rules[_RULE])
    was_expired, is_expired = (table.reindex(at).eq(Status.EXPIRED).to_numpy() for table in tables)
    is_upload = report_of(run) is not None  # Only that brings days. A setting may reveal a rule.
    has_more_days = is_upload & (rules["days_observed_after"] > rules["days_observed_before"])
    cases: list[tuple[Any, str]] = [
        (is_expired & ~was_expired, EXPIRED),
        (~rules["passes_before"] & has_more_days & (rules["change"] == Change.UNCLEAR), PROVEN),
        (~rules["passes_before"], NEW),
        (~rules["passes_after"], WENT),
    ]
    change = rules["change"].case_when(cases)
    order = {name: place for place, name in enumerate([NEW, EXPIRED, *REAL_CHANGES, PROVEN, WENT])}
    rules = rules.assign(change=change)[change.isin(order)]
    rules = rules.sort_values("change", key=lambda each: each.map(order), kind="stable")
    return Changes(before, rules, growth(earlier.house, run.house), is_upload)
