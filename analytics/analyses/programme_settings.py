"""The settings of a programme."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field, field_validator

from ..model.peak_days import PeakDays
from .days import PeriodSettings
from .peak_settings import PeakDaysText
from .plan_settings import StrategySettings

USUAL_PEAK_DAYS = str(PeakDays("highest"))


class GroupDaysSettings(PeriodSettings):
    """A group's peak: its window, and its days."""

    peak_days: PeakDaysText = Field(
        default=None,
        description="The group's peak days, among those that the other settings allow: "
        "'highest:10' by its load in the peak, 'hottest:10' or 'coldest:10' by mean temperature, "
        "or dates as in '2014-07-02,2014-07-23'. Unset, 'highest:10'.",
    )

    @field_validator("peak_days", mode="before")
    @classmethod
    def _is_not_all(cls, text: object) -> object:
        if isinstance(text, str) and text.strip().lower() == "all":
            raise ValueError("a programme is sized on peak days, such as highest:60")
        return text

    @field_validator("peak", "hours")
    @classmethod
    def _is_whole(cls, value: str | float) -> str | float:
        if str(value).endswith((":30", ".5")):
            raise ValueError("a programme is sized in whole clock hours")
        return value

    @property
    def group_peak(self) -> PeakDays:
        """The peak days, with the window that their load is measured in."""
        start, peak = self.window.start, PeakDays.parse(self.peak_days or USUAL_PEAK_DAYS)
        return replace(peak, window=(start, start + self.window.length))


class SizingSettings(StrategySettings, GroupDaysSettings):
    """All that the houses' replays depend on."""


class ProgrammeSettings(SizingSettings):
    """A programme, and how many would join it."""

    enrolment: Annotated[int, Field(ge=1, le=10**8)] | None = Field(
        default=None, description="The participants to scale to. Unset, these houses."
    )


class TargetSettings(SizingSettings):
    """A programme, and what it should reach."""

    target: Annotated[float, Field(gt=0, le=1e9)] | None = Field(
        default=None, description="The kW to choose houses for, on 9 peak days in 10."
    )
