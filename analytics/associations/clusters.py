"""Hierarchical clusters of appliances (the associations paper, §3.3), and cuts of the tree."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from ..model.arrays import Counts, Floats, ratio
from ..model.clock import HOURS
from ..model.days import DaySelection
from ..model.house import House
from . import distances
from .bits import day_bits
from .counts import mine
from .kernels import pair_counts
from .pairs.counts import PairCounts, mine_pairs
from .pairs.table import LINKED, Pairs
from .presets import Linkage, Measure
from .utility import utilities

# The suggested cut of "linked": a mean link size of 0.08. See benchmarks/clusters.py.
LINKED_CUT = 0.92
_ABOVE_TOP = 1.1  # a cut into one cluster is drawn between the top merge and this multiple of it
HEIGHT_DIGITS = 12  # heights are rounded, so that a cut at 0.3 joins a merge at 0.1 + 0.2


@dataclass(frozen=True)
class Merge:
    """Two clusters joined into one, at the distance `height`."""

    height: float
    members: tuple[str, ...]  # keys, in leaf order
    # The four corners of its bracket. The leaves stand at height 0, in places 0, 1, 2...
    heights: tuple[float, float, float, float]
    places: tuple[float, float, float, float]


@dataclass(frozen=True)
class Cluster:
    """Appliances that a cut leaves together."""

    members: tuple[str, ...]  # keys, in leaf order
    profile: tuple[float, ...]  # the members' mean for each hour; NaN where none was observed


@dataclass(frozen=True)
class Cut:
    """The clusters that a dendrogram has at one height."""

    height: float
    clusters: tuple[Cluster, ...]  # in leaf order
    branches: tuple[int | None, ...]  # each merge's index in clusters, or None above the cut
    silhouette: float | None  # None for one cluster, or for nothing but single appliances
    parts_a_tie: bool = False  # It makes only some of the merges at its height, as no height can.

    @property
    def numbers(self) -> tuple[int, ...]:
        """Each cluster's number, from 1: groups come first, and then single appliances."""
        order = np.argsort([len(each.members) == 1 for each in self.clusters], kind="stable")
        return tuple((np.argsort(order) + 1).tolist())


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """The tree of merges, from single appliances up to one cluster."""

    measure: Measure
    leaves: tuple[str, ...]  # keys, in drawing order
    merges: tuple[Merge, ...]  # lowest first
    profiles: Floats  # leaves × 24: ftu, or for the other measures the share of observed days on
    distances: Floats  # leaves × leaves

    @property
    def height(self) -> float:
        """The height of the last merge, or 0 with none."""
        return self.merges[-1].height if self.merges else 0.0

    def cut(self, height: float) -> Cut:
        """Return the clusters made by the merges at or below a height."""
        return self._cut(self._joined(height), height)

    def cut_into(self, clusters: int) -> Cut:
        """Return so many clusters, or as near as there are appliances for, even if merges tie."""
        joined = min(max(len(self.leaves) - clusters, 0), len(self.merges))
        # The line goes midway between two merges, and a little above the last.
        levels = [0.0, *(merge.height for merge in self.merges), self.height * _ABOVE_TOP]
        return self._cut(joined, (levels[joined] + levels[joined + 1]) / 2)

    def suggested_cut(self) -> Cut:
        """Return the cut with the best mean silhouette, among those that a height can make.

        Cuts that leave two groups or more are preferred. Otherwise one odd fridge would always be
        cut off from the rest, which says nothing about them. Links have the same scale in every
        house, so they are cut at a fixed height, which may well leave no group at all.
        """
        if self.measure == "linked":
            return self.cut(LINKED_CUT)
        gaps = self._gaps()

        def score(starts: Counts) -> tuple[bool, float]:
            groups = np.count_nonzero(np.diff(starts, append=len(self.leaves)) > 1)
            return bool(groups > 1), _silhouette(self.distances, starts)

        scores = {
            joined: score(_starts(gaps, joined))
            for joined in range(len(self.merges) - 1, 0, -1)
            if self.merges[joined - 1].height < self.merges[joined].height
        }
        if not scores:  # Two appliances, or all equally far apart: there is no grouping to find.
            return self.cut(self.height / 2)
        return self.cut_into(len(self.leaves) - max(scores, key=scores.__getitem__))

    def rounded(self, height: float) -> float:
        """Return a height to three figures, or to as many more as give the same clusters."""
        shorter = (float(f"{height:.{figures}g}") for figures in range(3, 17))
        return next((at for at in shorter if self._joined(at) == self._joined(height)), height)

    def _joined(self, height: float) -> int:
        return sum(merge.height <= height for merge in self.merges)

    def _gaps(self) -> Counts:
        """For each two neighbouring leaves, the number of the merge that joins them."""
        gaps = np.zeros(len(self.merges), np.int64)
        for number, merge in reversed(list(enumerate(self.merges))):
            first = self.leaves.index(merge.members[0])
            gaps[first : first + len(merge.members) - 1] = number
        return gaps

    def _cut(self, joined: int, height: float) -> Cut:
        if not self.leaves:
            return Cut(height, (), (), None)
        starts = _starts(self._gaps(), joined)
        known = ~np.isnan(self.profiles)
        sums = np.add.reduceat(np.nan_to_num(self.profiles), starts)
        means = ratio(sums, np.add.reduceat(known, starts))
        clusters = tuple(
            Cluster(self.leaves[start:stop], tuple(mean.tolist()))
            for start, stop, mean in zip(starts, [*starts[1:], None], means, strict=True)
        )
        place = {key: at for at, each in enumerate(clusters) for key in each.members}
        branches = tuple(
            place[merge.members[0]] if number < joined else None
            for number, merge in enumerate(self.merges)
        )
        scored = 1 < len(clusters) < len(self.leaves)
        score = _silhouette(self.distances, starts) if scored else None
        return Cut(height, clusters, branches, score, joined != self._joined(height))


