"""Activations: stretches of on minutes, joined across short pauses."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
    def of(cls, house: House, progress: Progress = silent, since: int | None = None) -> Activity:
        """Find a house's activity. This reads every minute, or those `since` one."""
        on: dict[str, Spans] = {}
        unknown: dict[str, Spans] = {}
        start, keys = house.start if since is None else since, [each.key for each in house.loads]
        readings = house.readings.fetched(keys, start, house.end)
        for done, each in enumerate(house.loads):
            progress("Finding activations", done / len(house.loads))
            watts, step = readings.resolved_in_steps(each.key, start, house.end, house.step)
            for found, mask in ((on, each.is_on(watts)), (unknown, np.isnan(watts))):
                found[each.key] = Spans(*(edges * step + start for edges in true_spans(mask)))
        return cls(on, unknown)

    def continued(self, house: House, since: int) -> Activity:
        """Return the activity of a house that agrees with this one before a minute."""
        later = Activity.of(house, since=since)
        on = _spliced(self.on, later.on, since)
        return Activity(on, _spliced(self.unknown, later.unknown, since))

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return it as named arrays, for `pack`. The steps between edges compress best."""
        every = [*self.on.values(), *self.unknown.values()]
        edges = np.concatenate([np.column_stack([each.starts, each.ends]) for each in every])
        return {
            "keys": np.array(list(self.on)),
            "counts": np.array([len(each) for each in every]),
            "steps": np.diff(edges.ravel(), prepend=0).astype(np.int32),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Activity:
        """Return the activity that gave these `arrays`."""
        keys, edges = arrays["keys"].tolist(), arrays["steps"].cumsum(dtype=np.int64)
        parts = np.split(edges.reshape(-1, 2).T.copy(), arrays["counts"].cumsum()[:-1], axis=1)
        every = [Spans(*each) for each in parts]
        on, unknown = every[: len(keys)], every[len(keys) :]
        return cls(dict(zip(keys, on, strict=True)), dict(zip(keys, unknown, strict=True)))

    def activations(self, key: str, timing: Timing) -> Spans:
        """Return an appliance's activations over the whole record."""
        joined = self.on[key].joined(timing.pause)
        return joined.only(joined.lengths >= timing.shortest)


def _spliced(early: Mapping[str, Spans], late: Mapping[str, Spans], at: int) -> dict[str, Spans]:
    """Each key's early spans up to a minute, and then its late ones."""
    found = {}
    for key, tail in late.items():
        head = early[key].within(np.iinfo(np.int64).min, at)
        whole = Spans(np.append(head.starts, tail.starts), np.append(head.ends, tail.ends))
        found[key] = whole.joined(0)
    return found
