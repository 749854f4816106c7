"""A small set of houses that reaches a kW target on 9 days in 10, over the days that they share.

Tables are houses × days, NaN where a house has no figure. So a sum of rows is known on just the
days that they share.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ..flexibility.dependable import dependable, dependable_rank
from ..model.arrays import Floats, Mask, ratio
from ..model.days import Days
from .summary import HouseSummary

Rows = NDArray[np.int64]

FEWEST_DAYS = 28  # by default: with fewer, one day in ten is a day or two
MOST_EXHAUSTIVE = 12  # every set of up to this many houses is tried
PERIODS = 3  # the greedy search starts afresh from this many periods of metering
# A house's gain is weighed by the share of days that it keeps, to each of these powers in turn:
# once to favour kW, and once to favour shared days.
_DAY_PENALTIES = (1, 40)
_ROUNDING = 1e-9  # kW


@dataclass(frozen=True, eq=False)
class HouseSelection:
    """The houses chosen for a target, and what they deliver together."""

    houses: tuple[int, ...]  # indices among those offered
    days: Days  # those that they share, in days since 1970
    kw: Floats  # the reductions, as chosen houses × those days
    target_kw: float
    is_proven: bool  # that no smaller set reaches the target, or that none comes closer
    apart: tuple[int, ...]  # others with load to shift, which share too few days with these

    @property
    def total_kw(self) -> Floats:
        """Their summed reduction on each shared day."""
        return self.kw.sum(axis=0)

    @property
    def dependable_kw(self) -> float:
        """The summed reduction that 9 days in 10 reach."""
        return dependable(self.total_kw) if self.houses else 0

    @property
    def is_reached(self) -> bool:
        """Whether that meets the target."""
        return self.dependable_kw >= self.target_kw - _ROUNDING

    def reaches(self, kw: float) -> Mask:
        """Return whether the summed reduction reaches `kw`, for each shared day."""
        return self.total_kw >= kw - _ROUNDING


def select(
    houses: Sequence[HouseSummary], target_kw: float = np.inf, fewest_days: int = FEWEST_DAYS
) -> HouseSelection:
    """Return the fewest houses that reach `target_kw`, or else the set that comes closest.

    A set must share `fewest_days` replayed days. With no target, it is the set with the most
    dependable kW. Above MOST_EXHAUSTIVE houses the search is greedy, and may miss a better set.
    """
    shifting = np.flatnonzero([each.mean_kw > 0 for each in houses])
    days, table = _by_day([houses[at] for at in shifting.tolist()])
    known = ~np.isnan(table)
    usable = np.flatnonzero(known.sum(axis=1) >= fewest_days)
    rows = usable[_Search(table[usable], target_kw - _ROUNDING, fewest_days).best()]
    shared = known[rows].all(axis=0)
    apart = shifting[known[:, shared].sum(axis=1) < fewest_days]
    shared &= len(rows) > 0
    is_proven = len(usable) <= MOST_EXHAUSTIVE
    chosen, kw = tuple(shifting[rows].tolist()), table[rows][:, shared]
    return HouseSelection(chosen, days[shared], kw, target_kw, is_proven, tuple(apart.tolist()))


def _by_day(houses: Sequence[HouseSummary]) -> tuple[Days, Floats]:
    """Return the days in any house's record, and the reductions as houses × those days."""
    periods = {(each.first_day, each.first_day + len(each.reduction_kw)) for each in houses}
    days = np.unique(np.concatenate([np.arange(*each) for each in [(0, 0), *periods]]))
    table = np.full((len(houses), len(days)), np.nan)
    starts = days.searchsorted([each.first_day for each in houses])
    for row, start, house in zip(table, starts, houses, strict=True):
        row[start : start + len(house.reduction_kw)] = house.reduction_kw
    return days, table


