"""The part of a link that chooses the preset and the days, which rules and clusters share."""

from collections.abc import Mapping
from datetime import date
from typing import Any, Literal, Self

from pydantic import ValidationInfo, field_validator, model_validator

from analytics.associations.presets import PRESETS, Preset
from analytics.model.days import DayCount, DaySelection, DayType, Season
from services.runs import Run
from services.runtime.cache import cached
from services.views.query import ViewQuery


class PeriodQuery(ViewQuery):
    start: date | None = None
    end: date | None = None
    days: DayType = "all"
    season: Season | None = None

    @field_validator("end")
    @classmethod
    def _follows_start(cls, end: date | None, info: ValidationInfo) -> date | None:
        if end and (start := info.data.get("start")) and end < start:
            raise ValueError("the last day is before the first")
        return end


class DaysQuery(PeriodQuery):
    """Where a link leaves out a field that presets set, it has the value of the link's preset."""

    preset: Literal["default", "paper"] = "default"
    away: bool = False  # whether away days are kept

    @classmethod
    def set_by(cls, preset: Preset) -> dict[str, Any]:
        return {"away": preset.days.away}

    @model_validator(mode="before")
    @classmethod
    def _from_preset(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        return cls.set_by(PRESETS.get(str(given.get("preset")), PRESETS["default"])) | dict(given)

    def values(self) -> dict[str, Any]:
        usual = self.set_by(self.method)
        plain = {field: each for field, each in super().values().items() if field not in usual}
        own = {field: getattr(self, field) for field in usual}
        return plain | {field: each for field, each in own.items() if each != usual[field]}

    def changed(self, **values: Any) -> Self:
        """Another preset brings its own values."""
        is_other = values.get("preset", self.preset) != self.preset
        return super().changed(
            **dict.fromkeys(self.set_by(self.method) if is_other else ()) | values
        )

    @property
    def paper(self) -> bool:
        return self.preset == "paper"

    @property
    def method(self) -> Preset:
        return PRESETS[self.preset]

    @property
    def selection(self) -> DaySelection:
        return DaySelection(self.start, self.end, self.days, self.season, self.away)

    def shared(self) -> dict[str, Any]:
        """The run, preset and days, for a link to another page that takes them."""
        return {
            name: each for name, each in self.values().items() if name in DaysQuery.model_fields
        }


def count_days(run: Run, selection: DaySelection) -> DayCount:
    return cached(run, ("days", selection), lambda: DayCount.of(run.house, selection))
