"""Activations: stretches of on minutes, joined across short pauses."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..model.house import House
from ..model.spans import Spans, true_spans
from ..progress import Progress, silent


@dataclass(frozen=True)
class Timing:
    """What makes an activation, and what counts as following one. All in minutes."""

    within: int = 120  # how long after its end another may start, and still follow it
    pause: int = 15  # the longest pause inside one activation
    shortest: int = 0  # shorter activations are dropped


@dataclass(frozen=True, eq=False)
class Activity:
    """The minutes in which each appliance was on, and those unknown, by its key.

    It serves any days and any timing, so make it once for a run.
    """

    on: Mapping[str, Spans]
    unknown: Mapping[str, Spans]  # between the house's first and last minute

    @classmethod
    def of(cls, house: House, progress: Progress = silent) -> "Activity":
        """Find a house's activity. This reads every minute."""
        on: dict[str, Spans] = {}
        unknown: dict[str, Spans] = {}
        start = house.start
        for done, each in enumerate(house.loads):
            progress("Finding activations", done / len(house.loads))
            watts = house.readings.resolved(each.key, start, house.end, house.step)
            for found, mask in ((on, each.is_on(watts)), (unknown, np.isnan(watts))):
                found[each.key] = Spans(*(edges + start for edges in true_spans(mask)))
        return cls(on, unknown)

    def activations(self, key: str, timing: Timing) -> Spans:
        """Return an appliance's activations over the whole record."""
        joined = self.on[key].joined(timing.pause)
        return joined.only(joined.lengths >= timing.shortest)
