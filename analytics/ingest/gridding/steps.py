"""Finds where the time between rows changes, as when a logger is set from 30 minutes to 1."""

from collections.abc import Iterator

import numpy as np

from ...model.spans import true_spans
from ..base import limits
from ..base.series import HOUR, SECOND, Times, Values
from ..inference.sensor import Sensor

_STEADY_ROWS = 12  # evenly spaced, that show a step
_STRIDE = _STEADY_ROWS // 3
_STEADY_POWER = 12 * HOUR  # A plug may report at a slow, even rate for hours while it is idle.
_FINEST_SECONDS = 30  # Power that is sampled more often has no step to change from.


def changes_of_step(times: Times, values: Values, sensor: Sensor) -> Iterator[tuple[int, float]]:
    """Yield the index of each row at which a new step begins, and that step in seconds."""
    is_energy = sensor.unit.endswith("Wh")
    if sensor.is_counter or sensor.change_only or sensor.series.step_seconds:
        return
    if sensor.row_seconds < _FINEST_SECONDS and not is_energy:
        return
    current = sensor.row_seconds * SECOND
    strides = times[_STRIDE::_STRIDE] - times[:-_STRIDE:_STRIDE]  # enough to rule out most months
    if not ((strides[1:] == strides[:-1]) & (strides[1:] != _STRIDE * current)).any():
        return
    known = times[~np.isnan(values)]
    known = known[np.diff(known, prepend=0) > 0]
    gaps = np.diff(known)
    starts, ends = true_spans(gaps[1:] == gaps[:-1])
    steady = ends - starts >= _STEADY_ROWS
    for start, end in zip(starts[steady].tolist(), ends[steady].tolist(), strict=True):
        gap = int(gaps[start])
        is_shown = is_energy or gap < current or gap * (end - start) >= _STEADY_POWER
        if is_shown and abs(gap - current) > current / 4 and gap <= limits.STEP_SECONDS * SECOND:
            current = gap
            # A time that ends its interval has the gap before it, not the one after.
            first = known[start + (sensor.time_is_end and start > 0)]
            yield int(np.searchsorted(times, first)), gap / SECOND
