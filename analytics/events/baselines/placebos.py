"""Placebo days: those with no event that are most like an event's.

They are matched on the load that was expected of them, never on the load that they had. Days chosen
for a high load would be days of bad luck, on which any baseline looks too low.
"""

from dataclasses import dataclass

import numpy as np

from ...model.arrays import Floats, known_mean, ratio
from ...prediction.day_ahead.expected import or_zero
from .model import Model
from .record import Indices, Window, at, shifted

PLACEBO_DAYS = 30
FEWEST_OF_TYPE = 9  # With fewer weekdays or weekend days, the other type makes up this number.
SEASON_DAYS = 90  # So many days apart is as unlike as one standard deviation of load or of °C.
LOAD_POWER = 0.5  # Errors grow as the root of the load, as a sum of independent appliances' do.
LOAD_RATIOS = (0.25, 4)  # beyond which an all but idle load's would be chance
ORDINARY = (0.1, 0.9)  # quantiles of the placebos' expected loads


@dataclass(frozen=True, eq=False)
class Placebos:
    shifts: Indices  # how many days after the event each is, the most alike first
    scale: Floats  # how many times its error is to be expected of the event
    is_extreme: bool  # whether the event's expected load is outside the ORDINARY ones

    @classmethod
    def of(cls, model: Model, window: Window) -> Placebos:
        """Choose an event's placebos."""
        record, shifts = model.record, np.append(0, model.record.free_shifts(window))
        hours, days = shifted(window.hours, shifts), (window.days.start + shifts).clip(0)
        load = known_mean(at(model.expected_kw, hours), axis=1)
        distance = (shifts / SEASON_DAYS) ** 2 + _from_first(load) ** 2
        if model.weather:
            distance += _from_first(model.weather.daily_celsius[days]) ** 2
            distance[~model.weather.is_known[days]] = np.inf
        is_other_type = record.is_weekend[days] != record.is_weekend[days[0]]
        count = np.clip((~is_other_type[1:]).sum(), FEWEST_OF_TYPE, PLACEBO_DAYS)
        chosen = 1 + np.lexsort((distance[1:], is_other_type[1:]))[:count]
        doubt = known_mean(at(model.doubt, hours), axis=1)
        larger = np.ones(len(chosen))
        if not model.is_net:
            larger = ratio(load[0], load[chosen], empty=1).clip(*LOAD_RATIOS)
        scale = larger**LOAD_POWER * np.sqrt(doubt[0] / doubt[chosen])
        least, most = np.quantile(load[chosen], ORDINARY) if len(chosen) else (-np.inf, np.inf)
        return cls(shifts[chosen], scale, bool(load[0] < least or load[0] > most))


def _from_first(values: Floats) -> Floats:
    """Return each value's distance from the first, in standard deviations."""
    return or_zero(ratio(values - values[0], or_zero(values).std(), empty=0))
