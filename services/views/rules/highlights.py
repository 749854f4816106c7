"""The few rules that a page tells in sentences, or why there can be none."""

import pandas as pd

from analytics.associations import compare
from analytics.associations.follow_on.rules import leading_rules
from analytics.associations.rules import too_short
from services.runs import Run
from services.views.rules import follow_on
from services.views.rules.periods import Comparison
from services.views.rules.query import RulesQuery


def leading_follow_on(run: Run, query: RulesQuery, most: int) -> pd.DataFrame:
    """Return up to `most` rows of the query's follow-on rules, with no pair told twice."""
    return leading_rules(follow_on.table(run, query), most)


def leading_changes(comparison: Comparison, most: int) -> pd.DataFrame:
    """Return up to `most` rows of a comparison, all of them changes beyond chance."""
    return compare.leading_changes(comparison.rules, most)


def why_too_short(run: Run, query: RulesQuery) -> str | None:
    """Return a sentence if the record has too few days for the query's limits, or else None."""
    return too_short(run.house, query.limits)
