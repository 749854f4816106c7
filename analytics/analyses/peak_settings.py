"""The settings of the peak: its window in the day, and the days that count as peak days."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from ..flexibility.plan import LONGEST_WINDOW, EventWindow, clock_time
from ..model.clock import MINUTES_A_DAY
from ..model.house import House
from ..model.peak_days import PeakDays
from .settings import BadSetting, Settings


def minutes_of(time: str) -> int:
    """Return the minutes after midnight of a time such as "17" or "17:30"."""
    if not (found := re.fullmatch(r"([01]?\d|2[0-3])(?::([03]0))?", time, re.ASCII)):
        raise ValueError("give a time on the hour or the half hour, as in 17:30")
    return 60 * int(found[1]) + int(found[2] or 0)


Time = Annotated[
    str, BeforeValidator(str), AfterValidator(lambda time: clock_time(minutes_of(time)))
]


def _tidy_peak_days(value: object) -> str | None:
    """In Python and in JSON, dates may come as a list. "all" is the same as unset."""
    if value is None or (isinstance(value, str) and value.strip().lower() == "all"):
        return None
    items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    texts = [f"{each:%Y-%m-%d}" if isinstance(each, date) else str(each) for each in items]
    return str(PeakDays.parse(",".join(texts)))


PeakDaysText = Annotated[str | None, BeforeValidator(_tidy_peak_days)]

AUTO = "auto"  # stands for the peak days that suit the house


def _tidy_or_auto(value: object) -> str | None:
    return AUTO if isinstance(value, str) and value == AUTO else _tidy_peak_days(value)


AutoPeakDays = Annotated[
    str | None,
    BeforeValidator(_tidy_or_auto),
    Field(
        description="The days that are replayed, among those that the other settings allow: 'all', "
        "'hottest:10', 'coldest:10', 'highest:10' by the load in the peak, or dates. 'auto' is the "
        "hottest or the coldest, or with no temperature the highest."
    ),
]


class PeakSettings(Settings):
    """The peak's window, and the peak days."""

    peak_days: PeakDaysText = Field(
        default=None,
        description="Count only peak days, among those that the other settings allow: "
        "'hottest:10' or 'coldest:10' by mean temperature, 'highest:10' by the load in the peak, "
        "or dates as in '2014-07-02,2014-07-23'.",
    )
    peak: Time = Field(
        default=clock_time(EventWindow().start),
        description="When the peak starts by the local clock, on the hour or the half hour.",
    )
    hours: Annotated[float, Field(ge=0.5, le=LONGEST_WINDOW // 60, multiple_of=0.5)] = Field(
        default=EventWindow().length / 60, description="How long the peak lasts, in half hours."
    )

    @property
    def window(self) -> EventWindow:
        """The peak's time of day."""
        start = minutes_of(self.peak)
        return EventWindow(start, (start + round(60 * self.hours)) % MINUTES_A_DAY)

    @property
    def chosen_peak_days(self) -> PeakDays | None:
        """The peak days, if only those are counted and it takes no house to tell which."""
        if not self.peak_days or self.peak_days == AUTO:
            return None
        peak = PeakDays.parse(self.peak_days)
        if peak.ranking == "highest":
            return replace(peak, window=self.window.minutes)
        return peak

    def check_house(self, house: House) -> None:
        super().check_house(house)
        if (peak := self.chosen_peak_days) and (lack := peak.lack(house)):
            raise BadSetting("peak_days", lack)
