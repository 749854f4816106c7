"""The part of a link that chooses the preset and the days, which rules and clusters share."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Literal, Self

from pydantic import ValidationInfo, field_validator, model_validator

from analytics.associations.days import (
    DaySelection,
    DayType,
    Season,
    days_with_any,
    mined_rows,
)
from analytics.associations.presets import PRESETS, Preset
from services.cache import cached
from services.runs import Run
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


@dataclass(frozen=True)
class DayCount:
    selected: int  # the selected days on which any appliance was observed
    away: int  # the away days that the other filters let through
    keeps_away: bool
    silent: int  # the days that the filters let through, on which nothing was observed

    @property
    def sentence(self) -> str:
        days = f"{self.selected:,} {'day' if self.selected == 1 else 'days'}"
        away = f"{self.away:,} away {'day' if self.away == 1 else 'days'}"
        if self.away:
            days += f", {'including' if self.keeps_away else 'leaving out'} {away}"
        is_patchy = self.silent > max(self.selected / 10, 2)
        return f"Over {days}." + f" Another {self.silent:,} have no data." * is_patchy


def count_days(run: Run, selection: DaySelection) -> DayCount:
    def count() -> DayCount:
        house = run.house
        reporting = days_with_any(house.usage.observed[mined_rows(house)])
        home, every = (
            int(replace(selection, away=away).mask(house)[reporting].sum())
            for away in (False, True)
        )
        silent = int(replace(selection, away=True).mask(house).sum()) - every
        return DayCount(every if selection.away else home, every - home, selection.away, silent)

    return cached(run, ("days", selection), count)
