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
    """A row for each, in the most houses first. `of_houses` have both of its types."""
    found: dict[tuple[str, str, bool], list[TypedRule]] = defaultdict(list)
    owners: dict[tuple[str, int], int] = defaultdict(int)  # a bit for each house with so many
    for place, house in enumerate(houses):
        for rule in house.rules:
            found[rule.antecedent, rule.consequent, not rule.hours].append(rule)
        for name, count in Counter(house.types).items():
            for least in range(1, min(count, 2) + 1):
                owners[name, least] |= 1 << place
    rows = []
    for (x, y, follows), rules in found.items():
        if len(rules) >= FEWEST_HOUSES:
            able = (owners[x, 1] & owners[y, 2 if x == y else 1]).bit_count()
            kind, when = ("Follow-on", "") if follows else ("Same hour", _usual_hours(rules))
            confidence = median(each.confidence for each in rules)
            rows.append((x, y, kind, len(rules), able, len(rules) / able, confidence, when))
    table = pd.DataFrame(rows, columns=list(COLUMNS))
    return table.sort_values(["houses", "share", "confidence"], ascending=False, ignore_index=True)


def _usual_hours(rules: Sequence[TypedRule]) -> str:
    """Those in which it holds in more than half as many houses as in its commonest."""
    houses = (np.array([each.hours for each in rules])[:, None] >> np.arange(24) & 1).sum(axis=0)
    return slots_text("hour", tuple(np.flatnonzero(2 * houses > houses.max()).tolist()))
