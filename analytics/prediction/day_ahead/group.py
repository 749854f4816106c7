"""Tomorrow's forecast for a group of houses, which is made from their summed use.

Adding up the houses' own ranges would give one far too wide, as their errors partly cancel.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from ...describe.use import TOTAL
from ...errors import InputError
from ...model import clock
from ...model.arrays import Floats, ratio
from ...model.days import Days, all_days
from ...model.house import House
from ...model.temperature import outdoor_celsius
from ..steps import TRAINING_SHARE
from .expected import LIKE_DAYS, or_zero
from .online import recent_mean
from .outlook import Outdoors, Outlook, hourly_kw
from .tables import tomorrow_table

SILENT_DAYS = 14  # A house with no reading in so many days up to the group's last is left out.
# A day is the group's event day if over this share of its houses have an event. Fewer are gaps.
EVENT_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Member:
    """What a group's forecast needs of a house. The tables start on the same day."""

    timezone: str
    first_day: int
    kw: Floats  # its use, days × 24
    celsius: Floats  # the same, and it may run on for longer, as a forecast
    event_days: tuple[int, ...] = ()  # their numbers

    @classmethod
    def of(cls, house: House) -> Member:
        """Take it from a house."""
        days = range(house.usage.days.start, house.usage.days.stop + SILENT_DAYS + 1)
        tables = hourly_kw(house, TOTAL), outdoor_celsius(house, days)
        event_days = tuple(all_days(house)[house.is_event_day].tolist())
        return cls(house.timezone, days.start, *tables, event_days)

    def without(self, days: Collection[int]) -> Member:
        """Return it with its use unknown on these of its days."""
        kw = self.kw.copy() if days else self.kw
        for day in days:
            kw[day - self.first_day] = np.nan
        return replace(self, kw=kw)

    @property
    def reporting(self) -> Days:
        """The numbers of the days on which any of its use is known."""
        return self.first_day + np.flatnonzero(np.isfinite(self.kw).any(axis=1))


@dataclass(frozen=True, eq=False)
class GroupOutlook:
    """The outlook of the summed use of some of the houses that were asked for."""

    outlook: Outlook
    timezone: str  # that of most of them. Houses are added up by their own clock hours.
    houses: int
    left_out: int

    @property
    def hours(self) -> pd.DataFrame:
        """Tomorrow's rows of the frame `day_ahead`."""
        return tomorrow_table(TOTAL, self.outlook, self.timezone)

    @property
    def left_out_note(self) -> str:
        """A sentence on the houses that are left out, or nothing with none."""
        return bool(self.left_out) * (
            f"Left out, with no power readings in the {SILENT_DAYS} days before "
            f"{clock.to_date(self.outlook.forecast.days[-1])}: {self.left_out:,} of "
            f"{self.houses + self.left_out:,} houses."
        )


@dataclass(frozen=True, eq=False)
class SummedUse:
    """Some houses as one, up to the last day on which over half as many report as ever do."""

    whole: Member
    houses: int
    left_out: int  # as they fell silent

    @classmethod
    def of[T](cls, ids: Sequence[T], member_of: Callable[[T], Member]) -> SummedUse | None:
        """Add up houses, of which it holds one at a time. None if no house's use is known."""
        facts = [
            (each.reporting.astype(np.int32), each.first_day, each.timezone, each.event_days)
            for each in map(member_of, ids)
        ]
        reporting = np.concatenate([np.zeros(0, np.int32), *(own for own, *_ in facts)])
        days, counts = np.unique(reporting, return_counts=True)
        if not len(days):
            return None
        last = int(days[counts > counts.max() / 2][-1])
        kept, first_days, zones, event_days = zip(
            *(
                (id_, *rest)
                for id_, (own, *rest) in zip(ids, facts, strict=True)
                if ((own > last - SILENT_DAYS) & (own <= last)).any()
            ),
            strict=True,
        )
        span = range(min(first_days), last + 2)
        called = Counter(day for own in event_days for day in own)
        shared = {day for day, houses in called.items() if houses > EVENT_SHARE * len(kept)}
        usual = (each.without(set(each.event_days) - shared) for each in map(member_of, kept))
        kw, celsius = summed_kw(usual, span[:-1]), _mean_celsius(map(member_of, kept), span)
        zone = Counter(zones).most_common(1)[0][0]
        whole = Member(zone, span.start, kw, celsius, tuple(sorted(shared)))
        return cls(whole, len(kept), len(ids) - len(kept))

    def outlook(self, split: date | None = None) -> GroupOutlook:
        """Return their outlook. The backtest starts at `split`, or after TRAINING_SHARE of it."""
        whole = self.whole
        span = range(whole.first_day, whole.first_day + len(whole.celsius))
        first_scored = _first_scored(whole.kw, span[:-1], split)
        weather, is_event_day = (
            Outdoors.of(span, whole.celsius),
            np.isin(span[:-1], whole.event_days),
        )
        outlook = Outlook.of(whole.kw, weather, first_scored, is_event_day)
        return GroupOutlook(outlook, whole.timezone, self.houses, self.left_out)


def group_outlook(members: Sequence[Member], split: date | None = None) -> GroupOutlook | None:
    """Return the outlook of houses that are all at hand, or None if no house's use is known."""
    summed = SummedUse.of(members, lambda each: each)
    return summed.outlook(split) if summed else None


def summed_kw(members: Iterable[Member], days: range) -> Floats:
    """Return the houses' summed kW in each hour that over half of them report, and else NaN.

    So that a gap is no dip, a silent house counts at its recent mean for that hour, and one whose
    record has not begun counts as the mean of the others.
    """
    total, reporting, counted = np.zeros((3, len(days), clock.HOURS))
    houses = 0
    for each in members:
        houses += 1
        kw = _on_days(each.kw, each.first_day, days)
        is_known = ~np.isnan(kw)
        filled = kw if is_known.all() else np.where(is_known, kw, recent_mean(kw, LIKE_DAYS))
        total += or_zero(filled)
        reporting += is_known
        counted += ~np.isnan(filled)
    return np.where(reporting > houses / 2, ratio(total * houses, counted), np.nan)


def _mean_celsius(members: Iterable[Member], days: range) -> Floats:
    total, counted = np.zeros((2, len(days), clock.HOURS))
    for each in (each for each in members if len(each.celsius)):
        celsius = _on_days(each.celsius, each.first_day, days)
        total += or_zero(celsius)
        counted += ~np.isnan(celsius)
    return ratio(total, counted)


def _on_days(table: Floats, first_day: int, days: range) -> Floats:
    """Return a table that starts on `first_day`, within `days`, with a row for each of them."""
    placed, at = np.full((len(days), clock.HOURS), np.nan), first_day - days.start
    placed[at : at + len(table)] = table[: len(days) - at]
    return placed


def _first_scored(kw: Floats, days: range, split: date | None) -> int:
    if split is None:
        known = np.flatnonzero(np.isfinite(kw).any(axis=1))
        return days[known[int(TRAINING_SHARE * len(known))]] if len(known) else days.stop
    if clock.to_day(split) not in days[1:]:
        raise InputError(
            f"The split, {split}, must fall after the first day of data and no later than the "
            f"last. The data runs from {clock.to_date(days[0])} to {clock.to_date(days[-1])}."
        )
    return clock.to_day(split)
