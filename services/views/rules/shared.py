"""The rules that a guest was given, on whichever tab, for what names one rule or appliance."""

from collections.abc import Callable

import pandas as pd

from services.runs import Run
from services.views.rules import follow_on, found, periods
from services.views.rules.query import RulesQuery


def appliances(run: Run) -> set[str]:
    """Return the keys that the one who is asking may filter by. A guest has those shared."""
    if (shared := RulesQuery.granted()) is None:
        return {each.key for each in run.house.loads}
    rules = _names(run, shared)
    named = *shared.involving, *shared.when, *shared.then, *shared.among
    return {*rules["antecedent"], *rules["consequent"], *named}


def may_open(run: Run) -> Callable[[tuple[object, ...]], bool]:
    """Return a test of whether the one who is asking may see a rule's evidence.

    It takes the antecedent, the consequent and, unless it is a follow-on rule, the slot.
    """
    if (shared := RulesQuery.granted()) is None:
        return lambda _rule: True
    return set(_names(run, shared).itertuples(index=False, name=None)).__contains__


def _names(run: Run, shared: RulesQuery) -> pd.DataFrame:
    pair = ["antecedent", "consequent"]
    if shared.tab == "follow-on":
        return follow_on.table(run, shared)[pair]
    if shared.tab == "compare":
        return periods.comparison(run, shared).rules[[*pair, shared.by]]
    return found.rule_table(run, shared)[0][[*pair, shared.by]]
