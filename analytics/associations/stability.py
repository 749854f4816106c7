"""How often each cluster comes out again when the days are resampled (a block bootstrap).

Every distance is a function of sums over days. So the days are summed once, in blocks, and a
resample is only a weighted sum of the blocks.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.cluster import hierarchy

from ..model.arrays import Counts, Floats, Mask, ratio
from ..model.days import DaySelection, load_rows
from ..model.house import House
from . import distances, measures
from .clusters import HEIGHT_DIGITS, Cut
from .counts import one_blas_thread
from .pairs.counts import PairCounts
from .pairs.shuffling import StratifiedDays
from .pairs.table import LINKED, link_size
from .presets import Linkage, Measure

RESAMPLES = 100
MOST_BLOCKS = 60  # so a block is a day of a month's record, and about a week of a year's
FEWEST_DAYS = 7  # Resamples of fewer are too like each other to say anything.
SAME_CLUSTER = 0.75  # the least Jaccard similarity at which a cluster has come out again
_SEED = 0

Distances = Callable[[Floats], Floats]
"""From the times that each block was drawn, to a table of appliances × appliances."""


@dataclass(frozen=True, eq=False)
class Resamples:
    """The dendrogram of each resample of the days."""

    keys: tuple[str, ...]
    joins: Counts  # resamples × merges × 2: the branches that each joins, numbered as in scipy
    heights: Floats  # resamples × merges

    def stability(self, cut: Cut, by_height: bool) -> tuple[float, ...]:
        """Return the share of resamples that have each cluster, or nearly the same one.

        Each resample is cut at the same height, or else into the same number of clusters.
        """
        if by_height:
            labels = self._labels((self.heights <= cut.height).sum(axis=1))
        else:
            labels = self._labels(np.array(len(self.keys) - len(cut.clusters)))
        is_with = labels[:, :, None] == labels[:, None]
        sizes, shares = is_with.sum(axis=2), []
        for each in cut.clusters:
            rows = [self.keys.index(key) for key in each.members]
            shared = is_with[:, rows][:, :, rows].sum(axis=2)
            similarity = shared / (sizes[:, rows] + len(rows) - shared)
            shares.append(float((similarity.max(axis=1) >= SAME_CLUSTER).mean()))
        return tuple(shares)

    def _labels(self, joined: Counts) -> Counts:
        """Resamples × appliances: the branch that each is in, after so many merges."""
        labels = np.tile(np.arange(len(self.keys)), (len(self.joins), 1))
        for number, join in enumerate(self.joins.swapaxes(0, 1)):
            is_joined = (labels == join[:, :1]) | (labels == join[:, 1:])
            labels[is_joined & (number < joined)[..., None]] = len(self.keys) + number
        return labels


@one_blas_thread
def resample(
    house: House, days: DaySelection, measure: Measure, linkage: Linkage, pairs: PairCounts | None
) -> Resamples | None:
    """Cluster seeded resamples of the days, or return None with too few days or appliances.

    `pairs` are those of the same days. The measure "linked" needs them, and no other takes them.
    """
    keys, counted = tuple(each.key for each in house.loads), days.counted(house)
    if len(keys) < 2 or len(counted) < FEWEST_DAYS:
        return None
    blocks = np.array_split(counted, min(len(counted), MOST_BLOCKS))
    apart = block_distances(house, blocks, measure, pairs)
    rng, above = np.random.default_rng(_SEED), np.triu_indices(len(keys), 1)
    joins, heights = [], []
    for drawn in rng.multinomial(len(blocks), np.full(len(blocks), 1 / len(blocks)), RESAMPLES):
        # Ties are broken by order. In a fixed one, an arbitrary cluster would look stable.
        order = rng.permutation(len(keys))
        tree = hierarchy.linkage(apart(drawn.astype(float))[order][:, order][above], linkage)
        branches = np.append(order, len(keys) + np.arange(len(tree)))
        joins.append(branches[tree[:, :2].astype(int)])
        heights.append(tree[:, 2].round(HEIGHT_DIGITS))
    return Resamples(keys, np.array(joins), np.array(heights))


def block_distances(
    house: House, blocks: list[Counts], measure: Measure, pairs: PairCounts | None
) -> Distances:
    """Return a measure's distances as a function of the blocks' weights.

    Each block holds indices into the house's days. `pairs` are as for `resample`.
    """
    on, observed = (table[load_rows(house)] for table in (house.usage.on, house.usage.observed))
    if measure in ("ftu", "rhythm"):
        sums = np.array([[each[:, rows].sum(axis=1) for each in (on, observed)] for rows in blocks])
        return lambda drawn: _between_profiles(measure, *_weighted(drawn, sums))

    alone = _products(on, observed & ~on, blocks)  # the hours with x on and y off
    if pairs is None:
        together = _products(on, on, blocks)
        return lambda drawn: distances.jaccard(_weighted(drawn, together), _weighted(drawn, alone))

    centred = _centred(house, on, observed, np.concatenate(blocks))
    excesses = _products(centred, centred, blocks).astype(float)
    # The test centres on the hours that both meters observed. Where their gaps differ, that is
    # slightly another sum, and the difference is spread over the blocks.
    test = pairs.test
    missing = test.excess + test.excess.T - excesses.sum(axis=0)
    excesses += missing / len(blocks)
    is_linked = test.judge(LINKED.max_q)

    def linked(drawn: Floats) -> Floats:
        excess = _weighted(drawn, excesses)
        room = _weighted(drawn, alone) + excess
        return distances.unlinked(link_size(excess, room, room.T), is_linked(excess))

    return linked


def _weighted(drawn: Floats, sums: NDArray[Any]) -> Floats:
    return np.tensordot(drawn.astype(sums.dtype), sums, 1).astype(float)


def _between_profiles(measure: Measure, iu: Any, observed: Any) -> Floats:
    if measure == "ftu":
        return distances.euclidean(measures.ftu(iu, iu.max(axis=0)))
    return distances.correlation(ratio(iu, observed))


def _products(x: NDArray[Any], y: NDArray[Any], blocks: list[Counts]) -> NDArray[np.float32]:
    """Blocks × x × y: the sums of products over a block's hours, from appliances × days × 24."""

    def hours(table: NDArray[Any], rows: Counts) -> NDArray[np.float32]:
        return table[:, rows].reshape(len(table), -1).astype(np.float32)

    return np.array([hours(x, rows) @ hours(y, rows).T for rows in blocks])


def _centred(house: House, on: Mask, observed: Mask, counted: Counts) -> NDArray[np.float32]:
    """On or off, less its mean at that hour in the day's stratum. It is 0 where not observed."""
    strata = StratifiedDays.of(house, np.isin(np.arange(on.shape[1]), counted))
    centred = np.zeros(on.shape, np.float32)
    for rows in np.split(strata.rows, strata.edges[1:-1]):
        is_on, seen = on[:, rows], observed[:, rows]
        mean = is_on.sum(axis=1, keepdims=True) / seen.sum(axis=1, keepdims=True).clip(1)
        centred[:, rows] = (is_on - mean) * seen
    return centred
