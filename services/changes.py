"""What a run changed in its house's rules, under the default preset."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analytics.associations.compare import REAL_CHANGES, compare
from analytics.associations.presets import PRESETS, Status
from analytics.associations.rules import mine, rule_table
from services.runs import Run, open_run, runs_of

_RULE = ["antecedent", "consequent", "hour"]
NEW, EXPIRED, WENT = "new", "expired", "no longer shown"


@dataclass(frozen=True)
class Changes:
    since: int  # the earlier run's number
    rules: pd.DataFrame  # as `compare` gives them, with `change` in the words below

    @property
    def sentence(self) -> str:
        counts = self.rules["change"].value_counts()
        new, expired, went = (int(counts.get(each, 0)) for each in (NEW, EXPIRED, WENT))
        changed = len(self.rules) - new - expired - went
        if self.rules.empty:
            return f"No rule has changed since run {self.since}."
        return (
            f"Rules since run {self.since}: {new:,} new, {expired:,} expired, "
            f"{changed:,} changed and {went:,} no longer shown."
        )


def changes_since_last_run(run: Run) -> Changes | None:
    before = next((each for each in runs_of(run) if each.number < run.info.number), None)
    if before is None:
        return None
    earlier, preset = open_run(run.house_id, before.id), PRESETS["default"]
    counts = [mine(each.house, preset.days) for each in (earlier, run)]
    rules = compare(counts[0], counts[1], preset.limits)

    tables = (rule_table(each, preset.limits).set_index(_RULE)["status"] for each in counts)
    at = pd.MultiIndex.from_frame(rules[_RULE])
    was_expired, is_expired = (table.reindex(at).eq(Status.EXPIRED).to_numpy() for table in tables)
    cases: list[tuple[Any, str]] = [
        (is_expired & ~was_expired, EXPIRED),
        (~rules["passes_before"], NEW),
        (~rules["passes_after"], WENT),
    ]
    change = rules["change"].case_when(cases)
    order = {name: place for place, name in enumerate([NEW, EXPIRED, *REAL_CHANGES, WENT])}
    rules = rules.assign(change=change)[change.isin(order)]
    return Changes(
        before.number, rules.sort_values("change", key=lambda each: each.map(order), kind="stable")
    )
