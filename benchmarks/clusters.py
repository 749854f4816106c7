"""How well each measure finds the groups that real appliances' names suggest, and how quickly."""

import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from pathlib import Path
from statistics import mean
from typing import Any, get_args

from analytics.analyses.clusters import ClustersSettings, clustering
from analytics.analyses.subject import Subject
from analytics.associations.clusters import cluster
from analytics.associations.presets import Linkage, Measure
from analytics.ingest import Choices, Source, read
from analytics.model.days import DaySelection
from analytics.model.house import House
from analytics.prepare.appending import new_house
from benchmarks.timing import Table, milliseconds
from harness.large_house import DAYS, large_house
from harness.real_data import FOLDER

LABELS = Path(__file__).with_name("cluster_labels.toml")


@dataclass(frozen=True)
class Score:
    """Pairs of appliances that share a group: in the clusters, in the labels, and in both."""

    found: int
    labelled: int
    right: int

    @property
    def f1(self) -> float:
        """1 where neither has any group."""
        return 2 * self.right / (self.found + self.labelled) if self.found + self.labelled else 1


@cache
def _houses(file: str, timezone: str | None) -> dict[str, House]:
    path = FOLDER / file
    recordings = read([Source(path, path.name)], Choices(timezone=timezone))
    return {each.name: new_house(each.channels, each.blocks, each.timezone) for each in recordings}


def _pairs(groups: Iterable[Iterable[str]]) -> set[tuple[str, str]]:
    return {pair for each in groups for pair in combinations(sorted(each), 2)}


def score(home: dict[str, Any], measure: Measure, linkage: Linkage) -> Score:
    houses = _houses(home["file"], home.get("timezone"))
    house = houses[home["house"]] if "house" in home else next(iter(houses.values()))
    cut = cluster(house, DaySelection(), measure, linkage).suggested_cut()
    found = _pairs([house[key].name for key in each.members] for each in cut.clusters)
    labelled = _pairs(home["groups"])
    return Score(len(found), len(labelled), len(found & labelled))


def _row(homes: list[dict[str, Any]], measure: Measure, linkage: Linkage) -> list[object]:
    chosen_on, held_out = (
        [score(each, measure, linkage) for each in homes if each["held_out"] == is_held_out]
        for is_held_out in (False, True)
    )
    right = sum(each.right for each in held_out)
    return [
        f"`{measure}`, {linkage}",
        mean(float(each.f1) for each in chosen_on),
        mean(float(each.f1) for each in held_out),
        f"{right} of {sum(each.found for each in held_out)}",
        f"{right} of {sum(each.labelled for each in held_out)}",
    ]


def _times(house: House, measure: Measure) -> list[object]:
    settings, subject = ClustersSettings(measure=measure), Subject(house, {})
    # A copy each time, as a house keeps what has been counted for it.
    first = milliseconds(lambda: clustering(Subject(replace(house), {}), settings), runs=3)
    clustering(subject, settings)
    another = milliseconds(lambda: clustering(subject, ClustersSettings(measure=measure, k=5)), 1)
    return [f"`{measure}`", first, another]


def tables(_folder: Path) -> Iterator[Table]:
    homes = tomllib.loads(LABELS.read_text("utf-8"))["homes"]
    headings = ["Measure and linkage", "F1, choosing", "F1, held out", "Precision", "Recall"]
    rows = [_row(homes, each, how) for each in get_args(Measure) for how in get_args(Linkage)]
    yield Table(headings, rows)
    house = large_house(DAYS)
    yield Table(
        [f"Clusters of 52 appliances, {DAYS:,} days", "At first, ms", "Another cut, ms"],
        [_times(house, each) for each in get_args(Measure)],
    )
