"""The Prediction page's link: the models' settings, and what is shown of them."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, Field, StringConstraints, field_validator

from analytics.model.house import Appliance, House, Role
from analytics.prediction.scores import Model, Task
from analytics.prediction.settings import (
    MAX_K,
    MAX_M,
    Certainty,
    ForecastSettings,
    SpmmSettings,
    SweepSettings,
)
from services.runs import Run
from services.views.query import BadLink, Key, Many, Sort, ViewQuery, as_text, check_keys

Tab = Literal["scores", "timeline", "sequences", "forecaster", "next", "sweep"]
CaseName = Annotated[
    str, StringConstraints(pattern=r"^(state|failed_sensor|mains_assisted|[1-9]\d{0,3}min)$")
]
SETTINGS = ("m", "k", "r", "certainty", "split", "bands")
_DEFAULT = SpmmSettings()


@dataclass(frozen=True)
class Case:
    """One of the things that the forecaster predicts as on or off."""

    task: Task
    horizon: int  # steps
    minutes: int


class PredictionQuery(ViewQuery):
    tab: Tab = "scores"
    m: int = Field(_DEFAULT.m, ge=1, le=MAX_M)
    k: int = Field(_DEFAULT.k, ge=2, le=MAX_K)
    r: float = Field(_DEFAULT.r, ge=0, lt=1)
    certainty: Certainty = _DEFAULT.certainty
    split: date | None = None
    bands: Many[str] = ()  # each an appliance's key and its watts, as in fridge:0:5:30
    chart: Literal["state", "failed_sensor", "energy"] = "state"
    table: Model = Model.SPMM
    columns: Literal["paper", "baselines"] = "paper"
    model: Literal["spmm", "forecaster"] = "spmm"
    task: CaseName = "state"
    appliance: Key | None = None
    day: date | None = None
    at: AwareDatetime | None = None
    holding: Key | None = None
    state_sort: Sort | None = None
    energy_sort: Sort | None = None
    failed_sort: Sort | None = None
    sequence_sort: Sort | None = None
    behind_sort: Sort | None = None
    forecast_sort: Sort | None = None
    next_sort: Sort | None = None
    sweep_sort: Sort | None = None

    @field_validator("bands")
    @classmethod
    def _canonical(cls, bands: tuple[str, ...]) -> tuple[str, ...]:
        """Bands that mean the same are written the same, so that they share one result."""
        by_key = sorted(dict(map(_parse_bands, bands)).items())
        return tuple(":".join([key, *map(as_text, watts)]) for key, watts in by_key)

    def changed(self, **values: Any) -> Self:
        """A clicked step belongs to its day, a filter to its appliance, and a horizon to m."""
        dropped = {"day": "at", "appliance": "holding", "m": "task"}
        return super().changed(**{dropped[f]: None for f in dropped if f in values} | values)

    @property
    def spmm(self) -> SpmmSettings:
        bands = tuple(map(_parse_bands, self.bands))
        return SpmmSettings(self.m, self.k, self.r, self.certainty, self.split, bands)

    @property
    def forecaster(self) -> ForecastSettings:
        return ForecastSettings(self.split, self.m)

    def sweep(self, house: House) -> SweepSettings:
        return SweepSettings.around(self.spmm, house)

    def cases(self, house: House) -> dict[str, Case]:
        """By their names in a link."""
        step = house.step
        states = {
            "state" if each == self.m else f"{each * step}min": Case(Task.STATE, each, each * step)
            for each in sorted(self.forecaster.horizons(step))
        }
        blind = [Task.FAILED_SENSOR, *([Task.MAINS_ASSISTED] if house.mains else [])]
        return states | {each.value: Case(each, self.m, self.m * step) for each in blind}

    def target(self, house: House) -> str:
        """The chosen appliance, or else the most used of those that somebody switches."""

        def use(each: Appliance) -> tuple[bool, int]:
            minutes = house.usage.on_minutes[house.usage.keys.index(each.key)].sum()
            return each.role is Role.APPLIANCE, minutes

        return self.appliance or max(house.mined, key=use).key

    def bands_with(self, key: str, typed: str) -> list[str]:
        """`bands` after an analyst has typed an appliance's watts. None typed restores its own."""
        others = [each for each in self.bands if each.partition(":")[0] != key]
        watts = typed.lower().translate(str.maketrans(",;w", "   ")).split()
        return [*others, ":".join([key, *watts])] if watts else others

    def check(self, run: Run) -> None:
        mined = {each.key for each in run.house.mined}
        check_keys("appliance", filter(None, [self.appliance]), mined)
        check_keys("holding", filter(None, [self.holding]), mined)
        check_keys("bands", dict(self.spmm.bands), mined)
        if self.task not in (cases := self.cases(run.house)):
            raise BadLink("task", f"This house's tasks are {', '.join(cases)}.")
        first, last = run.info.summary.first_day, run.info.summary.last_day
        # An instant's own date may be a day away from the house's.
        for field, day, slack in (("day", self.day, 0), ("at", self.at and self.at.date(), 1)):
            if day and not first - timedelta(slack) <= day <= last + timedelta(slack):
                raise BadLink(field, f"{day} is outside the record, from {first} to {last}.")


def _parse_bands(text: str) -> tuple[str, tuple[float, ...]]:
    key, *watts = text.split(":")
    try:
        return key, tuple(sorted({float(each) for each in watts}))
    except ValueError:
        raise ValueError("bands are numbers of watts, such as 0, 5 and 30") from None
