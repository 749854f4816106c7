"""Adds a programme's participants up, one at a time."""

from dataclasses import dataclass

import numpy as np

from ..describe.use import TOTAL
from .programme import Participant, Reduction
from .resampling import ResampledMeans
from .shapes import SHAPES


@dataclass(frozen=True)
class Performance:
    """What one house shed on its days. The fields are plain values, so that jobs can pass it on."""

    participant: Participant
    seed: int  # of its weights in the resamples
    # For TOTAL and each end use, the versions that `ResampledMeans.add` takes. Each has a row a
    # day: the 24 clock hours, then the mean in the window.
    kw: dict[str, list[list[list[float]]]]


class Tally:
    """The participants so far, and their running means."""

    def __init__(self) -> None:
        self.participants: list[Participant] = []
        self._all = ResampledMeans()
        self._by_shape = {shape: ResampledMeans() for shape in SHAPES}

    def add(self, house: Performance) -> None:
        """Count a house in."""
        days = np.array(house.participant.days)
        tables = {name: np.array(rows) for name, rows in house.kw.items()}
        self._all.add(house.seed, days, tables)
        if shape := house.participant.shape:
            self._by_shape[shape].add(house.seed, days, {TOTAL: tables[TOTAL]})
        self.participants.append(house.participant)

    def reductions(self) -> tuple[Reduction | None, list[Reduction], list[Reduction]]:
        """Return the total, the end uses and the load shapes, each with the most kW first."""
        if not self.participants:
            return None, [], []
        total, *end_uses = (_reduction(name, self._all, name) for name in self._all.homes)
        shapes = [_reduction(name, each) for name, each in self._by_shape.items() if each.homes]
        for parts in (end_uses, shapes):
            parts.sort(key=lambda each: (-each.mean.kw, each.name))
        return total, end_uses, shapes


def _reduction(name: str, means: ResampledMeans, table: str = TOTAL) -> Reduction:
    *hours, mean = means.estimates(table)
    return Reduction(name, means.homes[table], mean, hours)