@dataclass(frozen=True, eq=False)
class _Search:
    table: Floats
    target: float
    fewest_days: int

    def best(self) -> Rows:
        """Return the best set of rows: greedy sets are pruned, and then refined exhaustively."""
        everyone = np.arange(len(self.table))
        if len(everyone) <= MOST_EXHAUSTIVE:
            return self._exhaustive(everyone) if len(everyone) else everyone
        alone = self._dependable_kw(self.table).argmax(axis=0, keepdims=True)
        grown = [self._greedy(*each) for each in product(self._contemporaries(), _DAY_PENALTIES)]
        rows = self._pruned(max([alone, *grown], key=self._merit))
        if not 1 < len(rows) <= MOST_EXHAUSTIVE:
            return rows
        others = np.setdiff1d(everyone, rows)
        gains = self._gains(self.table[rows].sum(axis=0), self.table[others], 1, np.inf)
        promising = others[np.argsort(-gains)[: MOST_EXHAUSTIVE - len(rows)]]
        return self._exhaustive(np.append(rows, promising))

    def _dependable_kw(self, totals: Floats) -> Floats:
        """Each row's dependable kW over its known days, or −∞ where they are too few."""
        count = (~np.isnan(totals)).sum(axis=1)
        level = np.sort(totals, axis=1)[np.arange(len(totals)), dependable_rank(count)]
        return np.where(count >= self.fewest_days, level, -np.inf)

    def _merit(self, rows: Rows) -> tuple[float, int, float]:
        """Rank a set by how near it comes to the target, then by fewer houses, then by kW."""
        level = float(self._dependable_kw(self.table[rows].sum(axis=0, keepdims=True))[0])
        return min(level, self.target), -len(rows), level

    def _exhaustive(self, rows: Rows) -> Rows:
        """Try every subset, numbered by its rows' bits. Of equal sets, the larger mean wins."""
        own = self.table[rows]
        own = own[:, ~np.isnan(own).all(axis=0)]
        totals = np.zeros((2 ** len(rows), own.shape[1]))
        for bit, row in enumerate(own):
            np.add(totals[: 2**bit], row, out=totals[2**bit : 2 ** (bit + 1)])
        members = np.arange(1, len(totals))[:, None] >> np.arange(len(rows)) & 1
        levels, means = self._dependable_kw(totals[1:]), members @ np.nanmean(own, axis=1)
        sizes = members.sum(axis=1)
        # Where nothing is dependable, every set ties at 0, and the largest says most.
        sizes = np.where(levels > 0, -sizes, sizes)
        best = np.lexsort((means, levels, sizes, levels.clip(max=self.target)))[-1]
        return rows[members[best] > 0]

    def _contemporaries(self) -> Iterator[Rows]:
        """Yield sets of houses metered at the same time, those with the most to shift first."""
        known = ~np.isnan(self.table)
        weights = np.nanmean(self.table, axis=1)
        first, last = known.argmax(axis=1), known.shape[1] - known[:, ::-1].argmax(axis=1)
        for _ in range(PERIODS):
            if weights.any():
                day = (weights @ known).argmax()
                yield (rows := np.flatnonzero((first <= day) & (day < last)))
                weights[rows] = 0

    def _gains(self, total: Floats, rows: Floats, penalty: int, cap: float) -> Floats:
        """How much of the days' shortfall each row would fill. −∞ if it shares too few."""
        filled = np.minimum(rows, (cap - total).clip(0))
        count = (~np.isnan(filled)).sum(axis=1)
        kept = count / (~np.isnan(total)).sum()
        gains = ratio(np.fmax(filled, 0).sum(axis=1), count, empty=0) * kept**penalty
        return np.where(count >= self.fewest_days, gains, -np.inf)

    def _greedy(self, candidates: Rows, penalty: int) -> Rows:
        """Add houses by their gain: many at a time while the target is far, and then singly."""
        rows, total, chosen = self.table[candidates], np.zeros(self.table.shape[1]), list[int]()
        while len(candidates) and (shortfall := self.target - dependable(total)) > 0:
            gains = self._gains(total, rows, penalty, self.target)
            order = np.argsort(-gains, kind="stable")[: int((gains > 0).sum())]
            if not len(order):
                break
            most = np.nanmean(rows[order[0]])
            step = int(np.clip(shortfall / (2 * most), 1, len(chosen) // 2 + 1) if most > 0 else 1)
            for at in order[:step]:
                if (~np.isnan(more := total + rows[at])).sum() >= self.fewest_days:
                    total = more
                    chosen.append(candidates[at])
            shared, rest = ~np.isnan(total), order[step:]
            candidates, total = candidates[rest], total[shared]
            rows = rows[rest].compress(shared, axis=1)
        return np.array(chosen, np.int64)

    def _pruned(self, rows: Rows) -> Rows:
        """Drop the houses that the target does not need. Dropping one may bring back days."""
        while len(rows) > 1:
            own = self.table[rows]
            unknown, filled = np.isnan(own), np.nan_to_num(own)
            without = np.where(unknown.sum(axis=0) > unknown, np.nan, filled.sum(axis=0) - filled)
            if (levels := self._dependable_kw(without)).max() < self.target:
                break
            rows = np.delete(rows, levels.argmax())
        return rows
