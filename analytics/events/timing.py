"""An event on the clock's hours: how much of each hour is in it, before it, or in its snapback.

Where an event starts or ends inside an hour, the readings split that hour if they are fine enough.
If not, all of the hour's reduction is put down to the minutes that the event covers.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..model import clock
from ..model.arrays import Floats
from ..model.events import Event
from .baselines.estimate import Baseline, Part
from .baselines.record import SNAPBACK_HOURS, Window, at, shifted

PARTS: tuple[Part, ...] = ("before", "event", "snapback")


def clock_minutes(event: Event, zone: str, days: range) -> np.ndarray:
    """Return what the local clock reads in each of an event's minutes, from the start of `days`."""
    wall = clock.wall_minutes(np.arange(event.start, event.end), zone)
    return wall - days.start * clock.MINUTES_A_DAY


def window_of(event: Event, zone: str, days: range) -> Window:
    """Return the hours that an event touches, in a table of these days."""
    minutes = clock_minutes(event, zone, days)
    return Window(int(minutes.min()) // 60, int(minutes.max()) // 60 + 1)


@dataclass(frozen=True, eq=False)
class Timing:
    """Each part of an event, by the hours of its window's span."""

    hours: Mapping[Part, Floats]  # how long the part lasts in each
    weights: Mapping[Part, Floats]  # the kWh that it gets for each kW of the hour
    leads: Mapping[Part, Floats]  # the kWh that it gets besides: on the day, then on each placebo

    @classmethod
    def of(
        cls,
        minutes: np.ndarray,
        baseline: Baseline,
        others: Iterable[Window],
        lead_kwh: Callable[[int], Floats | None],
    ) -> Timing:
        """Lay out an event's `clock_minutes`. Hours that `others` disturb are no part of it."""
        window, span = baseline.window, baseline.window.span
        hours = {part: baseline.hours_of(part).astype(float) for part in PARTS}
        hours["event"] = np.bincount(minutes // 60 - span[0], minlength=len(span)) / 60
        weights = {part: each.copy() for part, each in hours.items()}
        shifts = np.append(0, baseline.placebo_days - window.days.start)
        leads = {part: np.zeros((len(shifts), len(span))) for part in PARTS}
        edges: dict[tuple[Part, Part], int] = {
            ("before", "event"): int(minutes[0]),
            ("event", "snapback"): int(minutes[-1]) + 1,
        }
        for (earlier, later), edge in edges.items():
            hour, minute = divmod(edge, 60)
            column = hour - span[0]
            if minute and (table := lead_kwh(minute)) is not None:
                lead = np.nan_to_num(at(table, shifted(np.array([hour]), shifts))[:, 0])
                leads[earlier][:, column] += lead
                leads[later][:, column] -= lead
                outside, share = (earlier, minute) if later == "event" else (later, 60 - minute)
                hours[outside][column] = weights[outside][column] = share / 60
            elif minute:
                weights["event"][column] = np.ceil(weights["event"][column])
        for other in others:
            if other.start > span[-1] or other.stop + SNAPBACK_HOURS <= span[0]:
                continue
            reach: dict[Part, int] = {"before": other.stop + SNAPBACK_HOURS, "snapback": other.stop}
            for part, stop in reach.items():
                hours[part][(span >= other.start) & (span < stop)] = 0
        return cls(hours, weights, leads)

    @property
    def is_blurred(self) -> bool:
        """Whether the event starts or ends inside an hour that the readings cannot split."""
        return bool((self.weights["event"] != self.hours["event"]).any())

    def energy(self, baseline: Baseline, parts: Iterable[Part]) -> Baseline:
        """Return a baseline with the kWh of some parts in each hour, in place of the hour's kW."""
        hours, weights = np.zeros((2, len(baseline.actual_kw)))
        leads = np.zeros(self.leads["event"].shape)
        for part in parts:
            hours += self.hours[part]
            weights += self.weights[part] * (self.hours[part] > 0)
            leads += self.leads[part] * (self.hours[part] > 0)
        usual = leads[1:].sum(axis=0) / max(len(leads) - 1, 1)
        cut_kw = baseline.baseline_kw - baseline.actual_kw
        expected = hours * baseline.baseline_kw + usual
        return replace(
            baseline,
            actual_kw=expected - (weights * cut_kw + usual - leads[0]),
            baseline_kw=expected,
            likely_error_kw=weights * baseline.likely_error_kw + usual - leads[1:],
        )
