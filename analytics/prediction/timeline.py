"""Predicted against actual over any span. Results store models, so predictions are made afresh."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..model.clock import MINUTES_A_DAY
from ..model.grid import Watts
from ..model.house import House
from . import sequences
from .explain import group_windows
from .features import history
from .forecaster import ForecastResult
from .scores import Task
from .settings import MAX_M
from .spmm import SpmmResult
from .steps import Mask, States, Steps

MAX_STEPS = 366 * MINUTES_A_DAY


@dataclass(frozen=True, eq=False)
class Timeline:
    """One model and appliance. Each array has a value for each step, as predicted at that step."""

    minutes: NDArray[np.int64]  # where each step begins
    horizon_minutes: int
    is_training: Mask  # the model has seen these steps, so they are not scored
    known: Mask  # throughout the window and the horizon
    on: Mask
    truth: Mask  # on at some time in the horizon
    certainty: NDArray[np.float32]  # the SPMM's certainty, or the forecaster's probability
    said_on: Mask
    next_watts: Watts | None  # the next step's mean; None for an on/off channel
    predicted_watts: Watts | None  # None also with a failed sensor

    @property
    def wrong(self) -> Mask:
        return self.known & (self.said_on != self.truth)


def timeline(
    house: House,
    result: SpmmResult | ForecastResult,
    key: str,
    start: int,
    end: int,
    task: Task = Task.STATE,
    horizon: int | None = None,
) -> Timeline:
    """For a span of minutes. Only the forecaster has other horizons and the mains-assisted task."""
    if not 0 < end - start <= MAX_STEPS * result.steps.step:
        raise InputError(f"A timeline must cover from 1 to {MAX_STEPS:,} steps.")
    m, is_spmm = result.settings.m, isinstance(result, SpmmResult)
    horizon = horizon or m
    if not result.scores.of_state(key, task, horizon):
        raise InputError("This model made no such prediction.")
    first = MAX_M if is_spmm else history(result.steps.step)
    steps = result.steps.covering(start, end, before=first)
    # What came after is read apart, so that no model can see it.
    watts = result.steps.covering(start, end, first, after=horizon).watts(house, key)
    own, shown = States.of(watts, house[key].threshold_w), slice(first, steps.count)
    if isinstance(result, SpmmResult):
        certainty, said_on, power = _spmm(house, result, key, task, steps, first)
    else:
        certainty, said_on, power = _forecaster(house, result, (key, task, horizon), steps, first)
    return Timeline(
        minutes=steps.minutes[shown],
        horizon_minutes=horizon * steps.step,
        is_training=steps.minutes[shown] < steps.split_minute,
        known=own.scored(m, horizon)[shown],
        on=own.on[shown],
        truth=own.truth(horizon)[shown],
        certainty=certainty,
        said_on=said_on,
        next_watts=None if house[key].channel.is_state else watts[1:][shown],
        predicted_watts=power,
    )


Predicted = tuple[NDArray[np.float32], Mask, Watts | None]


def _spmm(
    house: House, result: SpmmResult, key: str, task: Task, steps: Steps, first: int
) -> Predicted:
    windows, failed = group_windows(house, result, key, steps, first), task is not Task.STATE
    models = [(result.counts(key), failed)]
    certainty = sequences.certainties(windows, models, result.settings.certainty)[0][windows.at]
    said_on, bands = sequences.means_on(certainty), result.band_model(key)
    power = bands.predict(steps.watts(house, key), said_on) if bands and not failed else None
    return certainty.astype(np.float32), said_on, power


def _forecaster(
    house: House, result: ForecastResult, case: tuple[str, Task, int], steps: Steps, first: int
) -> Predicted:
    state = result.forecast(*case)
    assert state
    tracks = result.tracks(house, steps, state.keys)
    chance = result.predict(state, steps, tracks, first)
    energy = result.forecast(state.key, Task.ENERGY) if state.sees_itself else None
    return chance, chance > 0.5, result.predict(energy, steps, tracks, first) if energy else None
