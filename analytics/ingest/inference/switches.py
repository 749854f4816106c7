"""Pairs a plug's power with its switch, which is not read as a channel of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..base import names
from ..base.buffer import ReadingBuffer
from ..base.series import RawSeries
from .sensor import Sensor
from .sensors import SAME_APPLIANCE

_SAMPLE_READINGS = 1_000


def with_switches(
    sensors: Sequence[Sensor],
    all_series: Sequence[RawSeries],
    ignored: Mapping[str, str],
    buffer: ReadingBuffer,
) -> list[Sensor]:
    """Return the sensors, each one of power with its switch if that is among the `ignored`."""
    switches = {
        why.removeprefix(SAME_APPLIANCE): series
        for series in all_series
        if (why := ignored.get(series.source, "")).startswith(SAME_APPLIANCE)
        and _is_switch(series, buffer)
    }
    if not switches:
        return list(sensors)
    return [
        replace(each, switch=switches.get(each.series.source)) if each.unit.endswith("W") else each
        for each in sensors
    ]


def _is_switch(series: RawSeries, buffer: ReadingBuffer) -> bool:
    # Home Assistant's binary sensors say that something is running or open. They cut no power.
    if series.source.startswith("binary_sensor.") or names.suggests_energy(series.source):
        return False
    _, values = buffer.sample(series, _SAMPLE_READINGS)
    return series.unit in ("state", None) and bool(len(values) and np.isin(values, (0, 1)).all())
