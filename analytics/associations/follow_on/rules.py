"""Follow-on rules: the counted pairs that pass some limits."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...model.arrays import ratio
from ...model.house import House
from ..counts import containment, is_background
from ..history import LoadStates
from ..measures import wilson_interval
from ..presets import SharedLimits
from ..rules import iso_dates, pairs_shown, texts
from .counts import FollowOnCounts
from .evidence import FollowOnPair

CLEAR_SIZE = 1 / 3  # of the way from chance to always


@dataclass(frozen=True)
class FollowOnLimits(SharedLimits):
    """What a follow-on rule must pass. The defaults show what is proven and strong."""

    min_share: float = 0.5  # ≥, on the larger of the two shares
    min_count: int = 5  # ≥, on the activations following and on those followed
    min_lift: float = 2.0  # ≥, on y's share over its chance
    max_q: float = 0.05  # ≤
    background: bool = field(default=False, kw_only=True)
    part_of: bool = field(default=False, kw_only=True)


EVERY_FOLLOW_ON = FollowOnLimits(0, 1, 0, 1, background=True, part_of=True)


def follow_on_table(counts: FollowOnCounts, limits: FollowOnLimits) -> pd.DataFrame:
    """Return a row for each rule that passes the limits, strongest first.

    Shares run from 0 to 1, `median_delay` is in minutes, and dates are ISO text.
    """
    table = _with_timelines(counts, passing_follow_on(counts, limits))
    if limits.statuses:
        table = table[table["status"].isin(limits.statuses)].reset_index(drop=True)
    return table


def passing_follow_on(counts: FollowOnCounts, limits: FollowOnLimits) -> pd.DataFrame:
    """Return `follow_on_table` without delays, dates and statuses, or the limit on statuses."""
    house = counts.scope.house
    shown = pairs_shown(counts.keys, is_background(house), containment(house), limits)
    x, y = np.nonzero(shown & (counts.following > 0))
    following, consequents = counts.following[x, y], counts.consequents[x, y]
    followed, antecedents = counts.followed[x, y], counts.antecedents[x, y]
    share, chance = ratio(following, consequents), counts.chance[x, y]
    beyond_chance = following - np.nan_to_num(chance) * consequents
    columns = {
        "antecedent": texts(counts.keys, x),
        "consequent": texts(counts.keys, y),
        "following": following,
        "consequent_activations": consequents,
        "consequent_share": share,
        "chance": chance,
        "lift": ratio(share, chance),
        "followed": followed,
        "antecedent_activations": antecedents,
        "antecedent_share": ratio(followed, antecedents),
        "p_value": counts.p_value[x, y],
        "q_value": counts.q_value[x, y],
        "strength": beyond_chance * wilson_interval(following, consequents)[0],
    }
    columns["confidence"] = np.fmax(share, columns["antecedent_share"])
    passes = (columns["confidence"] >= limits.min_share) & (columns["q_value"] <= limits.max_q)
    # What never happens by chance has no lift, and passes any limit on it.
    passes &= ~(columns["lift"] < limits.min_lift)
    passes &= np.minimum(following, followed.clip(1)) >= limits.min_count
    rows = np.flatnonzero(passes)[np.argsort(-columns["strength"][passes], kind="stable")]
    return pd.DataFrame({name: each[rows] for name, each in columns.items()}, copy=False)


def clear_rules(house: House, rules: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of a follow-on table that are large enough to act on.

    The larger share must surely (at 95%) lie a third of the way from its chance to 1. A fridge or a
    freezer follows only its thermostat, so its rules are left out.
    """
    of = {name: each.to_numpy() for name, each in rules.items()}
    is_of_y = of["consequent_share"] >= of["antecedent_share"]
    held = np.where(is_of_y, of["following"], of["followed"])
    cases = np.where(is_of_y, of["consequent_activations"], of["antecedent_activations"])
    chance = np.nan_to_num(ratio(of["confidence"], of["lift"]))
    is_clear = wilson_interval(held, cases)[0] - chance >= CLEAR_SIZE * (1 - chance)
    cold = [each.key for each in house.loads if each.end_use and each.end_use.never_stops]
    return rules[is_clear & ~np.isin([of["antecedent"], of["consequent"]], cold).any(axis=0)]


def leading_rules(rules: pd.DataFrame, most: int) -> pd.DataFrame:
    """Return up to `most` rows of a follow-on table, to show first.

    Rules in which y starts after x has ended come first, as same-hour rules can miss them. A pair
    is listed one way round, and an appliance at most twice, so that a few cannot fill the list.
    """
    rules = rules.iloc[np.argsort(rules["median_delay"].to_numpy() < 0, kind="stable")]
    named: list[str] = []
    pairs, indices = set(), list[int]()
    for index, pair in enumerate(zip(rules["antecedent"], rules["consequent"], strict=True)):
        if len(indices) < most and frozenset(pair) not in pairs and max(map(named.count, pair)) < 2:
            named += pair
            pairs.add(frozenset(pair))
            indices.append(index)
    return rules.iloc[indices]


def _with_timelines(counts: FollowOnCounts, table: pd.DataFrame) -> pd.DataFrame:
    """Add each rule's delay, dates and status. They are slow, so only passing rules get them."""
    scope = counts.scope
    states, statuses = LoadStates.of(scope.house, scope.days, scope.selected), []
    delays, ends = np.zeros(len(table)), np.zeros((2, len(table)), np.int64)
    for row, (x, y) in enumerate(zip(table["antecedent"], table["consequent"], strict=True)):
        pair, members = FollowOnPair(scope, x, y), [counts.keys.index(key) for key in (x, y)]
        delays[row], ends[:, row] = np.median(pair.delays), np.flatnonzero(pair.held)[[0, -1]]
        observed = np.flatnonzero(pair.observed)
        statuses.append(states.status(members, observed, pair.held[observed] > 0).value)
    first_day, last_day = map(iso_dates, ends + scope.house.usage.days.start)
    status = pd.array(statuses, dtype="str")
    return table.assign(median_delay=delays, first_day=first_day, last_day=last_day, status=status)
