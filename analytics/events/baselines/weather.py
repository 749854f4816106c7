"""What the model knows of the weather: the day-ahead model's degrees, and a little more."""

from dataclasses import dataclass

import numpy as np

from ...model.arrays import Floats, Mask, known_mean
from ...prediction.day_ahead.degrees import Degrees
from ...prediction.day_ahead.expected import or_zero

HEATS_UNDER, COOLS_OVER = 14, 17  # a day's mean °C
SEVERITIES = 0.5, 1.0  # Heating follows the weather more steadily than cooling, which is optional.


@dataclass(frozen=True, eq=False)
class Weather:
    features: Floats  # days × 24 × features, in °C from each clock hour's mean
    daily_celsius: Floats  # interpolated over the days with no temperature
    is_known: Mask  # by day

    @classmethod
    def of(cls, celsius: Floats) -> Weather | None:
        """Take it from a table of days × 24 °C. Return None if no day has a temperature."""
        if not (degrees := Degrees.of(celsius)):
            return None
        known = np.flatnonzero(degrees.is_known)
        daily = np.interp(np.arange(len(celsius)), known, known_mean(celsius[known], axis=1))
        # The degrees all lag the air, and some thermostats do not.
        rise = or_zero(np.diff(celsius.ravel(), prepend=np.nan)).reshape(celsius.shape)
        features = np.dstack([degrees.values, rise])
        return cls(features - features.mean(axis=0), daily, degrees.is_known)

    @property
    def severity(self) -> Floats:
        """Days × 2: heating and cooling degrees, with root mean squares of up to SEVERITIES."""
        daily = self.daily_celsius
        degrees = np.column_stack([HEATS_UNDER - daily, daily - COOLS_OVER]).clip(0)
        return np.asarray(degrees * SEVERITIES / np.sqrt(np.mean(degrees**2, axis=0)).clip(1))
