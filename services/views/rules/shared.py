"""The rules that a guest was given, on whichever tab, for what names one rule or appliance."""

from collections.abc import Callable

import pandas as pd

from services.runs import Run
from services.views.rules import follow_on, found, pairs, periods
from services.views.rules.query import RulesQuery


def appliances(run: Run) -> set[str]:
    """Return the keys that the one who is asking may filter by. A guest has those shared."""
    if (shared := RulesQuery.granted()) is None:
        return {each.key for each in run.house.loads}
    named = *shared.involving, *shared.when, *shared.then, *shared.among
    if shared.is_of_pairs:
        return {*named}.union(*_members(run, shared))
    rules = _names(run, shared)
    return {*rules["antecedent"], *rules["consequent"], *named}


def may_open(run: Run) -> Callable[[tuple[object, ...]], bool]:
    """Return a test of whether the one who is asking may see a rule's evidence.

    It takes the antecedent, the consequent and, unless it is a follow-on rule, the slot.
    """
    if (shared := RulesQuery.granted()) is None:
        return lambda _rule: True
    if shared.is_of_pairs:
        return lambda _rule: False
    return set(_names(run, shared).itertuples(index=False, name=None)).__contains__


def may_open_members(run: Run, members: tuple[str, ...]) -> bool:
    """Return whether the one who is asking may see the evidence of a pair or a routine."""
    shared = RulesQuery.granted()
    return shared is None or (shared.is_of_pairs and frozenset(members) in _members(run, shared))


def _members(run: Run, shared: RulesQuery) -> set[frozenset[str]]:
    if shared.tab == "compare":
        rows, routines = periods.pair_comparison(run, shared).rules, set()
    else:
        linked = pairs.linked(run, shared)
        rows, routines = linked.pairs.table(), {frozenset(each.members) for each in linked.routines}
    return routines | set(map(frozenset, zip(rows["first"], rows["second"], strict=True)))


def _names(run: Run, shared: RulesQuery) -> pd.DataFrame:
    pair = ["antecedent", "consequent"]
    if shared.tab == "follow-on":
        return follow_on.table(run, shared)[pair]
    if shared.tab == "compare":
        return periods.comparison(run, shared).rules[[*pair, shared.by]]
    return found.rule_table(run, shared)[0][[*pair, shared.by]]
