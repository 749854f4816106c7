"""The evidence of each sensor's kind: its name, and its sample in slots that a house shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...model.arrays import Floats
from ...model.channels import Kind
from ...model.meter_words import Meter
from ..base.kind_words import clue
from ..base.series import DAY, HOUR, MINUTE, Times
from . import patterns
from .patterns import IDLE_WATTS
from .samples import SeriesSample
from .sensor import Sensor

_SLOT_MINUTES = 10  # long enough to hide the difference between two meters' clocks
_MOST_SLOTS = 6_000
RUNNING_WATTS = 200  # clearly more than standby
_HOUSE_BASE_WATTS, _HOUSE_PEAK_WATTS = 80, 500  # A house's median and peak reach these.


@dataclass(eq=False)
class Verdict:
    """One sensor's evidence, and its kind once that is decided."""

    sensor: Sensor
    watts: Floats  # in slots that all of the house's sensors share
    kind: Kind | None = None
    is_given: bool = False  # by the analyst, or by the house's earlier data
    reason: str = ""  # why it was found to be generation

    @cached_property
    def meter(self) -> Meter | None:
        """What its name suggests, or else what its reader found."""
        series = self.sensor.series
        return clue(series.source).meter or (Meter.TOTAL if series.is_mains else None)

    @cached_property
    def is_named_appliance(self) -> bool:
        """Whether its name is that of an end use, such as an oven or lights."""
        return clue(self.sensor.name).is_device

    @cached_property
    def known(self) -> Floats:
        """Its watts in the slots that have readings, or a single 0."""
        known = self.watts[np.isfinite(self.watts)]
        return known if len(known) else np.zeros(1)

    @property
    def may_be_load(self) -> bool:
        """Whether it has watts, and has not been found to be anything but a load."""
        return self.kind in (None, Kind.LOAD) and self.sensor.unit != "state"

    @property
    def never_idles(self) -> bool:
        """Whether it nearly always draws something, as a house does."""
        return bool((np.abs(self.known) < IDLE_WATTS).mean() < 0.1)

    @property
    def is_house_sized(self) -> bool:
        """Whether it has both a house's base load and its peaks."""
        base, peak = np.quantile(np.abs(self.known), [0.5, 1])
        return bool(self.never_idles and base >= _HOUSE_BASE_WATTS and peak >= _HOUSE_PEAK_WATTS)

    @property
    def is_small(self) -> bool:
        """Whether, over a day or more, it has neither a house's base load nor its peaks."""
        base, peak = np.quantile(np.abs(self.known), [0.5, 1])
        is_long = len(self.known) * max(_SLOT_MINUTES, self.sensor.step) * MINUTE >= DAY
        return bool(is_long and base < _HOUSE_BASE_WATTS and 0 < peak < _HOUSE_PEAK_WATTS)

    @property
    def mostly_idles(self) -> bool:
        """Whether it waits for most of the time and then runs, as an appliance does."""
        size = np.abs(self.known)
        return bool(np.median(size) < IDLE_WATTS and size.max() > RUNNING_WATTS)


def slot_edges(sensors: Sequence[Sensor], samples: Sequence[SeriesSample]) -> Times:
    """Return the edges of slots as long as the longest rows, over the samples' span."""
    spans = np.array(
        [(each.times[0], each.times[-1]) for each in samples if len(each.times)] or [(0, 0)]
    )
    slot = max([_SLOT_MINUTES, *(each.step for each in sensors)]) * MINUTE
    start = max(spans[:, 0].min(), int(np.median(spans[:, 1])) - _MOST_SLOTS * slot) // slot * slot
    return np.arange(start, min(spans[:, 1].max(), start + _MOST_SLOTS * slot) + slot + 1, slot)


def slot_watts(sensor: Sensor, sample: SeriesSample, edges: Times) -> Floats:
    """Return a sample's mean watts between each of `edges` and the next, NaN where unknown."""
    times, values = sample.times, sample.values * sensor.scale
    if len(times) < 2:
        return np.full(len(edges) - 1, np.nan)
    if sensor.is_counter:  # One that starts again falls by far more than it ever rises.
        rates = np.diff(values) * HOUR / np.diff(times).clip(MINUTE)
        rates[np.abs(values[1:]) < np.abs(values[:-1]) / 2] = 0
        values = np.append(rates, 0)
    return patterns.slot_means(times, values, edges, sensor.is_counter or sensor.change_only)


def summed_sizes(verdicts: Sequence[Verdict], like: Floats) -> Floats:
    """Return the sum of some sensors' sizes, whichever way round their clamps are."""
    return sum((np.abs(np.nan_to_num(each.watts)) for each in verdicts), np.zeros(len(like)))
