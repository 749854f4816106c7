"""Fits the forecaster for a whole house, and scores it on the test part."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from ...model.house import House
from ...progress import Progress, silent
from ..baselines import energy_baselines
from ..results import PackableResult
from ..scorecard import Scorecard
from ..scores import Model, Scores, Task
from ..settings import ForecastSettings
from ..steps import Steps, why_too_short
from .estimator import ON_PROBABILITY, Estimator, EstimatorInfo, calibration_curve
from .features import ChannelSeries
from .planning import plan_estimators
from .selection import clearly_better_baseline
lazy from .fitting import TrainingBudget, fit  # LightGBM is slow to import

_MAX_THREADS = 4  # each holds one estimator's samples and predictions in memory


@dataclass(frozen=True)
class ForecastResult(PackableResult):
    """The forecaster's estimators for a house, and their scores on the test part."""

    settings: ForecastSettings
    steps: Steps
    scores: Scores
    estimators: tuple[EstimatorInfo, ...] = ()
    thresholds: Mapping[str, float] = field(default_factory=dict)  # watts, as in training
    stride: int = 1  # steps between predictions while nothing changes

    @property
    def horizons(self) -> tuple[int, ...]:
        """The horizons of the state task in steps, from the shortest."""
        return tuple(sorted(self.settings.horizons(self.steps.step)))

    def estimator(self, key: str, task: Task, horizon: int | None = None) -> EstimatorInfo | None:
        """Return an appliance's estimator, if it has one. `horizon` is in steps, by default m."""
        wanted = key, task, 1 if task is Task.ENERGY else horizon or self.settings.m
        found = (each for each in self.estimators if (each.key, each.task, each.horizon) == wanted)
        return next(found, None)

    def channels(self, house: House, steps: Steps, keys: Iterable[str]) -> dict[str, ChannelSeries]:
        """Read channels at the thresholds of training. One that the house lacks is all unknown."""
        return {
            key: ChannelSeries.of(steps.watts(house, key), self.thresholds[key]) for key in keys
        }

    def predict(
        self, info: EstimatorInfo, steps: Steps, channels: Mapping[str, ChannelSeries], first: int
    ) -> NDArray[np.float32]:
        """Return the probability of on, or for energy the next watts, at each step from `first`.

        `channels` must hold `info.keys`, from at least `warm_up_steps` before index `first`.
        """
        estimator = Estimator.unpack(info, self.packed_models[info.name])
        return estimator.predict(info.features(steps, channels), first, self.stride)


def train(house: House, settings: ForecastSettings, progress: Progress = silent) -> ForecastResult:
    """Fit an estimator for each appliance, task and horizon, and score it on the test part.

    If the record is too short, the result has no scores and its `note` says why. Raises InputError
    if the settings do not suit the house. An error raised by `progress` cancels the work.
    """
    settings.check(house)
    steps, m, channels = Steps.of(house, settings.split), settings.m, {}
    for done, each in enumerate(house.appliances):
        progress("Reading power", done / len(house.appliances))
        watts = steps.learnable_watts(house, each.key)
        channels[each.key] = ChannelSeries.of(watts, each.threshold_w)
    states = {each.key: channels[each.key].states for each in house.loads}
    if note := why_too_short(states, steps, m):
        return ForecastResult(settings, steps, Scores(m), note=note)

    budget = TrainingBudget.of(len(house.loads), steps.count)

    def fit_predict(info: EstimatorInfo) -> tuple[Estimator, NDArray[np.float32]]:
        features = info.features(steps, channels)
        estimator = fit(info, features, channels[info.key], m, budget)
        return estimator, estimator.predict(features, steps.split, budget.stride)

    planned = list(plan_estimators(house, settings, steps, channels))
    card, infos, packed = Scorecard(house, steps, m), [], {}
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS))
    try:
        for done, (estimator, predicted) in enumerate(pool.map(fit_predict, planned)):
            progress("Training the forecaster", done / len(planned))
            infos.append(_score(card, estimator, predicted, steps, channels, m))
            packed[estimator.info.name] = estimator.pack()
    finally:
        pool.shutdown(cancel_futures=True)
    thresholds = {each.key: each.threshold_w for each in house.appliances}
    fitted = tuple(infos), thresholds, budget.stride
    return ForecastResult(settings, steps, card.scores(), *fitted, packed_models=packed)


def _score(
    card: Scorecard,
    estimator: Estimator,
    predicted: NDArray[np.float32],
    steps: Steps,
    channels: Mapping[str, ChannelSeries],
    m: int,
) -> EstimatorInfo:
    """Score the test part beside the baselines. Return the info, with what that showed."""
    info, split = estimator.info, steps.split
    own = channels[info.key]
    if info.task is Task.ENERGY:
        watts, scored = own.watts[split:], own.states.scored(m, m)[split:]
        power = {Model.FORECASTER: predicted} | energy_baselines(watts, info.off_w)
        card.add_energy(info.key, power, watts, scored)
        actual = np.roll(watts, -1)
        del power[Model.ALWAYS_OFF]  # It wins an idle spell, and would then deny the next use.
        errors = {model: np.where(scored, abs(each - actual), 0) for model, each in power.items()}
        return replace(info, beaten_by=clearly_better_baseline(errors, scored))
    truth = own.states.truth(info.horizon)[split:]
    scored = own.states.scored(m, info.horizon)[split:]
    baselines = estimator.baselines(info.features(steps, channels), split)
    predictions = {Model.FORECASTER: predicted > ON_PROBABILITY} | baselines
    card.add_state(info.key, info.task, info.horizon, predictions, truth, scored)
    errors = {model: (each != truth) & scored for model, each in predictions.items()}
    curve = calibration_curve(predicted[scored], truth[scored])
    return replace(info, calibration=curve, beaten_by=clearly_better_baseline(errors, scored))
