"""Clusters: the dendrogram of the chosen days, and where it is cut."""

from typing import Any, Self

import pandas as pd
from pydantic import Field, ValidationInfo, field_validator

from analytics.associations.clusters import Clustering, Cut, Dendrogram, cluster
from analytics.associations.presets import Linkage, Measure
from analytics.model.house import Role
from services.runs import Run
from services.runtime.cache import cached
from services.views.days import DaysQuery
from services.views.query import Sort, house_path
from services.views.rules.query import RulesQuery


class ClustersQuery(DaysQuery):
    measure: Measure = "ftu"
    linkage: Linkage | None = None  # None is the preset's
    cut: float | None = Field(None, ge=0, le=100)
    k: int | None = Field(None, ge=1, le=10_000)
    sort: Sort | None = None

    @field_validator("k")
    @classmethod
    def _not_with_cut(cls, k: int | None, info: ValidationInfo) -> int | None:
        if k is not None and info.data.get("cut") is not None:
            raise ValueError("give a height or a number of clusters, not both")
        return k

    def changed(self, **values: Any) -> Self:
        """A height and a number of clusters replace each other. A height suits one measure."""
        dropped: dict[str, None] = {}
        if values.get("cut") not in (None, ""):
            dropped["k"] = None
        if values.get("k") or values.get("measure", self.measure) != self.measure:
            dropped["cut"] = None
        return super().changed(**dropped | values)


def clustering(run: Run, query: ClustersQuery) -> Clustering:
    settings = query.selection, query.measure, query.linkage or query.method.linkage

    def grow() -> tuple[Dendrogram, Cut]:
        tree = cluster(run.house, *settings)
        return tree, tree.suggested_cut()

    tree, suggested = cached(run, ("clusters", *settings), grow)
    if query.cut is not None:
        return Clustering(tree, tree.cut(query.cut), suggested)
    return Clustering(tree, tree.cut_into(query.k) if query.k else suggested, suggested)


def merges(run: Run, query: ClustersQuery) -> pd.DataFrame:
    """A row for each merge, lowest first, with the two branches that it joins."""
    found, rows = clustering(run, query), []
    numbers = found.cut.numbers
    sizes: dict[str, int] = {}  # of the largest branch so far that begins with each leaf
    for merge, branch in zip(found.tree.merges, found.cut.branches, strict=True):
        names, split = [run.names[key] for key in merge.members], sizes.get(merge.members[0], 1)
        sizes[merge.members[0]] = len(names)
        sides = ", ".join(names[:split]), ", ".join(names[split:])
        rows.append((merge.height, *sides, len(names), None if branch is None else numbers[branch]))
    table = pd.DataFrame(rows, columns=["height", "first", "second", "size", "cluster"])
    return table.astype({"cluster": "Int64"})


def rules_link(run: Run, query: ClustersQuery, members: tuple[str, ...]) -> str:
    values = query.shared() | {"among" if len(members) > 1 else "involving": members}
    if sum(run.house[key].role is not Role.BACKGROUND for key in members) < min(len(members), 2):
        values["background"] = True  # or the link could show nothing
    return house_path(run.house_id, "rules", RulesQuery.parse(values))
