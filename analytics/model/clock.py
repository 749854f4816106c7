"""Time as whole numbers.

A *minute* counts UTC minutes since 1970 and a *month* counts UTC months since then. A *day* counts
local calendar days since 1970-01-01. Spans include their start and exclude their end.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .arrays import ratio

HOURS = 24
MINUTES_A_DAY = 1440
EPOCH = date(1970, 1, 1)
QUARTER = 15  # Every zone's offset, and every clock change, falls on a quarter of an hour.
_ERA = 128 * MINUTES_A_DAY  # Clock changes are looked up, and remembered, for this long at a time.
_LOOKED_UP = 200 * 365 * MINUTES_A_DAY  # either side of 1970


def month_of(minute: int) -> int:
    """Return the month in which a minute falls."""
    return _month_of_day(minute // MINUTES_A_DAY)


@lru_cache(maxsize=4096)
def _month_of_day(day: int) -> int:
    return int(np.datetime64(int(day), "D").astype("datetime64[M]").astype(np.int64))


@cache
def month_start(month: int) -> int:
    """Return the first minute of a month."""
    return int(np.datetime64(month, "M").astype("datetime64[m]").astype(np.int64))


def months_in(start: int, end: int) -> range:
    """Return the months that a span of minutes touches."""
    return range(month_of(start), month_of(end - 1) + 1) if end > start else range(0)


def to_date(day: int) -> date:
    """Return the date of a day number."""
    return EPOCH + timedelta(days=int(day))


def to_day(when: date) -> int:
    """Return the day number of a date."""
    return (when - EPOCH).days


def to_local(minute: int, zone: str) -> datetime:
    """Return a minute as a datetime in a time zone."""
    return datetime.fromtimestamp(int(minute) * 60, ZoneInfo(zone))


def same_time(minute: int, zone: str, other: str) -> int:
    """Return the minute at which the `other` zone's clock shows what `zone`'s does at this one."""
    return int(to_local(minute, zone).replace(tzinfo=ZoneInfo(other)).timestamp()) // 60


def day_of(minute: int, zone: str) -> int:
    """Return the local day in which a minute falls."""
    return to_day(to_local(minute, zone).date())


def day_start(day: int, zone: str) -> int:
    """Return the first minute of a local day."""
    return int(datetime.combine(to_date(day), time(), ZoneInfo(zone)).timestamp()) // 60


def wall_minutes(minutes: NDArray[np.int64], zone: str) -> NDArray[np.int64]:
    """Return what the local clock reads at each minute, as minutes since its 1970-01-01 00:00."""
    if not len(minutes):
        return minutes
    # A stray date must neither overflow nor make every era up to it be searched.
    bounded = minutes.clip(-_LOOKED_UP, _LOOKED_UP)
    era_of = bounded // _ERA
    eras = (np.bincount(era_of - era_of.min()).nonzero()[0] + era_of.min()).tolist()
    since, offsets = np.array([change for era in eras for change in _offsets(era, zone)]).T
    return minutes + offsets[np.searchsorted(since, bounded, side="right") - 1]


@cache
def _offsets(era: int, zone: str) -> tuple[tuple[int, int], ...]:
    """An era's offsets from UTC in minutes, each after the minute from which it applies."""

    def offset(minute: int) -> int:
        return (to_local(minute, zone).utcoffset() or timedelta()) // timedelta(minutes=1)

    found = [(era * _ERA, offset(era * _ERA))]
    for start in range(era * _ERA, (era + 1) * _ERA, MINUTES_A_DAY):
        if (later := offset(start + MINUTES_A_DAY)) != found[-1][1]:
            day = range(start, start + MINUTES_A_DAY + 1)
            found.append((day[bisect_left(day, True, key=lambda at: offset(at) == later)], later))
    return tuple(found)


@dataclass(frozen=True)
class HourSlots:
    """The local clock hours of a span of days.

    The repeated autumn hour is one slot of 120 minutes, and the skipped spring hour an empty one.
    """

    start: int
    end: int
    days: range
    edges: NDArray[np.int64]  # the minutes from `start` at which the clock shows another hour
    slots: NDArray[np.int64]  # that hour's index in the flattened days × 24 table

    @classmethod
    def of(cls, days: range, zone: str) -> HourSlots:
        """Return the hours of these local days in a time zone."""
        start, end = day_start(days.start, zone), day_start(days.stop, zone)
        hours = wall_minutes(np.arange(start, end, QUARTER), zone) // 60 - days.start * HOURS
        hours = hours.clip(0, len(days) * HOURS - 1)
        changes = np.flatnonzero(np.diff(hours, prepend=-1))
        return cls(start, end, days, changes * QUARTER, hours[changes])

    @cached_property
    def longest_step(self) -> int:
        """The longest step, in minutes from `start`, that never straddles two clock hours."""
        return math.gcd(60, int(np.gcd.reduce(self.edges)))

    def total(
        self, values: NDArray[np.bool_] | NDArray[np.float32], step: int = 1
    ) -> NDArray[np.float64]:
        """Return a days × 24 table of the sum of a value over each hour's minutes.

        `values` has one for each `step` minutes from `start` to `end`.
        """
        exact = np.uint8 if values.dtype == np.bool_ else np.float64
        sums = np.add.reduceat(values, self.edges // step, dtype=exact) * exact(step)
        table = np.bincount(self.slots, sums.astype(np.float64), len(self.days) * HOURS)
        return table.astype(np.float64).reshape(-1, HOURS)

    def mean(self, values: NDArray[np.float32], step: int = 1) -> NDArray[np.float64]:
        """Return a days × 24 table of the mean of each hour's known values, as for `total`."""
        return ratio(self.total(np.nan_to_num(values), step), self.total(~np.isnan(values), step))


@cache
def zone_names() -> dict[str, str]:
    """Return every IANA zone, by its name in lower case."""
    return {name.lower(): name for name in sorted(available_timezones() - {"localtime", "Factory"})}


def find_zone(name: str) -> str:
    """Return a zone's proper name, however it was capitalised, or raise InputError."""
    try:
        return zone_names()[name.strip().replace(" ", "_").lower()]
    except KeyError:
        raise InputError(
            f"'{name}' is not a time zone. Use a name such as Europe/London or America/New_York."
        ) from None


def is_southern(zone: str) -> bool:
    """Return whether the zone's main city lies south of the equator."""
    return _place(zone)[1].startswith("-")


def has_place(zone: str) -> bool:
    """Return whether a zone is that of some place, as UTC and fixed offsets are not."""
    return bool(_place(zone)[1])


def is_in_us(zone: str) -> bool:
    """Return whether a zone is in the United States, where temperatures are told in °F."""
    return _place(zone)[0] == "US"


@cache
def _place(zone: str) -> tuple[str, str]:
    """Return a zone's country code and its main city's coordinates, or empty texts."""
    folder = files("tzdata").joinpath("zoneinfo")
    table = folder.joinpath("zone.tab").read_text(encoding="utf-8")
    rows = (line.split("\t") for line in table.splitlines() if not line.startswith("#"))
    places = {row[2]: (row[0], row[1]) for row in rows}
    # The table leaves out other names for a zone, such as Australia/Canberra.
    rules = folder.joinpath("tzdata.zi").read_text(encoding="utf-8")
    links = (line.split() for line in rules.splitlines() if line.startswith("L "))
    proper = {alias: name for _, name, alias in links}
    return places.get(zone, places.get(proper.get(zone, ""), ("", "")))
