"""The settings that choose the days and the preset, which several analyses share."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Any, Literal

from pydantic import Field, ValidationInfo, field_validator, model_validator

from ..associations.presets import PRESETS, Preset
from ..model.days import AwayRule, DayCount, DaySelection, DayType, Season
from ..model.house import House
from .peak_settings import PeakSettings
from .settings import Settings


def peak_notes(house: House, selection: DaySelection) -> list[str]:
    """Return sentences that name a selection's peak days, if it has any."""
    if not selection.peak:
        return []
    days = DayCount.of(house, selection)
    which = f"{days.peak_text}: {', '.join(map(str, days.dates))}" if days.counted else "none"
    return [f"Peak days: {which}.", days.unranked_text]


class DateSettings(Settings):
    """A span of local days."""

    start: date | None = Field(default=None, description="The first day. Unset, the record's.")
    end: date | None = Field(default=None, description="The last day. Unset, the record's.")

    @field_validator("end")
    @classmethod
    def _follows_start(cls, end: date | None, info: ValidationInfo) -> date | None:
        if end and (start := info.data.get("start")) and end < start:
            raise ValueError("the last day is before the first")
        return end


class PeriodSettings(PeakSettings, DateSettings):
    """The days of one type and season within a span, or the peak days among them."""

    days: DayType = Field(default="all", description="The type of day that is counted.")
    season: Season | None = Field(default=None, description="Count only this season's days.")

    @property
    def selection(self) -> DaySelection:
        """The chosen days, with any away days among them, and without event days."""
        peak = self.chosen_peak_days
        return DaySelection(self.start, self.end, self.days, self.season, away=True, peak=peak)

    def notes(self, house: House) -> list[str]:
        return peak_notes(house, self.selection)


class DaysSettings(PeriodSettings):
    """A period and a preset. A setting that presets set has the preset's value unless given."""

    preset: Literal["default", "paper"] = Field(
        default="default",
        description="Coload's defaults, or the associations paper's. A given setting overrides it.",
    )
    away: bool = Field(
        default=PRESETS["default"].days.away,
        description="Whether days on which nobody seems to be at home are counted.",
    )
    away_rule: AwayRule = Field(
        default="evidence",
        description="What makes a day away. With 'quiet', every quiet day is, as in version 0.1.0.",
    )
    event_days: bool = Field(
        default=PRESETS["default"].days.events,
        description="Whether the days of demand-response events are counted.",
    )

    @classmethod
    def set_by(cls, preset: Preset) -> dict[str, Any]:
        """Return the settings that a preset sets, with its values."""
        return {"away": preset.days.away, "event_days": preset.days.events}

    @model_validator(mode="before")
    @classmethod
    def _from_preset(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        usual = PRESETS[cls.model_fields["preset"].default]
        return cls.set_by(PRESETS.get(str(given.get("preset")), usual)) | dict(given)

    def defaults(self) -> dict[str, Any]:
        return super().defaults() | self.set_by(self.method)

    @property
    def method(self) -> Preset:
        """The chosen preset."""
        return PRESETS[self.preset]

    @property
    def selection(self) -> DaySelection:
        """The days that are counted."""
        period = super().selection
        return replace(period, away=self.away, away_rule=self.away_rule, events=self.event_days)
