"""What comes next: each appliance's forecast from the latest data."""

from dataclasses import dataclass, replace

import numpy as np

from ..model.house import House
from ..progress import Progress
from .features import history
from .forecaster import ForecastResult, train
from .scores import Task
from .settings import ForecastSettings

_RAGGED_END = 15  # steps: meters stop a little apart at the end of a file


@dataclass(frozen=True)
class Next:
    key: str
    is_on: bool | None  # None: its sensor is silent, and the chance comes from the other appliances
    since_minutes: int | None  # how long it has been so; None if longer than the model remembers
    chances: tuple[tuple[int, float], ...]  # (minutes, the probability of being on within them)
    next_watts: float | None

    @property
    def chance(self) -> float:
        """At the longest horizon."""
        return self.chances[-1][1]


@dataclass(frozen=True)
class Outlook:
    minute: int  # the end of the last step that was used
    appliances: tuple[Next, ...] = ()
    untrained: tuple[str, ...] = ()  # appliances that the model has never seen
    note: str = ""  # why there is no outlook, if there is none

    @property
    def likeliest_first(self) -> list[Next]:
        return sorted(self.appliances, key=lambda each: -each.chance)


@dataclass(frozen=True)
class Trained(ForecastResult):
    """A forecaster with the outlook from its own data, which spares a reader loading every tree."""

    outlook: Outlook | None = None


def train_and_look_ahead(house: House, settings: ForecastSettings, progress: Progress) -> Trained:
    result = train(house, settings, progress)
    return Trained(**vars(result), outlook=what_comes_next(house, result))


def what_comes_next(house: House, result: ForecastResult) -> Outlook:
    """The model may come from an earlier run of the house, with other appliances."""
    if result.note:
        return Outlook(house.end, note=result.note)
    if house.step > result.steps.step:
        return Outlook(
            house.end, note="The latest data is coarser than the forecaster's. Retrain it."
        )
    trained = {each.key for each in result.forecasts}
    keys = [each.key for each in house.mined if each.key in trained]
    end = max((house[key].channel.end for key in keys), default=house.end)
    steps = result.steps.covering(end - 1, end, before=history(result.steps.step) + _RAGGED_END)
    tracks = result.tracks(house, steps, result.thresholds)
    reporting = np.sum([each.states.known[-_RAGGED_END:] for each in tracks.values()], axis=0)
    now = steps.count - 1 - int(np.argmax(reporting[::-1]))

    def latest(key: str, task: Task, horizon: int | None = None) -> float | None:
        forecast = result.forecast(key, task, horizon)
        return float(result.predict(forecast, steps, tracks, now)[0]) if forecast else None

    def next_of(key: str) -> Next:
        own = tracks[key]
        if not own.states.known[now]:
            blind = latest(key, Task.FAILED_SENSOR) or 0.0
            return Next(key, None, None, ((result.settings.m * steps.step, blind),), None)
        # Being on within a short horizon is being on within a longer one.
        rising = np.maximum.accumulate([latest(key, Task.STATE, h) or 0.0 for h in result.horizons])
        minutes = (horizon * steps.step for horizon in result.horizons)
        chances = tuple(zip(minutes, rising.tolist(), strict=True))
        found = Next(key, bool(own.states.on[now]), None, chances, latest(key, Task.ENERGY))
        switched = int(own.switches[own.switches <= now].max(initial=0))
        return replace(found, since_minutes=(now + 1 - switched) * steps.step if switched else None)

    untrained = tuple(each.key for each in house.mined if each.key not in trained)
    return Outlook(steps.start + (now + 1) * steps.step, tuple(map(next_of, keys)), untrained)
