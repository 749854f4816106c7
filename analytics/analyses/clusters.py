"""The analyses `dendrogram` and `clusters`: which appliances behave alike."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from pydantic import Field, ValidationInfo, field_validator

from ..associations.cluster_use import ClusterUse, cluster_use
from ..associations.clusters import Cluster, Cut, Dendrogram, cluster, merge_table
from ..associations.factors import slots_text
from ..associations.pairs.counts import PairCounts
from ..associations.pairs.table import PairLimits, Pairs
from ..associations.presets import PRESETS, Linkage, Measure, Preset
from ..associations.stability import resample
from .analysis import LOADS, Need, analysis
from .days import DaysSettings
from .pairs import pair_counts
from .subject import Subject

_TWO_APPLIANCES = Need(
    lambda house: len(house.loads) > 1,
    "Nothing to compare",
    "Clusters need two appliances or more, and this house has only one.",
    LOADS,
)


class DendrogramSettings(DaysSettings):
    """How the distance between appliances, and between groups of them, is measured."""

    measure: Measure = Field(
        default=PRESETS["default"].measure,
        description="What is compared: the size of each pair's link, the associations paper's "
        "hourly utility, the daily rhythm, or the hours used together.",
    )
    linkage: Linkage = Field(
        default=PRESETS["default"].linkage,
        description="Two groups are as far apart as their pairs on average, their nearest pair "
        "(single), or their farthest (complete).",
    )

    @classmethod
    def set_by(cls, preset: Preset) -> dict[str, Any]:
        return super().set_by(preset) | {"measure": preset.measure, "linkage": preset.linkage}


class ClustersSettings(DendrogramSettings):
    """Where the dendrogram is cut. With neither setting, at the suggested cut."""

    cut: float | None = Field(
        default=None, ge=0, le=100, description="The height of the cut. Unset, the suggested one."
    )
    k: int | None = Field(
        default=None, ge=1, le=10_000, description="A number of clusters, instead of a height."
    )

    @field_validator("k")
    @classmethod
    def _not_with_cut(cls, k: int | None, info: ValidationInfo) -> int | None:
        if k is not None and info.data.get("cut") is not None:
            raise ValueError("give a height or a number of clusters, not both")
        return k


@dataclass(frozen=True)
class DescribedCluster:
    """A cluster, with its use and its stability."""

    number: int
    cluster: Cluster
    use: ClusterUse
    stability: float | None  # the share of resamples that have it, or None with too few days
    is_weak: bool  # a group of the "linked" measure in which no link is more than weak

    @property
    def is_group(self) -> bool:
        """Whether it has several members."""
        return len(self.cluster.members) > 1


@dataclass(frozen=True)
class Clustering:
    """A dendrogram, with the cut that was asked for and the one that is suggested."""

    tree: Dendrogram
    cut: Cut
    suggested: Cut
    described: tuple[DescribedCluster, ...]  # in the order of the cut's clusters

    @property
    def is_suggested(self) -> bool:
        """Whether the two cuts give the same clusters."""
        return self.cut.branches == self.suggested.branches


def _pairs(subject: Subject, settings: DendrogramSettings) -> PairCounts | None:
    is_needed = settings.measure == "linked" and len(subject.house.loads) > 1
    return pair_counts(subject, settings.selection) if is_needed else None


def _is_weak(pairs: PairCounts | None, members: tuple[str, ...]) -> bool:
    if pairs is None or len(members) < 2:
        return False
    return not len(Pairs.passing(pairs, PairLimits(among=members, weak=False)).x)


def tree_of(subject: Subject, settings: DendrogramSettings) -> Dendrogram:
    """Return the dendrogram that the settings ask for."""
    how = settings.selection, settings.measure, settings.linkage
    return subject.cached(
        ("dendrogram", *how), lambda: cluster(subject.house, *how, _pairs(subject, settings))
    )


def clustering(subject: Subject, settings: ClustersSettings) -> Clustering:
    """Return the dendrogram, the cut that the settings ask for, and the suggested cut."""
    house, tree = subject.house, tree_of(subject, settings)
    how = settings.selection, settings.measure, settings.linkage
    cut = suggested = subject.cached(("suggested cut", *how), tree.suggested_cut)
    if settings.cut is not None:
        cut, by_height = tree.cut(settings.cut), True
    elif settings.k:
        cut, by_height = tree.cut_into(settings.k), False
    else:  # Only links have a suggested height. The other measures have a suggested number.
        by_height = settings.measure == "linked"

    def describe() -> tuple[DescribedCluster, ...]:
        pairs = _pairs(subject, settings)
        resamples = subject.cached(("resampled trees", *how), lambda: resample(house, *how, pairs))
        shares = resamples.stability(cut, by_height) if resamples else [None] * len(cut.clusters)
        selected = settings.selection.mask(house)
        return tuple(
            DescribedCluster(
                number,
                each,
                cluster_use(house, selected, each.members),
                share,
                _is_weak(pairs, each.members),
            )
            for number, each, share in zip(cut.numbers, cut.clusters, shares, strict=True)
        )

    key = "described clusters", *how, settings.cut, settings.k
    return Clustering(tree, cut, suggested, subject.cached(key, describe))


@analysis(DendrogramSettings, [_TWO_APPLIANCES])
def dendrogram(subject: Subject, settings: DendrogramSettings) -> pd.DataFrame:
    """Merge the appliances into one tree, from the most alike upwards.

    Returns
    -------
    DataFrame
        A row for each merge, the lowest first. `height` is the distance at which two branches
        join, and `members` holds the names in both, as a JSON list.
    """
    return merge_table(tree_of(subject, settings), subject.names)


@analysis(ClustersSettings, [LOADS])
def clusters(subject: Subject, settings: ClustersSettings) -> pd.DataFrame:
    """Cut the dendrogram into clusters of appliances that behave alike.

    Returns
    -------
    DataFrame
        A row for each `appliance`, with the number of its `cluster`. Groups are numbered from 1,
        and the appliances that stand alone come after them. The rest is of the whole cluster:
        its `stability`, the share of resamples of the days that have it; its main `hours`; its
        mean `kw` in the hours when any member is on; and that energy as `kwh_a_day`.
    """
    rows = []
    for each in sorted(clustering(subject, settings).described, key=lambda each: each.number):
        hours = slots_text("hour", each.use.hours) if each.use.hours else ""
        about = each.number, each.stability, hours, each.use.kw, each.use.kwh_a_day
        rows += [(subject.names[key], *about) for key in each.cluster.members]
    table = pd.DataFrame(
        rows, columns=["appliance", "cluster", "stability", "hours", "kw", "kwh_a_day"]
    )
    return table.astype(dict.fromkeys(["stability", "kw", "kwh_a_day"], float))
