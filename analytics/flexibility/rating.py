"""An appliance's standby, running and full power, from its whole record."""

from dataclasses import dataclass

import numpy as np

from ..model import clock
from ..model.arrays import Floats, ratio
from ..model.channels import usual_step
from ..model.house import House
from ..model.keeping import kept_with_house
from .thermostats import AIR_HANDLER, has_thermostat

RUNNING_QUANTILE = 0.95  # of its time on
TOP_QUANTILE = 0.995  # not the maximum, which may be a spike
# Many hours are at the running power if this lower quantile still has this share of it.
FLAT_OUT_QUANTILE, FLAT_OUT_SHARE = 0.9, 0.95
RAREST_QUANTILE = 0.999  # Readings that still rise from the top quantile to this are not flat out.
# Full power then exceeds an hourly reading by this share, as it does in simulated thermostats.
HOURLY_HEADROOM = 0.3
HOURS_READ = 3  # so that one odd reading does not decide
SAME_POWER, NEAR_POWER = 0.01, 0.1  # as shares of it
MOST_STANDBY_WATTS = 150  # of a crankcase heater and the controls


@dataclass(frozen=True)
class Rating:
    """What an appliance draws while it is off, and what it draws above that while it runs."""

    standby_watts: float
    running_watts: float
    never_rests: bool = False  # Its lowest readings, which count as off, are work too.

    @staticmethod
    @kept_with_house()
    def of(house: House, key: str) -> Rating:
        """Return an appliance's rating, from the usage matrix. One with no watts has 0 for both."""
        standby = _resting_watts(house, key)
        load = house[key]
        is_fan = load.end_use is not None and load.end_use.name == AIR_HANDLER
        # A compressor may run in every reading of a coarse or a wintry record.
        never_rests = has_thermostat(load) and not is_fan and standby > MOST_STANDBY_WATTS
        standby = 0 if never_rests else standby
        watts, minutes = _hours_on(house, key, standby, never_rests)
        return Rating(standby, _quantile(watts, minutes, RUNNING_QUANTILE), never_rests)


@kept_with_house()
def full_watts(house: House, key: str) -> float:
    """Return what an appliance draws above its standby when it is flat out.

    An hour's mean may hide some time off, by which cycling would seem to save too much. So it is
    the top reading of hours at the running power, or of the highest hours if few are at that. If
    even those do not level off, each holds a rest, and the longer a reading the more it hides.
    But it is never more than a power at which hours pile up.
    """
    rating, step = Rating.of(house, key), usual_step([house[key].channel.stretches])
    watts, minutes = _hours_on(house, key, rating.standby_watts, rating.never_rests)

    def top_of_hours_at(level: float) -> float:
        nearest = np.argsort(np.abs(watts - level), axis=None, kind="stable")[:HOURS_READ]
        tops = [_top_reading(house, key, *divmod(int(each), clock.HOURS)) for each in nearest]
        return max(float(np.median(tops)) - rating.standby_watts, level)

    running = rating.running_watts
    if _quantile(watts, minutes, FLAT_OUT_QUANTILE) >= FLAT_OUT_SHARE * running:
        # Readings by the minute hide no time off.
        return top_of_hours_at(running) if running and step > 1 else running
    ranked = np.sort(watts[minutes > 0])[::-1]
    # In a short record the top quantile is the very highest hour, which may be a spike.
    level = min(_quantile(watts, minutes, TOP_QUANTILE), float(ranked[:HOURS_READ][-1]))
    top = top_of_hours_at(level)
    if step == 1:
        return top
    rarest = min(_quantile(watts, minutes, RAREST_QUANTILE), float(ranked[:2][-1]))
    if top >= FLAT_OUT_SHARE * top_of_hours_at(rarest):
        return top
    most = top * (1 + HOURLY_HEADROOM * min(step / 60, 1))
    return min(most, max(top, _ceiling(ranked, level)))


def _ceiling(ranked: Floats, level: float) -> float:
    """Return the least watts from `level` up at which hours pile up, or infinity if they do not.

    A pile has more hours than all above it, and than the powers just under it. `ranked` falls.
    """
    candidates = ranked[ranked >= level]
    above, down_to, near = (
        np.searchsorted(-ranked, -candidates * (1 + each))
        for each in (SAME_POWER, -SAME_POWER, -NEAR_POWER)
    )
    is_pile = down_to - above >= np.maximum(above, near - down_to).clip(HOURS_READ)
    return float(candidates[is_pile].min(initial=np.inf))


def _top_reading(house: House, key: str, row: int, hour: int) -> float:
    day, zone = house.usage.days[row], house.timezone
    start, end = clock.day_start(day, zone), clock.day_start(day + 1, zone)
    in_hour = clock.wall_minutes(np.arange(start, end), zone) // 60 % clock.HOURS == hour
    return float(np.fmax.reduce(house.watts(key, start, end)[in_hour], initial=0))


def _resting_watts(house: House, key: str) -> float:
    usage, row = house.usage, house.usage.keys.index(key)
    known = usage.known_minutes[row]
    if not (off := (usage.on_minutes[row] == 0) & (known > 0)).any():
        return 0
    return max(float(np.median(usage.energy_wh[row][off] * 60.0 / known[off])), 0)


def _hours_on(house: House, key: str, standby: float, never_rests: bool) -> tuple[Floats, Floats]:
    """Return the mean watts above standby while on, and the minutes on, each as days × 24."""
    usage, row = house.usage, house.usage.keys.index(key)
    known = usage.known_minutes[row].astype(np.float64)
    minutes = known if never_rests else usage.on_minutes[row].astype(np.float64)
    return ratio(usage.energy_wh[row] * 60.0 - standby * known, minutes), minutes


def _quantile(watts: Floats, minutes: Floats, share: float) -> float:
    if not (on := minutes > 0).any():
        return 0
    return float(np.quantile(watts[on], share, weights=minutes[on], method="inverted_cdf"))
