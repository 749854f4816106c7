"""Heating and cooling degrees in each hour, which are all that the model knows of the weather."""

from dataclasses import dataclass

import numpy as np

from ...model.arrays import Floats, Mask
from ...model.clock import HOURS

FARTHEST_HOURS = 3  # A day has a temperature if no hour of it is further than this from a reading.

# A thermostat follows the air within hours, and a building's mass within days. Each entry is the
# half-life in hours of a running mean, the °C under which it heats, and those over which it cools.
# With several of each, the fitted slopes can place a home's own balance point between them, and
# steepen in the frost, where heat pumps fall back on resistance.
RESPONSES = ((1, (16, 6, -4), (20, 26)), (6, (16, 6, -4), (20,)), (36, (14,), (18,)))


@dataclass(frozen=True, eq=False)
class Degrees:
    """The degrees under or over each threshold in RESPONSES that is ever passed."""

    values: Floats  # days × 24 × thresholds, interpolated over the days with no temperature
    is_known: Mask  # by day

    @classmethod
    def of(cls, celsius: Floats) -> Degrees | None:
        """Return the degrees for a table of days × 24 °C, or None if no day has a temperature."""
        is_known = days_with_temperature(celsius)
        if not is_known.any():
            return None
        filled = celsius.copy()
        for day in np.flatnonzero(is_known & np.isnan(celsius).any(axis=1)):
            filled[day] = _interpolated(filled[day], np.isfinite(filled[day]))
        filled = np.column_stack([_interpolated(hour, is_known) for hour in filled.T])
        columns = []
        for half_life, heating, cooling in RESPONSES:
            felt = _running_mean(filled, half_life)
            columns += [each - felt for each in heating] + [felt - each for each in cooling]
        passed = [np.maximum(each, 0) for each in columns if each.max() > 0]
        return cls(np.dstack([np.empty((*celsius.shape, 0)), *passed]), is_known)


def days_with_temperature(celsius: Floats) -> Mask:
    """Return whether enough of each day's temperature is known for the model to use it."""
    is_near = np.abs(np.arange(HOURS)[:, None] - np.arange(HOURS)) <= FARTHEST_HOURS
    return np.asarray((np.isfinite(celsius) @ is_near).all(axis=1))


def _interpolated(values: Floats, is_known: Mask) -> Floats:
    return np.interp(np.arange(len(values)), np.flatnonzero(is_known), values[is_known])


def _running_mean(celsius: Floats, half_life: float) -> Floats:
    weights = 0.5 ** (np.arange(8 * half_life) / half_life)
    hours = np.pad(celsius.ravel(), (len(weights) - 1, 0), "edge")
    return np.convolve(hours, weights / weights.sum(), "valid").reshape(celsius.shape)
