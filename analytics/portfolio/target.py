"""A small set of houses that reaches a kW target on 9 days in 10, over the days that they share.

Tables are houses × days, NaN where a house has no figure. So a sum of rows is known on just the
days that they share.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..flexibility.frames import DEPENDABLE, dependable
from ..model.arrays import Floats, ratio
from ..model.days import Days
from .summary import HouseSummary

Rows = NDArray[np.int64]

FEWEST_DAYS = 28  # by default: with fewer, one day in ten is a day or two
EXACT = 12  # every set of up to this many houses is tried
ERAS = 3
_THRIFT = (1, 40)  # powers of the share of days kept, by which a house's gain is weighed
_ROUNDING = 1e-9  # kW


@dataclass(frozen=True, eq=False)
class Selection:
    houses: tuple[int, ...]  # places among those offered
    days: Days  # those that they share
    kw: Floats  # chosen houses × those days
    target_kw: float
    is_proven: bool  # that no smaller set reaches the target, or that none comes closer
    apart: tuple[int, ...]  # others with load to shift, which share too few days with these

    @property
    def total_kw(self) -> Floats:
        return self.kw.sum(axis=0)

    @property
    def dependable_kw(self) -> float:
        return dependable(self.total_kw) if self.houses else 0

    @property
    def is_reached(self) -> bool:
        return self.dependable_kw >= self.target_kw - _ROUNDING

    def reaches(self, kw: float) -> NDArray[np.bool_]:
        return self.total_kw >= kw - _ROUNDING


def select(
    houses: Sequence[HouseSummary], target_kw: float = np.inf, fewest_days: int = FEWEST_DAYS
) -> Selection:
    """The fewest houses that reach the target or, if none do, the set that comes closest."""
    shifting = np.flatnonzero([each.mean_kw > 0 for each in houses])
    days, table = _by_day([houses[at] for at in shifting.tolist()])
    known = ~np.isnan(table)
    usable = np.flatnonzero(known.sum(axis=1) >= fewest_days)
    rows = usable[_Search(table[usable], target_kw - _ROUNDING, fewest_days).best()]
    shared = known[rows].all(axis=0)
    apart = shifting[known[:, shared].sum(axis=1) < fewest_days]
    shared &= len(rows) > 0
    is_proven = len(usable) <= EXACT
    chosen, kw = tuple(shifting[rows].tolist()), table[rows][:, shared]
    return Selection(chosen, days[shared], kw, target_kw, is_proven, tuple(apart.tolist()))


def _by_day(houses: Sequence[HouseSummary]) -> tuple[Days, Floats]:
    """Only days within some house's record have a column, as records may lie years apart."""
    spans = {(each.first_day, each.first_day + len(each.reduction_kw)) for each in houses}
    days = np.unique(np.concatenate([np.arange(*span) for span in [(0, 0), *spans]]))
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
        everyone = np.arange(len(self.table))
        if len(everyone) <= EXACT:
            return self._exact(everyone) if len(everyone) else everyone
        alone = self._levels(self.table).argmax(axis=0, keepdims=True)
        grown = [self._grown(era, thrift) for era in self._eras() for thrift in _THRIFT]
        rows = self._pruned(max([alone, *grown], key=self._merit))
        if not 1 < len(rows) <= EXACT:
            return rows
        others = np.setdiff1d(everyone, rows)
        gains = self._gains(self.table[rows].sum(axis=0), self.table[others], 1, np.inf)
        return self._exact(np.append(rows, others[np.argsort(-gains)[: EXACT - len(rows)]]))

    def _levels(self, totals: Floats) -> Floats:
        """Each row's dependable kW over its known days, or −∞ where they are too few."""
        count = (~np.isnan(totals)).sum(axis=1)
        place = ((count - 1).clip(0) * DEPENDABLE).astype(np.int64)
        level = np.sort(totals, axis=1)[np.arange(len(totals)), place]
        return np.where(count >= self.fewest_days, level, -np.inf)

    def _merit(self, rows: Rows) -> tuple[float, int, float]:
        level = float(self._levels(self.table[rows].sum(axis=0, keepdims=True))[0])
        return min(level, self.target), -len(rows), level

    def _exact(self, rows: Rows) -> Rows:
        """Set number n holds the rows whose bits n has. Of equal sets, the larger mean wins."""
        own = self.table[rows]
        own = own[:, ~np.isnan(own).all(axis=0)]
        totals = np.zeros((2 ** len(rows), own.shape[1]))
        for bit, row in enumerate(own):
            np.add(totals[: 2**bit], row, out=totals[2**bit : 2 ** (bit + 1)])
        members = np.arange(1, len(totals))[:, None] >> np.arange(len(rows)) & 1
        levels, means = self._levels(totals[1:]), members @ np.nanmean(own, axis=1)
        sizes = members.sum(axis=1)
        # Where nothing is dependable, every set ties at 0, and the largest says most.
        sizes = np.where(levels > 0, -sizes, sizes)
        return rows[
            members[np.lexsort((means, levels, sizes, levels.clip(max=self.target)))[-1]] > 0
        ]

    def _eras(self) -> Iterator[Rows]:
        """Houses metered at the same time, those with the most load to shift first."""
        known = ~np.isnan(self.table)
        weights = np.nanmean(self.table, axis=1)
        first, last = known.argmax(axis=1), known.shape[1] - known[:, ::-1].argmax(axis=1)
        for _ in range(ERAS):
            if weights.any():
                day = (weights @ known).argmax()
                yield (rows := np.flatnonzero((first <= day) & (day < last)))
                weights[rows] = 0

    def _gains(self, total: Floats, rows: Floats, thrift: int, cap: float) -> Floats:
        """How much of the days' shortfall each row would fill. −∞ if it shares too few."""
        filled = np.minimum(rows, (cap - total).clip(0))
        count = (~np.isnan(filled)).sum(axis=1)
        kept = count / (~np.isnan(total)).sum()
        gains = ratio(np.fmax(filled, 0).sum(axis=1), count, empty=0) * kept**thrift
        return np.where(count >= self.fewest_days, gains, -np.inf)

    def _grown(self, left: Rows, thrift: int) -> Rows:
        """Greedily: many houses a step while the target is far, and one when it is near."""
        rows, total, chosen = self.table[left], np.zeros(self.table.shape[1]), list[int]()
        while len(left) and (short := self.target - dependable(total)) > 0:
            gains = self._gains(total, rows, thrift, self.target)
            order = np.argsort(-gains, kind="stable")[: int((gains > 0).sum())]
            if not len(order):
                break
            most = np.nanmean(rows[order[0]])
            step = int(np.clip(short / (2 * most), 1, len(chosen) // 2 + 1) if most > 0 else 1)
            for at in order[:step]:
                if (~np.isnan(more := total + rows[at])).sum() >= self.fewest_days:
                    total = more
                    chosen.append(left[at])
            shared, rest = ~np.isnan(total), order[step:]
            left, rows, total = left[rest], rows[rest].compress(shared, axis=1), total[shared]
        return np.array(chosen, np.int64)

    def _pruned(self, rows: Rows) -> Rows:
        """Without the houses that it can spare. Dropping one may bring back days."""
        while len(rows) > 1:
            own = self.table[rows]
            unknown, filled = np.isnan(own), np.nan_to_num(own)
            without = np.where(unknown.sum(axis=0) > unknown, np.nan, filled.sum(axis=0) - filled)
            if (levels := self._levels(without)).max() < self.target:
                break
            rows = np.delete(rows, levels.argmax())
        return rows
