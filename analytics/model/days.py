"""Which days rules and clusters are counted over."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from .away import absences, quiet_days
from .channels import Kind
from .clock import to_date, to_day
from .house import House
from .keeping import kept_with_house
from .peak_days import PeakDays
from .temperature import degree_unit, in_degrees

DayType = Literal["all", "weekdays", "weekends"]
Season = Literal["winter", "spring", "summer", "autumn"]
AwayRule = Literal["evidence", "quiet"]
Days = NDArray[np.int64]

DAY_TYPES: tuple[DayType, ...] = get_args(DayType)
SEASONS: tuple[Season, ...] = get_args(Season)
FIRST_MONDAY = 4  # 1970-01-05


@dataclass(frozen=True)
class DaySelection:
    """A filter on local days. By default it keeps all but away days and event days."""

    start: date | None = None
    end: date | None = None  # inclusive
    day_type: DayType = "all"
    season: Season | None = None
    away: bool = False  # whether away days are kept
    but_season: Season | None = None  # left out
    away_rule: AwayRule = "evidence"
    peak: PeakDays | None = None  # keeps only these, of the observed days that the rest allows
    events: bool = False  # whether event days are kept

    def mask(self, house: House) -> NDArray[np.bool_]:
        """Return whether each of `house.usage.days` is selected."""
        days = all_days(house)
        chosen = np.ones(len(days), np.bool_) if self.away else ~away_mask(house, self.away_rule)
        if not self.events:
            chosen &= ~house.is_event_day
        if self.start is not None:
            chosen &= days >= to_day(self.start)
        if self.end is not None:
            chosen &= days <= to_day(self.end)
        if self.day_type != "all":
            chosen &= (weekdays(days) > 5) == (self.day_type == "weekends")
        if self.season is not None:
            chosen &= seasons(days, house.is_southern) == SEASONS.index(self.season) + 1
        if self.but_season is not None:
            chosen &= ~replace(EVERY_DAY, season=self.but_season).mask(house)
        if self.peak is not None:
            is_observed = house.usage.observed[watched_rows(house)].any(axis=(0, 2))
            chosen = self.peak.among(house, chosen & is_observed)
        return chosen

    def counted(self, house: House) -> Days:
        """Return the indices of the selected days on which any watched channel was observed."""
        reporting = days_with_any(house.usage.observed[watched_rows(house)])
        return reporting[self.mask(house)[reporting]]

    def event_days(self, house: House) -> NDArray[np.bool_]:
        """Return which event days are selected or, if they are left out, would be with all kept."""
        if not house.is_event_day.any():
            return house.is_event_day
        kept = self if self.events else replace(self, events=True, away=True)
        return house.is_event_day & kept.mask(house)


EVERY_DAY = DaySelection(away=True, events=True)
# The grid's peak comes on away days too. A curtailed day is no evidence of what could be curtailed.
REPLAYABLE_DAYS = DaySelection(away=True)


@dataclass(frozen=True)
class DayCount:
    """How many days a selection counts, and how many it leaves out and why."""

    selection: DaySelection
    record: tuple[date, date]  # the house's first and last day
    counted: int
    away: int  # the away days that the other filters let through
    silent: int  # the days that the filters let through, on which nothing was observed
    dates: tuple[date, ...] = ()  # those counted, if they are peak days
    span: tuple[float, float] | None = None  # of the °C or kW that they were ranked by
    unranked: int = 0  # the days that would be counted but for the peak, and lack that figure
    events: int = 0  # the event days that the other filters let through
    zone: str = "UTC"  # the house's, which settles the unit of its temperatures

    @property
    def peak_text(self) -> str | None:
        """Such as "the 10 hottest days (averaging 24.1 to 27.0 °C)", if peak days are counted."""
        if (peak := self.selection.peak) is None:
            return None
        if self.span is None:
            return peak.described(self.counted)
        span, digits, unit = np.array(self.span), 2, "kW"
        if peak.needs_temperature:
            span, digits, unit = in_degrees(span, self.zone), 1, degree_unit(self.zone)
        ends = " to ".join(dict.fromkeys(f"{each:.{digits}f}" for each in span))
        return f"{peak.described(self.counted)} (averaging {ends} {unit})"

    @property
    def unranked_text(self) -> str:
        """A sentence on the days that could not be ranked, or none."""
        is_weather = self.selection.peak and self.selection.peak.needs_temperature
        why = "no temperature" if is_weather else "a gap in the peak"
        return f"Days not ranked, with {why}: {self.unranked:,}." if self.unranked else ""

    @classmethod
    def of(cls, house: House, selection: DaySelection) -> DayCount:
        """Count a house's days under a selection."""
        at_home, with_away = (replace(selection, away=away) for away in (False, True))
        home, every = at_home.counted(house), with_away.counted(house)
        counted, peak = every if selection.away else home, selection.peak
        measure, unranked = np.empty(0), 0
        if peak and peak.ranking:
            daily, allowed = peak.measure(house), replace(selection, peak=None).counted(house)
            measure, unranked = daily[counted], int(np.isnan(daily[allowed]).sum())
        return cls(
            selection,
            record=(to_date(house.usage.days[0]), to_date(house.usage.days[-1])),
            counted=len(counted),
            away=len(np.setdiff1d(every, home)),
            silent=int(with_away.mask(house).sum()) - len(every),
            dates=tuple(map(to_date, all_days(house)[counted])) if peak else (),
            span=(float(measure.min()), float(measure.max())) if len(measure) else None,
            unranked=unranked,
            events=int(selection.event_days(house)[EVERY_DAY.counted(house)].sum()),
            zone=house.timezone,
        )


def all_days(house: House) -> Days:
    """Return the day number of each day in the house's usage matrix."""
    return np.arange(house.usage.days.start, house.usage.days.stop, dtype=np.int64)


def load_rows(house: House) -> list[int]:
    """Return the rows of the usage matrix that hold loads."""
    return [row for row, each in enumerate(house.appliances) if each.kind is Kind.LOAD]


def watched_rows(house: House) -> list[int]:
    """Return the rows that hold loads, or in a house with none, its other meters."""
    return [house.usage.keys.index(each.key) for each in house.watched]


def days_with_any(flags: NDArray[np.bool_]) -> Days:
    """Return the indices of the days with any flag set, in a table of channels × days × 24."""
    return np.flatnonzero(np.logical_or.reduce(flags).any(axis=1))


def away_mask(house: House, rule: AwayRule = "evidence") -> NDArray[np.bool_]:
    """Return whether the home seems to be away on each day."""
    return _away_mask(house, rule).copy()


@kept_with_house()
def _away_mask(house: House, rule: AwayRule) -> NDArray[np.bool_]:
    is_weekend = weekdays(all_days(house)) > 5
    return absences(house, is_weekend) if rule == "evidence" else quiet_days(house)


def weekdays(days: Days) -> Days:
    """Return each day's weekday, from 1 for Monday to 7 for Sunday."""
    return (days - FIRST_MONDAY) % 7 + 1


def weeks(days: Days) -> Days:
    """Return each day's ISO week, 1 to 53. A week belongs to the year of its Thursday."""
    thursday = (days + 4 - weekdays(days)).astype("datetime64[D]")
    return (thursday - thursday.astype("datetime64[Y]")).astype(np.int64) // 7 + 1


def months(days: Days) -> Days:
    """Return each day's month, from 1 for January to 12 for December."""
    return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12 + 1


def seasons(days: Days, is_southern: bool) -> Days:
    """Return each day's meteorological season, from 1 for winter to 4 for autumn."""
    return (months(days) // 3 + 2 * is_southern) % 4 + 1
