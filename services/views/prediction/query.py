"""The Prediction page's link: the models' settings, and what is shown of them."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, StringConstraints, model_validator

from analytics.analyses.models import ModelSettings
from analytics.analyses.settings import BadSetting, Key, check_keys
from analytics.model.house import Appliance, House, Role
from analytics.prediction.scores import Model, Task
from analytics.prediction.settings import SweepSettings
from services.runs import Run
from services.views.query import Sort, ViewOnly, ViewQuery

Tab = Literal["summary", "scores", "timeline", "sequences", "forecaster", "next", "sweep"]
CaseName = Annotated[
    str, StringConstraints(pattern=r"^(state|failed_sensor|mains_assisted|[1-9]\d{0,3}min)$")
]
TaskName = Literal["state", "failed_sensor", "energy"]
SETTINGS = tuple(ModelSettings.model_fields)
# A link with one of these and no tab means the paper's tables, on which 0.1.0 opened.
_OF_SCORES = (*SETTINGS, "chart", "table", "columns", "state_sort", "energy_sort", "failed_sort")


@dataclass(frozen=True)
class Case:
    """One of the things that the forecaster predicts as on or off."""

    task: Task
    horizon: int  # steps
    minutes: int


class PredictionQuery(ModelSettings, ViewQuery):
    """The models' settings, and which of their results are shown."""

    tab: Tab = "summary"
    accuracy: TaskName = "state"
    chart: TaskName = "state"
    table: Model = Model.SPMM
    columns: ViewOnly[Literal["paper", "baselines"]] = "paper"
    model: Literal["spmm", "forecaster"] = "spmm"
    task: CaseName = "state"
    appliance: Key | None = None
    day: ViewOnly[date | None] = None
    at: ViewOnly[AwareDatetime | None] = None
    holding: Key | None = None
    accuracy_sort: Sort = None
    state_sort: Sort = None
    energy_sort: Sort = None
    failed_sort: Sort = None
    sequence_sort: Sort = None
    behind_sort: Sort = None
    forecast_sort: Sort = None
    next_sort: Sort = None
    sweep_sort: Sort = None

    @model_validator(mode="before")
    @classmethod
    def _implied_tab(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {"tab": "scores"} | given if given.keys() & _OF_SCORES else given

    def defaults(self) -> dict[str, Any]:
        usual = super().defaults()
        is_of_scores = any(getattr(self, name) != usual[name] for name in _OF_SCORES)
        return usual | {"tab": "scores"} if is_of_scores else usual

    def changed(self, **values: Any) -> Self:
        """A clicked step belongs to its day, a filter to its appliance, and a horizon to m."""
        dropped = {"day": "at", "appliance": "holding", "m": "task"}
        unset = {dropped[each]: None for each in dropped if each in values}
        return super().changed(**{"tab": self.tab} | unset | values)

    def sweep(self, house: House) -> SweepSettings:
        """Return the settings of the sweep around the SPMM's present ones."""
        return SweepSettings.around(self.spmm, house)

    def cases(self, house: House) -> dict[str, Case]:
        """Return what the forecaster predicts for a house, by the value of `task` for each."""
        step = house.step
        states = {
            "state" if each == self.m else f"{each * step}min": Case(Task.STATE, each, each * step)
            for each in sorted(self.forecaster.horizons(step))
        }
        sensorless = [Task.FAILED_SENSOR, *([Task.MAINS_ASSISTED] if house.mains else [])]
        return states | {each.value: Case(each, self.m, self.m * step) for each in sensorless}

    def target(self, house: House) -> str:
        """Return the chosen appliance's key, or else the most used that somebody switches."""

        def use(each: Appliance) -> tuple[bool, int]:
            minutes = house.usage.on_minutes[house.usage.keys.index(each.key)].sum()
            return each.role is Role.APPLIANCE, minutes

        return self.appliance or max(house.loads, key=use).key

    def bands_with(self, key: str, typed: str) -> list[str]:
        """Return `bands` with the watts typed for one appliance. Empty text restores its own."""
        others = [each for each in self.bands if each.partition(":")[0] != key]
        watts = typed.lower().translate(str.maketrans(",;w", "   ")).split()
        return [*others, ":".join([key, *watts])] if watts else others

    def check(self, run: Run) -> None:
        """Refuse a link that names what this run does not have."""
        self.check_house(run.house)
        mined = {each.key for each in run.house.loads}
        check_keys("appliance", filter(None, [self.appliance]), mined)
        check_keys("holding", filter(None, [self.holding]), mined)
        if self.task not in (cases := self.cases(run.house)):
            raise BadSetting("task", f"This house's tasks are {', '.join(cases)}.")
        first, last = run.info.summary.first_day, run.info.summary.last_day
        # An instant's own date may be a day away from the house's.
        for field, day, slack in (("day", self.day, 0), ("at", self.at and self.at.date(), 1)):
            if day and not first - timedelta(slack) <= day <= last + timedelta(slack):
                raise BadSetting(field, f"{day} is outside the record, from {first} to {last}.")
