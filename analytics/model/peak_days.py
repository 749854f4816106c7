"""Peak days: the hottest, the coldest, those of the highest load in a window, or listed dates."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Literal, cast, get_args

import numpy as np

from .arrays import Counts, Floats, Mask
from .clock import HOURS, to_day
from .house import House
from .temperature import daily_celsius, has_temperature
from .use import hourly_use

Ranking = Literal["hottest", "coldest", "highest"]
RANKINGS: tuple[Ranking, ...] = get_args(Ranking)
USUAL_COUNT = 10  # about as many events as a programme calls in a season
MOST_DAYS = 366

_RANKED = re.compile(rf"({'|'.join(RANKINGS)})(?::(\d{{1,4}}))?", re.ASCII)


@dataclass(frozen=True)
class PeakDays:
    """The `count` days that lead a ranking, or with no ranking the listed dates."""

    ranking: Ranking | None = None
    count: int = USUAL_COUNT
    dates: tuple[date, ...] = ()
    window: tuple[int, int] = (17 * 60, 20 * 60)  # of "highest", in minutes after midnight
    uncounted: tuple[str, ...] = ()  # the keys of loads that "highest" leaves out of the use

    @classmethod
    def parse(cls, text: str) -> PeakDays:
        """Read "hottest:10" or "2014-07-02,2014-07-23". Raise ValueError for anything else."""
        if found := _RANKED.fullmatch(re.sub(r"\s", "", text).lower()):
            peak = cls(cast(Ranking, found[1]), int(found[2] or USUAL_COUNT))
        else:
            try:
                dates = {date.fromisoformat(each) for each in text.replace(",", " ").split()}
            except ValueError:
                raise ValueError(
                    "give hottest:10, coldest:10, highest:10, or dates as in 2014-07-02,2014-07-23"
                ) from None
            peak = cls(None, len(dates), tuple(sorted(dates)))
        if not 1 <= peak.count <= MOST_DAYS:
            raise ValueError(f"choose from 1 to {MOST_DAYS} days")
        return peak

    def __str__(self) -> str:
        return f"{self.ranking}:{self.count}" if self.ranking else ",".join(map(str, self.dates))

    @property
    def needs_temperature(self) -> bool:
        """Whether the days are ranked by their mean temperature."""
        return self.ranking in ("hottest", "coldest")

    def described(self, found: int) -> str:
        """Return words such as "the 10 hottest days", when so many days were found."""
        count, days = f"{found:,} " * (found != 1), f"day{'s' * (found != 1)}"
        if self.ranking == "highest":
            start, end = (f"{each // 60 % HOURS:02}:{each % 60:02}" for each in self.window)
            other = ", not counting what can wait" * bool(self.uncounted)
            return f"the {count}{days} of highest load from {start} to {end}{other}"
        if self.ranking:
            return f"the {count}{self.ranking} {days}"
        return (
            f"{found:,} of the {self.count:,} listed days"
            if found < self.count
            else f"the {count}listed {days}"
        )

    def lack(self, house: House) -> str | None:
        """Return why a house's days cannot be ranked, and what to do about it, if they cannot."""
        if self.needs_temperature and not has_temperature(house):
            return (
                f"This house has no outdoor temperature, so its {self.ranking} days are unknown. "
                "Give it a weather file (on its Data page, or with --weather), or choose the days "
                "of highest load."
            )
        if self.ranking == "highest" and not any(each.channel.has_power for each in house.meters):
            return (
                "This house's meters say only when appliances are on, so its load is unknown. "
                "List the peak days by date instead."
            )
        return None

    def measure(self, house: House) -> Floats:
        """Return what each of a house's days is ranked by: its mean °C, or its kW in the window."""
        if self.needs_temperature:
            return daily_celsius(house)
        uncounted = sum(np.nan_to_num(house.usage.mean_watts(key)) for key in self.uncounted)
        return window_mean(hourly_use(house) - uncounted, self.window) / 1000

    def among(self, house: House, allowed: Mask) -> Mask:
        """Return which of a house's allowed days are peak days."""
        if self.ranking:
            return self.leading(self.measure(house), allowed)
        return allowed & np.isin(house.usage.days, [to_day(each) for each in self.dates])

    def leading(self, measure: Floats, allowed: Mask) -> Mask:
        """Return the allowed days that lead by a measure."""
        chosen = np.zeros_like(allowed)
        chosen[self.ranked(measure, allowed)[: self.count]] = True
        return chosen

    def ranked(self, measure: Floats, allowed: Mask) -> Counts:
        """Return the allowed days' indices, in order of a measure. On a tie, the earlier leads."""
        known = np.flatnonzero(allowed & np.isfinite(measure))
        signed = measure[known] if self.ranking == "coldest" else -measure[known]
        return known[np.argsort(signed, kind="stable")]


def window_mean(table: Floats, window: tuple[int, int]) -> Floats:
    """Return each day's mean in a window of minutes after its midnight, from a table of days × 24.

    The window may run into the next day. The mean is NaN unless all of its hours are known.
    """
    edges = np.clip(60 * np.arange(2 * HOURS + 1), *window)
    minutes, next_days = np.diff(edges), np.vstack([table[1:], np.full(HOURS, np.nan)])
    inside = np.hstack([table, next_days])[:, minutes > 0]
    return np.asarray(np.average(inside, axis=1, weights=minutes[minutes > 0]))
