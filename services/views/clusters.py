"""Clusters: the dendrogram of the chosen days, and where it is cut."""

from typing import Any, Self

import pandas as pd

from analytics.analyses import clusters
from analytics.analyses.clusters import Clustering as Clustering  # for the page
from analytics.model.house import Role
from services.runs import Run
from services.views.days import DaysQuery
from services.views.query import Sort, house_path
from services.views.rules.query import RulesQuery
from services.views.stored import StoredRun


class ClustersQuery(clusters.ClustersSettings, DaysQuery):
    """The Clusters page's link."""

    sort: Sort = None

    def changed(self, **values: Any) -> Self:
        """A height and a number of clusters replace each other. A height suits one measure."""
        dropped: dict[str, None] = {}
        if values.get("cut") not in (None, ""):
            dropped["k"] = None
        if values.get("k"):
            dropped["cut"] = None
        new = super().changed(**dropped | values)
        is_stale = new.measure != self.measure and "cut" not in values  # A preset sets one too.
        return new.changed(cut=None) if is_stale else new


def clustering(run: Run, query: ClustersQuery) -> Clustering:
    """Return the dendrogram, the query's cut and the suggested one."""
    return clusters.clustering(StoredRun(run), query)


def tree_height(run: Run, query: ClustersQuery) -> float:
    """Return the height of the dendrogram's last merge."""
    return clusters.tree_of(StoredRun(run), query).height


def merges(run: Run, query: ClustersQuery) -> pd.DataFrame:
    """Return a row for each merge, lowest first, with the two branches that it joins."""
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
    """Return the path of the linked pairs within a cluster, or of those with its only member."""
    values = query.shared() | {"among" if len(members) > 1 else "involving": members}
    # These are hidden by default, but may be what holds the cluster together.
    if any(run.house[key].role is Role.BACKGROUND for key in members):
        values["background"] = True
    if any(each in members for key in members for each in run.house.containers(key)):
        values["parts"] = True
    return house_path(run.house_id, "rules", RulesQuery.parse(values | {"tab": "pairs"}))
