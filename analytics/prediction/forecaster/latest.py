"""Forecasts each appliance from the end of a house's data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...model.house import House
from ...progress import Progress
from ..scores import Task
from ..settings import ForecastSettings
from ..steps import Steps
from .estimator import Estimator, EstimatorInfo
from .features import ChannelSeries, warm_up_steps
from .training import ForecastResult, train

_RAGGED_END_STEPS = 15  # meters stop a little apart at the end of a file


@dataclass(frozen=True)
class ApplianceForecast:
    """One appliance's present state, and what is expected of it next."""

    key: str
    is_on: bool | None  # None if its sensor is silent, and it is forecast from the other appliances
    since_minutes: int | None  # how long it has been so; None if longer than the lookback
    probabilities: tuple[tuple[int, float], ...]  # (minutes, the probability of on within them)
    next_watts: float | None

    @property
    def probability(self) -> float:
        """The probability of being on within the longest horizon."""
        return self.probabilities[-1][1]


@dataclass(frozen=True)
class HouseForecast:
    """Every appliance's forecast from one moment."""

    minute: int  # the end of the last step that was used
    appliances: tuple[ApplianceForecast, ...] = ()
    untrained: tuple[str, ...] = ()  # appliances that the forecaster has never seen
    note: str = ""  # why there is no forecast, if there is none

    @property
    def likeliest_first(self) -> list[ApplianceForecast]:
        """The appliances, from the most likely to be on to the least."""
        return sorted(self.appliances, key=lambda each: -each.probability)


@dataclass(frozen=True)
class TrainedForecaster(ForecastResult):
    """A result with the forecast from its own data, so that showing it loads no trees."""

    latest: HouseForecast | None = None


def train_and_forecast(
    house: House, settings: ForecastSettings, progress: Progress
) -> TrainedForecaster:
    """Return the result of `train`, together with its `forecast_latest`."""
    result = train(house, settings, progress)
    return TrainedForecaster(**vars(result), latest=forecast_latest(house, result))


def forecast_latest(house: House, result: ForecastResult) -> HouseForecast:
    """Forecast from the last step at which the most meters were still reporting.

    `result` may have been trained on an earlier run of the house, with other appliances.
    """
    if result.note:
        return HouseForecast(house.end, note=result.note)
    latest_steps = (each.channel.steps(house.end - 1, house.end)[0] for each in house.loads)
    if max(house.step, *latest_steps) > result.steps.step:
        advice = "Retrain it." if house.step > result.steps.step else "Add finer data."
        note = f"The latest data is coarser than the forecaster's. {advice}"
        return HouseForecast(house.end, note=note)
    trained = {each.key for each in result.estimators}
    keys = [each.key for each in house.loads if each.key in trained]
    end = max((house[key].channel.end for key in keys), default=house.end)
    before = warm_up_steps(result.steps.step) + _RAGGED_END_STEPS
    steps = result.steps.covering(end - 1, end, before)
    channels = result.channels(house, steps, result.thresholds)
    known = [each.states.known[-_RAGGED_END_STEPS:] for each in channels.values()]
    now = steps.count - 1 - int(np.argmax(np.sum(known, axis=0)[::-1]))
    appliances = tuple(_forecast_appliance(result, key, steps, channels, now) for key in keys)
    untrained = tuple(each.key for each in house.loads if each.key not in trained)
    return HouseForecast(steps.start + (now + 1) * steps.step, appliances, untrained)


def _forecast_appliance(
    result: ForecastResult, key: str, steps: Steps, channels: Mapping[str, ChannelSeries], now: int
) -> ApplianceForecast:
    def predict(task: Task, horizon: int | None = None) -> float | None:
        info = result.estimator(key, task, horizon)
        return _predict(result, info, steps, channels, now) if info else None

    own = channels[key]
    if not own.states.known[now]:
        from_others = result.settings.m * steps.step, predict(Task.FAILED_SENSOR) or 0.0
        return ApplianceForecast(key, None, None, (from_others,), None)
    # Being on within a short horizon is being on within a longer one.
    rising = np.maximum.accumulate([predict(Task.STATE, each) or 0.0 for each in result.horizons])
    minutes = (horizon * steps.step for horizon in result.horizons)
    probabilities = tuple(zip(minutes, rising.tolist(), strict=True))
    switched = int(own.switches[own.switches <= now].max(initial=0))
    since = (now + 1 - switched) * steps.step if switched else None
    is_on = bool(own.states.on[now])
    return ApplianceForecast(key, is_on, since, probabilities, predict(Task.ENERGY))


def _predict(
    result: ForecastResult,
    info: EstimatorInfo,
    steps: Steps,
    channels: Mapping[str, ChannelSeries],
    now: int,
) -> float:
    """An estimator's forecast, or that of the baseline that beat it, as when habits changed.

    A baseline's probability is the share on, of the scored steps at which it said the same.
    """
    if info.beaten_by is None or info.task is Task.ENERGY:
        best = replace(info, chosen=info.beaten_by or info.chosen)
        return float(result.predict(best, steps, channels, now)[0])
    estimator = Estimator.unpack(info, result.packed_models[info.name])
    says_on = estimator.baselines(info.features(steps, channels), now)[info.beaten_by][0]
    score = result.scores.of_state(info.key, info.task, info.horizon)[info.beaten_by]
    on, off = (score.true_on, score.false_on) if says_on else (score.false_off, score.true_off)
    return on / (on + off) if on + off else float(says_on)
