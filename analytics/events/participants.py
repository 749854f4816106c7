"""What measuring events needs of a house: its meters by the hour, its events and its weather."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..describe.use import TOTAL, metered_watts
from ..model import clock
from ..model.arrays import Floats, Watts
from ..model.channels import usual_step
from ..model.events import Event
from ..model.house import House
from ..model.meters import meters_of
from ..model.temperature import outdoor_celsius
from ..prediction.day_ahead.outlook import hourly_kw
from .power_cuts import PowerCuts

OTHER = "other"  # the end use of a load that has none


@dataclass(frozen=True, eq=False)
class Meter:
    """One series of a house. Its tables are days × 24, with NaN where unknown.

    `leads` has a table for each minute past the hour at which an event starts or ends, if the
    readings are that fine: the kWh before that minute, less its even share of the hour's.
    """

    kw: Floats
    leads: Mapping[int, Floats]


@dataclass(frozen=True, eq=False)
class Participant:
    """A house with its events."""

    timezone: str
    days: range
    events: tuple[Event, ...]
    celsius: Floats
    series: Mapping[str, Sequence[Meter]]  # the meters that add up to TOTAL, and to each load

    @classmethod
    def of(cls, house: House, by_end_use: bool = False) -> Participant:
        """Take it from a house, with loads by their keys or, for a group, by their end uses."""
        keys = house.top_level_keys if by_end_use else [each.key for each in house.loads_with_power]
        meters = meters_of(house)
        meter_of = partial(_meter, house, PowerCuts.of(house, meters.totals))
        loads = {key: meter_of(key, [key], partial(house.watts, key)) for key in keys}
        # With no total, each load stays a meter of its own, so that a silent one is not read as 0.
        series = {
            TOTAL: [meter_of(TOTAL, meters.totals, partial(metered_watts, house, meters))]
            if meters.totals
            else [loads[key] for key in house.top_level_keys]
        }
        for key, meter in loads.items():
            end_use = found.name if (found := house[key].end_use) else OTHER
            series.setdefault(end_use if by_end_use else key, []).append(meter)
        return cls(house.timezone, house.usage.days, house.events, outdoor_celsius(house), series)

    def placed(self, table: Floats, days: range) -> Floats:
        """Return one of its tables with a row for each of these days, which include its own."""
        rows = self.days.start - days.start, days.stop - self.days.stop
        return np.pad(table.astype(float), (rows, (0, 0)), constant_values=np.nan)


def _meter(
    house: House, power: PowerCuts, key: str, keys: Sequence[str], read: Callable[[int, int], Watts]
) -> Meter:
    """Return the meter of a load or of TOTAL, whose watts `read` takes from the channels `keys`."""
    kw, zone = np.where(power.hours, np.nan, hourly_kw(house, key)), house.timezone
    edges = np.array([edge for each in house.events for edge in (each.start, each.end)], np.int64)
    step = usual_step(house[each].channel.stretches for each in keys)
    cuts = {int(cut) for cut in clock.wall_minutes(edges, zone) % 60 if cut and not cut % step}
    has_pauses = key == TOTAL and len(power.pauses) > 0
    if not (cuts or has_pauses):
        return Meter(kw, {})
    hours = clock.HourSlots.of(house.usage.days, zone)
    watts = read(hours.start, hours.end)
    if has_pauses:  # Elsewhere, a total's rare zeros are unknown.
        is_paused = np.zeros(len(watts), bool)
        is_paused[power.pauses.minutes() - hours.start] = True
        watts = np.where(is_paused, np.nan_to_num(watts), watts)
        kw = np.where((hours.total(is_paused) > 0) & ~power.hours, hours.mean(watts) / 1000, kw)
    past = clock.wall_minutes(np.arange(hours.start, hours.end), zone) % 60
    early_kw = {cut: hours.mean(np.where(past < cut, watts, np.nan)) / 1000 for cut in cuts}
    return Meter(kw, {cut: (each - kw) * cut / 60 for cut, each in early_kw.items()})
