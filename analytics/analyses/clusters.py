"""The analyses `dendrogram` and `clusters`: which appliances behave alike."""

from typing import Any

import pandas as pd
from pydantic import Field, ValidationInfo, field_validator

from ..associations.clusters import Clustering, Dendrogram, cluster, merge_table
from ..associations.presets import PRESETS, Linkage, Measure, Preset
from .analysis import LOADS, Need, analysis
from .days import DaysSettings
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
        default="ftu",
        description="What is compared: the associations paper's hourly utility, the daily "
        "rhythm, or the hours used together.",
    )
    linkage: Linkage = Field(
        default=PRESETS["default"].linkage,
        description="Two groups are as far apart as their pairs on average, their nearest pair "
        "(single), or their farthest (complete).",
    )

    @classmethod
    def set_by(cls, preset: Preset) -> dict[str, Any]:
        return super().set_by(preset) | {"linkage": preset.linkage}


class ClustersSettings(DendrogramSettings):
    """Where the dendrogram is cut. With neither setting, at the best mean silhouette."""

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


def _tree(subject: Subject, settings: DendrogramSettings) -> Dendrogram:
    how = settings.selection, settings.measure, settings.linkage
    return subject.cached(("dendrogram", *how), lambda: cluster(subject.house, *how))


def clustering(subject: Subject, settings: ClustersSettings) -> Clustering:
    """Return the dendrogram, the cut that the settings ask for, and the suggested cut."""
    tree = _tree(subject, settings)
    key = "suggested cut", settings.selection, settings.measure, settings.linkage
    suggested = subject.cached(key, tree.suggested_cut)
    if settings.cut is not None:
        return Clustering(tree, tree.cut(settings.cut), suggested)
    return Clustering(tree, tree.cut_into(settings.k) if settings.k else suggested, suggested)


@analysis(DendrogramSettings, [_TWO_APPLIANCES])
def dendrogram(subject: Subject, settings: DendrogramSettings) -> pd.DataFrame:
    """Merge the appliances into one tree, from the most alike upwards.

    Returns
    -------
    DataFrame
        A row for each merge, the lowest first. `height` is the distance at which two branches
        join, and `members` holds the names in both, as a JSON list.
    """
    return merge_table(_tree(subject, settings), subject.names)


@analysis(ClustersSettings, [LOADS])
def clusters(subject: Subject, settings: ClustersSettings) -> pd.DataFrame:
    """Cut the dendrogram into clusters of appliances that behave alike.

    Returns
    -------
    DataFrame
        A row for each `appliance`, with the number of its `cluster`. Groups are numbered from 1,
        and the appliances that stand alone come after them.
    """
    cut = clustering(subject, settings).cut
    rows = [
        (subject.names[key], number)
        for number, group in sorted(zip(cut.numbers, cut.clusters, strict=True))
        for key in group.members
    ]
    return pd.DataFrame(rows, columns=["appliance", "cluster"])
