"""Rules that recur from house to house, between the same types of appliance."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median

import numpy as np
import pandas as pd

from ..associations.factors import slots_text
from .summary import HouseSummary, TypedRule

FEWEST_HOUSES = 2
COLUMNS = ("antecedent", "consequent", "kind", "houses", "of_houses", "share", "confidence", "when")


def recurring_rules(houses: Sequence[HouseSummary]) -> pd.DataFrame:
    """Return a row for each rule that holds in two houses or more, in the most houses first.

    `houses` counts those with the rule, `of_houses` those with both of its types, and `share` is
    their ratio. `confidence` is the median over the houses, and `when` gives the usual hours.
    """
    found: dict[tuple[str, str, bool], list[TypedRule]] = defaultdict(list)
    # For a type and a count of 1 or 2, a bit for each house that has at least so many of it.
    owners: dict[tuple[str, int], int] = defaultdict(int)
    for index, house in enumerate(houses):
        for rule in house.rules:
            found[rule.antecedent, rule.consequent, not rule.hours].append(rule)
        for name, count in Counter(house.types).items():
            for least in range(1, min(count, 2) + 1):
                owners[name, least] |= 1 << index
    rows = []
    for (x, y, follows), rules in found.items():
        if len(rules) >= FEWEST_HOUSES:
            eligible = (owners[x, 1] & owners[y, 2 if x == y else 1]).bit_count()
            kind, when = ("Follow-on", "") if follows else ("Same hour", _usual_hours(rules))
            confidence = median(each.confidence for each in rules)
            rows.append((x, y, kind, len(rules), eligible, len(rules) / eligible, confidence, when))
    table = pd.DataFrame(rows, columns=list(COLUMNS))
    return table.sort_values(["houses", "share", "confidence"], ascending=False, ignore_index=True)


def _usual_hours(rules: Sequence[TypedRule]) -> str:
    """Word the hours at which a rule holds in over half as many houses as at its commonest."""
    houses = (np.array([each.hours for each in rules])[:, None] >> np.arange(24) & 1).sum(axis=0)
    return slots_text("hour", tuple(np.flatnonzero(2 * houses > houses.max()).tolist()))