def cluster(
    house: House,
    days: DaySelection,
    measure: Measure,
    linkage: Linkage = "average",
    pairs: PairCounts | None = None,
) -> Dendrogram:
    """Cluster a house's appliances over the selected days, and return the dendrogram.

    `measure` is the distance between appliances: "linked" is from the size of their link, "ftu" is
    the paper's, "rhythm" compares the shapes of their days, and "together" the very hours in which
    they were on. `linkage` is the distance between clusters, as in scipy. `pairs` are those of the
    same days, and save "linked" from testing them again.
    """
    found = utilities(house, days)
    profiles = (found.ftu if measure == "ftu" else found.share_on).T
    if len(found.keys) < 2:
        return Dendrogram(measure, found.keys, (), profiles, np.zeros((len(found.keys),) * 2))
    if measure == "linked":
        pairs = pairs or mine_pairs(house, days, mine(house, days))
        x, y = np.indices(pairs.q_value.shape).reshape(2, -1)
        size = Pairs.of(pairs, x, y).size.reshape(pairs.q_value.shape)
        matrix = distances.unlinked(size, pairs.q_value <= LINKED.max_q)
    elif measure == "together":
        together, x_on, _ = pair_counts(day_bits(house).select(slice(HOURS), days.mask(house)))
        matrix = distances.jaccard(together.astype(float), (x_on - together).astype(float))
    else:
        matrix = (distances.euclidean if measure == "ftu" else distances.correlation)(profiles)
    np.fill_diagonal(matrix, 0)

    condensed = matrix[np.triu_indices(len(matrix), 1)]
    tree = hierarchy.linkage(condensed, linkage, optimal_ordering=True)
    if measure == "linked":
        _put_groups_first(tree)
    order = hierarchy.leaves_list(tree)
    leaves = tuple(found.keys[row] for row in order)
    merges = _merges(tree, found.keys, leaves)
    return Dendrogram(measure, leaves, merges, profiles[order], matrix[order][:, order])


def merge_table(dendrogram: Dendrogram, names: Mapping[str, str]) -> pd.DataFrame:
    """Return a row for each merge, lowest first, with a JSON list of its members' `names`."""
    rows = [
        (each.height, json.dumps(sorted(names[key] for key in each.members), ensure_ascii=False))
        for each in dendrogram.merges
    ]
    return pd.DataFrame(rows, columns=["height", "members"])


def _put_groups_first(tree: Floats) -> None:
    """Unlinked branches have no order of their own, so lead with the one that has a closer pair."""
    closest = [np.inf] * (len(tree) + 1)  # the lowest merge in each branch
    for merge in tree:
        left, right = (closest[int(each)] for each in merge[:2])
        if round(merge[2], HEIGHT_DIGITS) == 1 and right < left:
            merge[:2] = merge[1], merge[0]
        closest.append(min(left, right, merge[2]))


def _merges(tree: Floats, keys: tuple[str, ...], leaves: tuple[str, ...]) -> tuple[Merge, ...]:
    nodes: list[tuple[tuple[str, ...], float, float]]  # members, height and place
    nodes, merges = [((key,), 0.0, float(leaves.index(key))) for key in keys], []
    for left, right, distance, _ in tree.tolist():
        (first, first_height, start), (last, last_height, end) = nodes[int(left)], nodes[int(right)]
        height = round(distance, HEIGHT_DIGITS)
        corners = (first_height, height, height, last_height)
        merges.append(Merge(height, first + last, corners, (start, start, end, end)))
        nodes.append((first + last, height, (start + end) / 2))
    return tuple(merges)


def _starts(gaps: Counts, joined: int) -> Counts:
    """Each cluster's first leaf, after so many merges. A cluster's leaves are always neighbours."""
    return np.flatnonzero(np.append(True, gaps >= joined))


def _silhouette(matrix: Floats, starts: Counts) -> float:
    """The mean over the appliances, of which one that is alone scores 0 (Rousseeuw's rule)."""
    sizes = np.diff(starts, append=len(matrix))
    own = np.arange(len(matrix)), np.repeat(np.arange(len(starts)), sizes)
    totals = np.add.reduceat(matrix, starts, axis=1)
    within = ratio(totals[own], sizes[own[1]] - 1)
    totals[own] = np.inf
    nearest = (totals / sizes).min(axis=1)
    return float(np.nan_to_num(ratio(nearest - within, np.maximum(nearest, within))).mean())
