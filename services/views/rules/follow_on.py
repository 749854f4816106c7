"""The follow-on rules that pass a query, and what one of them rests on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analytics.analyses.follow_on import follow_on_rules
from analytics.associations.evidence import DayOutcome
from analytics.associations.follow_on.counts import FollowOnScope
from analytics.associations.follow_on.evidence import FollowOnEvidence, follow_on_evidence
from analytics.associations.follow_on.rules import EVERY_FOLLOW_ON, FollowOnLimits, leading_rules
from services.results.activity import activity_of
from services.runs import Run
from services.runtime.actor import as_admin
from services.views.rules.evidence import DayTraces, traces_on
from services.views.rules.query import RulesQuery
from services.views.stored import StoredRun

_UNSEEN = (DayOutcome.NOT_SELECTED, DayOutcome.AWAY, DayOutcome.EVENT, DayOutcome.UNOBSERVED)


def table(run: Run, query: RulesQuery, limits: FollowOnLimits | None = None) -> pd.DataFrame:
    """Return the rules by key, strongest first, under the query's limits or those given.

    A guest gets only those that were shared.
    """
    query.check(run)
    if (shared := RulesQuery.shared_tab("follow-on")) is None:
        return follow_on_rules(StoredRun(run), query, limits)
    with as_admin():  # A guest may not read minutes, but these are only totals of them.
        asked = follow_on_rules(StoredRun(run), query, limits)
        return asked.merge(follow_on_rules(StoredRun(run), shared)[["antecedent", "consequent"]])


def leading(run: Run, query: RulesQuery, most: int) -> pd.DataFrame:
    """Return up to `most` of those rows to put in sentences, with no pair twice."""
    return leading_rules(table(run, query), most)


def rule(run: Run, query: RulesQuery) -> pd.Series[float] | None:
    """Return the row of the open rule, whatever the limits, or None if `table` has none."""
    x, y = query.follow
    rows = table(run, query, replace(EVERY_FOLLOW_ON, antecedents=(x,), consequents=(y,)))
    return None if rows.empty else rows.iloc[0]


def evidence(run: Run, query: RulesQuery) -> FollowOnEvidence:
    """Return the open rule's delays, and what happened on each day, which is not for guests."""
    query.check(run)
    with as_admin():  # as in `table`
        scope = FollowOnScope.of(run.house, activity_of(run), query.selection, query.timing)
        return follow_on_evidence(scope, *query.follow)


def traces(run: Run, query: RulesQuery) -> DayTraces:
    """Return both appliances' power through one day of the open rule.

    Its neighbours are the days on which either ran. One that did not wholly hold is a failure.
    """
    days = evidence(run, query).calendar
    observed = ~days["outcome"].isin(_UNSEEN)
    either = np.sign(days["antecedent"] + days["consequent"])
    held = (days["outcome"] == DayOutcome.HELD).astype(int)
    calendar = days.assign(observed=observed.astype(int), antecedent=either, together=held)
    return traces_on(run, query, query.follow, calendar)
