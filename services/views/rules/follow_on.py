"""The follow-on rules that pass a query, and what one of them rests on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analytics.associations.evidence import Outcome
from analytics.associations.follow_on.counts import Scope, mine_follow_on
from analytics.associations.follow_on.evidence import FollowOnEvidence, follow_on_evidence
from analytics.associations.follow_on.rules import EVERY_FOLLOW_ON, FollowOnLimits, follow_on_table
from services.results.activity import activity_of
from services.runs import Run
from services.runtime.cache import cached
from services.runtime.memory import remembered
from services.views.rules.evidence import DayTraces, traces_on
from services.views.rules.query import RulesQuery

_UNSEEN = (Outcome.NOT_SELECTED, Outcome.AWAY, Outcome.UNOBSERVED)

# Counts hold their house, so they cannot go into the view cache. A change of limits reuses them.
counts_over = remembered(most=8)(mine_follow_on)


def table(run: Run, query: RulesQuery, limits: FollowOnLimits | None = None) -> pd.DataFrame:
    """Strongest first, under the query's limits unless others are given."""
    query.check(run)
    days, timing, wanted = query.selection, query.timing, limits or query.follow_on_limits

    def compute() -> pd.DataFrame:
        return follow_on_table(counts_over(run.house, activity_of(run), days, timing), wanted)

    return cached(run, ("follow-on", days, timing, wanted), compute)


def rule(run: Run, query: RulesQuery) -> "pd.Series[float] | None":
    """The row of the open rule, whatever the limits. None if it never held."""
    x, y = query.follow
    rows = table(run, query, replace(EVERY_FOLLOW_ON, antecedents=(x,), consequents=(y,)))
    return None if rows.empty else rows.iloc[0]


def evidence(run: Run, query: RulesQuery) -> FollowOnEvidence:
    query.check(run)
    scope = Scope.of(run.house, activity_of(run), query.selection, query.timing)
    return follow_on_evidence(scope, *query.follow)


def traces(run: Run, query: RulesQuery) -> DayTraces:
    """Steps go to days on which either ran. One that did not wholly hold counts as a failure."""
    days = evidence(run, query).calendar
    observed = ~days["outcome"].isin(_UNSEEN)
    either = np.sign(days["antecedent"] + days["consequent"])
    held = (days["outcome"] == Outcome.HELD).astype(int)
    calendar = days.assign(observed=observed.astype(int), antecedent=either, together=held)
    return traces_on(run, query, query.follow, calendar)
