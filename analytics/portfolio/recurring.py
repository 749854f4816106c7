"""Links that recur from house to house, between the same types of appliance."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import isfinite, nan
from statistics import median

import numpy as np
import pandas as pd

from ..associations.factors import slots_text
from ..model.clock import HOURS
from .summary import Details, TypedLink

FEWEST_HOUSES = 2
COLUMNS = (
    "first",
    "second",
    "kind",
    "houses",
    "of_houses",
    "share",
    "clear",
    "ratio",
    "kw",
    "when",
)


def recurring_links(houses: Sequence[Details]) -> pd.DataFrame:
    """Return a row for each link that two houses or more have.

    `houses` counts those with the link, `of_houses` those with both of its types, and `share` is
    their ratio. `clear` counts those in which it is not weak, and orders the rows. `ratio` and `kw`
    are medians over the houses, and `when` gives the usual hours.
    """
    found: dict[tuple[str, str, bool], list[TypedLink]] = defaultdict(list)
    # For a type and a count of 1 or 2, a bit for each house that has at least so many of it.
    owners: dict[tuple[str, int], int] = defaultdict(int)
    for index, house in enumerate(houses):
        for link in house.links:
            found[link.first, link.second, link.follows].append(link)
        for name, count in Counter(house.types).items():
            for least in range(1, min(count, 2) + 1):
                owners[name, least] |= 1 << index
    rows = []
    for (x, y, follows), links in found.items():
        if len(links) >= FEWEST_HOUSES:
            *_, hours, ratios, kws, are_weak = zip(*links, strict=True)
            eligible = (owners[x, 1] & owners[y, 2 if x == y else 1]).bit_count()
            counts = len(links), eligible, len(links) / eligible, are_weak.count(False)
            kind = "Follow-on" if follows else "Together"
            rows.append((x, y, kind, *counts, _median(ratios), _median(kws), _usual_hours(hours)))
    table = pd.DataFrame(rows, columns=list(COLUMNS))
    return table.sort_values(["clear", "houses", "ratio"], ascending=False, ignore_index=True)


def _median(values: Iterable[float]) -> float:
    return median([*filter(isfinite, values)] or [nan])


def _usual_hours(hours: Sequence[int]) -> str:
    """Word the hours at which a link is clear in over half as many houses as at its commonest."""
    houses = (np.array(hours)[:, None] >> np.arange(HOURS) & 1).sum(axis=0)
    usual = np.flatnonzero(2 * houses > houses.max()).tolist()
    return slots_text("hour", usual) if usual else ""
