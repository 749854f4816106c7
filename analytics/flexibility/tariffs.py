"""Prices per kWh: one flat, to compare with, and others by half hour, day type and season."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..model.arrays import Floats
from ..model.clock import MINUTES_A_DAY
from ..model.days import SEASONS, Days, DayType, Season, seasons, weekdays
from ..model.spans import Times
from .plan import SLOT_MINUTES, SLOTS_A_DAY

MOST_RATES = 2 * len(SEASONS) * SLOTS_A_DAY  # enough for a price in every half hour
HIGHEST_PRICE = 1e9
LONGEST_CURRENCY = 8


@dataclass(frozen=True)
class Rate:
    """A price per kWh from `start` to `end`, in minutes after midnight.

    It may pass midnight, and equal times mean all day. Each half hour goes by the type and season
    of its own calendar day.
    """

    start: int
    end: int
    price: float
    days: DayType = "all"
    season: Season | None = None


@dataclass(frozen=True)
class Tariff:
    """A flat price and time-of-use prices, per kWh. Bad values raise InputError."""

    name: str
    currency: str  # any short text: it is only shown
    flat: float  # the single price to compare with
    standard: float  # the time-of-use price where no rate applies
    rates: tuple[Rate, ...] = ()  # where they overlap, the later one applies

    def __post_init__(self) -> None:
        if not 0 < len(self.currency) <= LONGEST_CURRENCY:
            raise InputError(f"A currency needs 1 to {LONGEST_CURRENCY} characters, such as USD.")
        if len(self.rates) > MOST_RATES:
            raise InputError(f"A tariff has at most {MOST_RATES} rates.")
        prices = self.flat, self.standard, *(rate.price for rate in self.rates)
        if not all(abs(price) < HIGHEST_PRICE for price in prices):
            raise InputError("A price must be a number under a billion.")
        times = [time for rate in self.rates for time in (rate.start, rate.end)]
        if any(time not in range(0, MINUTES_A_DAY, SLOT_MINUTES) for time in times):
            raise InputError("A rate starts and ends on the hour or the half hour.")

    def table(self) -> Floats:
        """Return the time-of-use prices as 4 seasons × (weekdays, weekends) × 48 half hours."""
        table = np.full((len(SEASONS), 2, SLOTS_A_DAY), self.standard, np.float64)
        for rate in self.rates:
            length = (rate.end - rate.start) % MINUTES_A_DAY or MINUTES_A_DAY
            starts = np.arange(rate.start, rate.start + length, SLOT_MINUTES)
            slots = starts // SLOT_MINUTES % SLOTS_A_DAY
            in_season = [rate.season in (None, each) for each in SEASONS]
            on_day = [rate.days in ("all", each) for each in ("weekdays", "weekends")]
            table[np.ix_(np.array(in_season), np.array(on_day), slots)] = rate.price
        return table

    def prices(self, days: Days, minutes: Times, is_southern: bool) -> Floats:
        """Return the time-of-use price at so many `minutes` from the midnight of each of `days`.

        Days count from 1970, and the two arrays are broadcast together. The minutes may reach into
        another day. `is_southern` gives the hemisphere, for the seasons.
        """
        days, slots = days + minutes // MINUTES_A_DAY, minutes // SLOT_MINUTES % SLOTS_A_DAY
        calendar = np.arange(days.min(), days.max() + 1)
        is_weekend = (weekdays(calendar) > 5).astype(np.int64)
        by_day = self.table()[seasons(calendar, is_southern) - 1, is_weekend]
        return by_day[days - days.min(), slots]


NO_CURRENCY = "¤"  # the sign for any currency

# Made up, and never to be changed: links that name no tariff are priced by it.
EXAMPLE_TARIFF = Tariff(
    "Example (made-up prices)",
    NO_CURRENCY,
    flat=0.28,
    standard=0.25,
    rates=(Rate(23 * 60, 7 * 60, 0.15), Rate(17 * 60, 20 * 60, 0.45, "weekdays")),
)
