"""Predicted against actual values over any period, made afresh from a result's fitted models."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..model.arrays import Mask, Watts
from ..model.clock import MINUTES_A_DAY
from ..model.house import House
from .forecaster import ForecastResult
from .forecaster.estimator import ON_PROBABILITY, EstimatorInfo
from .forecaster.features import warm_up_steps
from .scores import Task
from .settings import MAX_M
from .spmm import SpmmResult, sequences
from .spmm.explain import group_windows
from .steps import States, Steps

MAX_STEPS = 366 * MINUTES_A_DAY  # bounds the memory of one request


@dataclass(frozen=True, eq=False)
class Timeline:
    """One model's predictions for one appliance. Each array has one value for each step."""

    minutes: NDArray[np.int64]  # where each step begins
    horizon_minutes: int
    is_training: Mask  # the model has seen these steps, so they are not scored
    known: Mask  # throughout the window and the horizon
    on: Mask
    truth: Mask  # on at some time in the horizon
    certainty: NDArray[np.float32]  # the SPMM's certainty, or the forecaster's probability
    predicted_on: Mask
    next_watts: Watts | None  # the next step's mean; None for an on/off channel
    predicted_watts: Watts | None  # None also with a failed sensor

    @property
    def wrong(self) -> Mask:
        """Whether each step is known and was predicted wrongly."""
        return self.known & (self.predicted_on != self.truth)


def timeline(
    house: House,
    result: SpmmResult | ForecastResult,
    key: str,
    start: int,
    end: int,
    task: Task = Task.STATE,
    horizon: int | None = None,
) -> Timeline:
    """Return a model's predictions for the appliance `key`, from minute `start` to `end`.

    `horizon` is in steps, and defaults to m. Only the forecaster has other horizons, and the
    mains-assisted task. Raises InputError if the result has no such prediction, or the period is
    empty or longer than MAX_STEPS.
    """
    if not 0 < end - start <= MAX_STEPS * result.steps.step:
        raise InputError(f"A timeline must cover from 1 to {MAX_STEPS:,} steps.")
    m, is_spmm = result.settings.m, isinstance(result, SpmmResult)
    horizon = horizon or m
    if not result.scores.of_state(key, task, horizon):
        raise InputError("This model made no such prediction.")
    first = MAX_M if is_spmm else warm_up_steps(result.steps.step)
    steps = result.steps.covering(start, end, before=first)
    # The truth needs later steps. They are read separately, so that no model can see them.
    watts = result.steps.covering(start, end, first, after=horizon).watts(house, key)
    own, shown = States.of(watts, house[key].threshold_w), slice(first, steps.count)
    if isinstance(result, SpmmResult):
        certainty, predicted_on, power = _predict_spmm(house, result, key, task, steps, first)
    else:
        state = result.estimator(key, task, horizon)
        assert state
        certainty, predicted_on, power = _predict_forecaster(house, result, state, steps, first)
    return Timeline(
        minutes=steps.minutes[shown],
        horizon_minutes=horizon * steps.step,
        is_training=steps.minutes[shown] < steps.split_minute,
        known=own.scored(m, horizon)[shown],
        on=own.on[shown],
        truth=own.truth(horizon)[shown],
        certainty=certainty,
        predicted_on=predicted_on,
        next_watts=None if house[key].channel.is_state else watts[1:][shown],
        predicted_watts=power,
    )


_Predictions = tuple[NDArray[np.float32], Mask, Watts | None]


def _predict_spmm(
    house: House, result: SpmmResult, key: str, task: Task, steps: Steps, first: int
) -> _Predictions:
    windows, failed = group_windows(house, result, key, steps, first), task is not Task.STATE
    models = [(result.counts(key), failed)]
    certainty = sequences.certainties(windows, models, result.settings.certainty)[0][windows.at]
    predicted_on, bands = sequences.predicts_on(certainty), result.band_model(key)
    power = bands.predict(steps.watts(house, key), predicted_on) if bands and not failed else None
    return certainty.astype(np.float32), predicted_on, power


def _predict_forecaster(
    house: House, result: ForecastResult, state: EstimatorInfo, steps: Steps, first: int
) -> _Predictions:
    channels = result.channels(house, steps, state.keys)
    probability = result.predict(state, steps, channels, first)
    energy = result.estimator(state.key, Task.ENERGY) if state.has_sensor else None
    watts = result.predict(energy, steps, channels, first) if energy else None
    return probability, probability > ON_PROBABILITY, watts
