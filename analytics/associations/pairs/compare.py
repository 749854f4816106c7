"""The linked pairs of two periods side by side.

Changes are tested by days, as the hours of one day are not independent: one long evening is one
piece of evidence, not five.

How closely a pair goes together is its *agreement*, Cohen's kappa: the hours together beyond
chance, over the mean of each one's hours beyond it. That is 0 for chance and 1 for never apart,
however much the two are used. Unlike a link's size, it is a ratio of sums over days.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from ...model.arrays import Counts, Floats, ratio
from ...model.clock import HOURS
from ...model.days import DaySelection, load_rows
from ...model.house import House
from ..compare import Change, classify
from ..rules import texts
from ..significance import share_change_p_value
from .counts import LEAST_VARIANCE, PairCounts
from .shuffling import StratifiedDays
from .table import PairLimits, Pairs

SIDES = "before", "after"


def compare_pairs(
    house: House, days: Sequence[DaySelection], counts: Sequence[PairCounts], limits: PairLimits
) -> pd.DataFrame:
    """Return a row for each pair that passes the limits in either period, with its `change`.

    `days` and `counts` are those before and those after. The verdicts are a rule's, with agreement
    for confidence, in the chosen hours. Weak links come last. Otherwise rows are in the order of
    Change, and then strongest first.
    """
    keys = counts[0].hourly.keys
    passes = np.zeros((2, len(keys), len(keys)), np.bool_)
    for side, each in zip(passes, counts, strict=True):
        found = Pairs.passing(each, limits)
        side[found.x, found.y] = side[found.y, found.x] = True
    hours_on = sum(each.hourly.iu.sum(axis=0) for each in counts)
    rank = np.argsort(np.argsort(hours_on, kind="stable"))
    x, y = np.nonzero(passes.any(axis=0) & (rank[:, None] < rank))  # x is on less often
    was, now = passes[:, x, y]

    old, new = (_Daily.of(house, each, x, y, limits.hours) for each in days)
    shares = old.days[0], old.days[3], new.days[0], new.days[3]
    p_values = np.array([_agreement_p_value(old, new), share_change_p_value(*shares)])
    rises = [new.agreement - old.agreement, shares[2] * shares[1] - shares[0] * shares[3]]
    change, q_value = classify(was, now, old.days, new.days, p_values, np.nan_to_num(rises))

    pairs = [Pairs(each, x, y, limits.hours) for each in counts]
    is_weak = (pairs[0].is_weak | ~was) & (pairs[1].is_weak | ~now)
    columns = {
        "first": texts(keys, x),
        "second": texts(keys, y),
        "change": texts([each.value for each in Change], change),
        "q_value": q_value,
        "weak": is_weak,
    }
    for name, daily, totals in zip(SIDES, (old, new), pairs, strict=True):
        columns |= {
            f"days_together_{name}": daily.days[0],
            f"days_observed_{name}": daily.days[3],
            f"hours_together_{name}": totals.together,
            f"hours_either_{name}": sum(totals.hours_on) - totals.together,
            f"hours_expected_{name}": totals.expected,
            f"agreement_{name}": daily.agreement,
            f"kw_together_{name}": totals.kw,
        }
    order = np.lexsort((-np.fmax(pairs[0].strength, pairs[1].strength), change, is_weak))
    return pd.DataFrame(columns).take(order).reset_index(drop=True)


@dataclass(frozen=True, eq=False)
class _Daily:
    """Some pairs in one period, day by day."""

    days: Counts  # 4 × pairs: with both on in one hour, with x on, with y on, and observed
    excess: Floats  # pairs × days: the hours together beyond chance
    room: Floats  # the same for the mean of x's hours and y's

    @classmethod
    def of(
        cls, house: House, days: DaySelection, x: Counts, y: Counts, hours: tuple[int, ...]
    ) -> _Daily:
        strata, chosen = StratifiedDays.of(house, days.mask(house)), list(hours or range(HOURS))
        seen = strata.observed[x] & strata.observed[y] & np.uint32(sum(1 << h for h in chosen))
        x_on, y_on = strata.on[x] & seen, strata.on[y] & seen
        counts = np.count_nonzero([x_on & y_on, x_on, y_on, seen], axis=2)
        on, observed = (
            table[load_rows(house)][:, strata.rows][..., chosen].astype(np.float32)
            for table in (house.usage.on, house.usage.observed)
        )
        expected = np.zeros(seen.shape)
        for first, end in zip(strata.edges[:-1], strata.edges[1:], strict=True):
            part, known = on[:, first:end], observed[:, first:end]
            usual = known * (part.sum(axis=1) / known.sum(axis=1).clip(1))[:, None]
            by_day = part.transpose(1, 0, 2) @ usual.transpose(1, 2, 0)
            expected[:, first:end] = by_day[:, x, y].T
        together, each = np.bitwise_count(x_on & y_on), np.bitwise_count([x_on, y_on]).mean(axis=0)
        return cls(counts, together - expected, each - expected)

    @property
    def agreement(self) -> Floats:
        """NaN where neither was ever on."""
        return ratio(self.excess.sum(axis=1), self.room.sum(axis=1))


def _agreement_p_value(old: _Daily, new: _Daily) -> Floats:
    """Two-sided. Each period's is a ratio of sums over days, whose variance is taken about the
    agreement of both together, so that a few days that all agree do not pass for certainty.
    """
    rooms = [each.room.sum(axis=1) for each in (old, new)]
    pooled = ratio(old.excess.sum(axis=1) + new.excess.sum(axis=1), rooms[0] + rooms[1])
    before, after = (
        ratio(((each.excess - pooled[:, None] * each.room) ** 2).sum(axis=1), room**2)
        for each, room in zip((old, new), rooms, strict=True)
    )
    z = ratio(np.abs(new.agreement - old.agreement), np.sqrt(before + after + LEAST_VARIANCE))
    return np.nan_to_num(2 * ndtr(-z), nan=1)
