"""Tomorrow's forecast with its backtest, for a house's use and for each of its loads."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from ...describe.use import TOTAL
from ...model import clock
from ...model.arrays import Floats, Mask, ratio
from ...model.house import House
from ...model.keeping import kept_with_house
from ...model.temperature import outdoor_celsius
from ...model.use import hourly_use
from ..steps import Steps
from .backtest import Backtest, backtest
from .degrees import Degrees, days_with_temperature
from .model import Forecast, forecast


@dataclass(frozen=True, eq=False)
class Outlook:
    """The forecasts of one series from the split on. The last day is the one after the data."""

    forecast: Forecast
    celsius: Floats  # each of those days' mean, NaN where it was forecast without a temperature

    @classmethod
    def of(cls, kw: Floats, weather: Outdoors, first_scored: int, is_event_day: Mask) -> Outlook:
        """Forecast a table of kW. It and the mask cover all of the weather's days but the last."""
        with_tomorrow = np.vstack([kw, np.full(clock.HOURS, np.nan)])
        unlearnt = np.append(is_event_day, False)
        made = forecast(with_tomorrow, weather.days, weather.degrees, unlearnt)
        return cls(made, weather.celsius).since(first_scored)

    def since(self, day: int) -> Outlook:
        """Return the part from a day on."""
        kept = self.forecast.since(day)
        return Outlook(kept, self.celsius[-len(kept.days) :])

    @property
    def tomorrow(self) -> Forecast:
        """The day after the data alone."""
        return self.forecast.since(self.forecast.days[-1])

    @property
    def backtest(self) -> Backtest:
        """The scores of the days before tomorrow."""
        return backtest(self.forecast, self.celsius)

    @property
    def temperature_note(self) -> str:
        """What temperature the backtest and tomorrow's forecast had, in a sentence or two."""
        tomorrow = clock.to_date(self.forecast.days[-1])
        if np.isnan(self.celsius).all():
            return "There is no outdoor temperature for these days, so they are forecast without."
        past = "The backtest uses the observed temperature, as if it had been forecast perfectly."
        if np.isfinite(self.celsius[-1]):
            return past
        return f"{past} There is no temperature forecast for {tomorrow}, so it is forecast without."


@dataclass(frozen=True, eq=False)
class Outdoors:
    """The temperature on a record's days and on the day after, which all its series share."""

    days: range
    degrees: Degrees | None
    celsius: Floats  # each day's mean, NaN where the model has no temperature

    @classmethod
    def of(cls, days: range, celsius: Floats) -> Outdoors:
        """Prepare a table of days × 24 °C."""
        means = ratio(np.nansum(celsius, axis=1), np.isfinite(celsius).sum(axis=1))
        known = np.where(days_with_temperature(celsius), means, np.nan)
        return cls(days, Degrees.of(celsius), known)


def series_of(house: House) -> list[str]:
    """Return what can be forecast: TOTAL for the house's use, then its loads' keys."""
    has_power = any(each.channel.has_power for each in house.meters)
    return [TOTAL] * has_power + [each.key for each in house.loads_with_power]


def first_scored_day(house: House, split: date | None) -> int:
    """Return the first whole day after the split that the other models use too.

    Raises InputError if the split lies outside the record.
    """
    return clock.day_of(Steps.of(house, split).split_minute - 1, house.timezone) + 1


def house_outlooks(house: House, keys: Sequence[str], first_scored: int) -> dict[str, Outlook]:
    """Return the outlook of each of these `series_of` a house from a day on, by its key."""
    first = min(first_scored, house.usage.days.stop)
    return {
        key: _total_outlook(house).since(first) if key == TOTAL else _outlook(house, key, first)
        for key in keys
    }


@kept_with_house()
def _total_outlook(house: House) -> Outlook:
    """A house's summary scores it from two different days."""
    return _outlook(house, TOTAL, house.usage.days.start)


def _outlook(house: House, key: str, first_scored: int) -> Outlook:
    return Outlook.of(hourly_kw(house, key), _outdoors(house), first_scored, house.is_event_day)


@kept_with_house()
def _outdoors(house: House) -> Outdoors:
    days = range(house.usage.days.start, house.usage.days.stop + 1)
    return Outdoors.of(days, outdoor_celsius(house, days))


def hourly_kw(house: House, key: str) -> Floats:
    """Return days × 24 kW of a load, or of the house's use for TOTAL. NaN is unknown."""
    if key == TOTAL:
        return hourly_use(house) / 1000
    return house.usage.mean_watts(key).astype(np.float64) / 1000
