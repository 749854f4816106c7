"""Counts of right and wrong predictions, and P's columns from them. No cases gives NaN."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from math import inf, nan, sqrt

import numpy as np
from numpy.typing import NDArray

from ..model.grid import Watts
from ..model.house import House
from .steps import Mask, Steps

OVERALL = "(overall)"  # stands for an appliance's key, and cannot be one


class Task(StrEnum):
    STATE = "state"
    FAILED_SENSOR = "failed_sensor"
    MAINS_ASSISTED = "mains_assisted"  # a failed sensor, with the mains as an input
    ENERGY = "energy"


class Model(StrEnum):
    SPMM = "spmm"
    FORECASTER = "forecaster"
    SAME_AS_NOW = "same_as_now"
    TIME_OF_DAY = "time_of_day"
    ALWAYS_OFF = "always_off"
    ALWAYS_ON = "always_on"

    @property
    def is_baseline(self) -> bool:
        return self not in (Model.SPMM, Model.FORECASTER)


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else nan


@dataclass(frozen=True)
class StateScore:
    key: str
    task: Task
    horizon: int  # steps
    model: Model
    true_on: int
    false_on: int
    false_off: int
    true_off: int
    same: int | None = None  # steps at which a failed sensor left the prediction as it was

    @property
    def steps(self) -> int:
        return self.true_on + self.true_off + self.errors

    @property
    def errors(self) -> int:
        return self.false_on + self.false_off

    @property
    def correct(self) -> float:
        return ratio(self.true_on + self.true_off, self.steps)

    @property
    def wrong(self) -> float:
        return ratio(self.errors, self.steps)

    @property
    def correct_on(self) -> float:
        return ratio(self.true_on, self.true_on + self.false_on)

    @property
    def correct_off(self) -> float:
        return ratio(self.true_off, self.true_off + self.false_off)

    @property
    def device_on(self) -> float:
        return ratio(self.true_on + self.false_off, self.steps)

    @property
    def device_off(self) -> float:
        return ratio(self.true_off + self.false_on, self.steps)

    @property
    def on_coverage(self) -> float:
        return ratio(self.true_on, self.true_on + self.false_off)

    @property
    def off_coverage(self) -> float:
        return ratio(self.true_off, self.true_off + self.false_on)

    @property
    def f1(self) -> float:
        return ratio(2 * self.true_on, 2 * self.true_on + self.errors)

    @property
    def mcc(self) -> float:
        said = (self.true_on + self.false_on) * (self.true_off + self.false_off)
        was = (self.true_on + self.false_off) * (self.true_off + self.false_on)
        agreement = self.true_on * self.true_off - self.false_on * self.false_off
        return ratio(agreement, sqrt(said * was))

    @property
    def same_prediction(self) -> float:
        return nan if self.same is None else ratio(self.same, self.steps)


@dataclass(frozen=True)
class EnergyScore:
    key: str
    model: Model
    steps: int
    errors: float  # absolute errors in watts, summed over the steps
    actual: float  # watts, summed likewise

    @property
    def mae_w(self) -> float:
        return ratio(self.errors, self.steps)

    @property
    def average_w(self) -> float:
        return ratio(self.actual, self.steps)

    @property
    def mape(self) -> float:
        """P's Eq. 2, as a ratio: MAE over mean consumption."""
        return ratio(self.errors, abs(self.actual))


@dataclass(frozen=True)
class Scores:
    """One model's scores beside the baselines', for each appliance and then overall."""

    horizon: int  # the main one, in steps
    states: tuple[StateScore, ...] = ()
    energy: tuple[EnergyScore, ...] = ()

    def of_state(
        self, key: str, task: Task = Task.STATE, horizon: int | None = None
    ) -> dict[Model, StateScore]:
        return self._states.get((key, task, horizon or self.horizon), {})

    def of_energy(self, key: str) -> dict[Model, EnergyScore]:
        return {each.model: each for each in self.energy if each.key == key}

    def best_baseline(self, score: StateScore | EnergyScore) -> Model:
        return self._best_rival(score).model

    def gain(self, score: StateScore | EnergyScore) -> float:
        """The share of the best baseline's errors that a model avoids. NaN if it has no steps."""
        if not score.steps or score.model.is_baseline:
            return nan
        rival = self._best_rival(score).errors
        return (rival - score.errors) / rival if rival else -inf if score.errors else 0

    def no_better_than_baseline(self, score: StateScore | EnergyScore) -> bool:
        return self.gain(score) <= 0

    def _best_rival(self, score: StateScore | EnergyScore) -> StateScore | EnergyScore:
        rivals: Mapping[Model, StateScore | EnergyScore] = (
            self.of_state(score.key, score.task, score.horizon)
            if isinstance(score, StateScore)
            else self.of_energy(score.key)
        )
        baselines = (each for model, each in rivals.items() if model.is_baseline)
        return min(baselines, key=lambda each: each.errors)

    @cached_property
    def _states(self) -> dict[tuple[str, Task, int], dict[Model, StateScore]]:
        found: dict[tuple[str, Task, int], dict[Model, StateScore]] = {}
        for each in self.states:
            found.setdefault((each.key, each.task, each.horizon), {})[each.model] = each
        return found


class Scorecard:
    """Collects scores an appliance at a time. Every array holds the steps from the split on."""

    def __init__(self, house: House, steps: Steps, horizon: int) -> None:
        self._horizon = horizon
        self._order = {each.key: place for place, each in enumerate(house.mined)}
        self._states: list[StateScore] = []
        self._energy: list[EnergyScore] = []
        self._summed = house.summed
        count = steps.count - steps.split
        self._any_scored = np.zeros(count, np.bool_)
        self._load = np.zeros(count)
        self._load_errors: dict[Model, NDArray[np.float64]] = defaultdict(lambda: np.zeros(count))

    def add_state(
        self,
        case: tuple[str, Task, int],
        predictions: Mapping[Model, Mask],
        truth: Mask,
        scored: Mask,
        with_sensor: Mapping[Model, Mask] | None = None,
    ) -> None:
        """Score one (key, task, horizon). `with_sensor` gives P's "same prediction"."""
        on, off = truth & scored, ~truth & scored
        for model, said in predictions.items():
            true_on, false_on = _count(said & on), _count(said & off)
            counts = true_on, false_on, _count(on) - true_on, _count(off) - false_on
            same = _count((said == with_sensor[model]) & scored) if with_sensor else None
            self._states.append(StateScore(*case, model, *counts, same))

    def add_energy(
        self, key: str, predictions: Mapping[Model, Watts], watts: Watts, scored: Mask
    ) -> None:
        """Score what was predicted at each step against the next step's watts."""
        actual = np.where(scored, np.roll(watts, -1), 0)
        total = float(actual.sum(dtype=np.float64))
        for model, said in predictions.items():
            error = np.where(scored, said - actual, 0)
            errors = float(np.abs(error).sum(dtype=np.float64))
            self._energy.append(EnergyScore(key, model, _count(scored), errors, total))
            if key in self._summed:
                self._load_errors[model] += error
        if key in self._summed:
            self._any_scored |= scored
            self._load += actual

    def scores(self) -> Scores:
        self._states.sort(key=lambda each: self._order[each.key])
        self._energy.sort(key=lambda each: self._order[each.key])
        cases: dict[tuple[Task, int, Model], list[StateScore]] = defaultdict(list)
        for each in self._states:
            cases[each.task, each.horizon, each.model].append(each)
        steps, load = _count(self._any_scored), float(self._load.sum())
        summed = (
            EnergyScore(OVERALL, model, steps, float(np.abs(errors).sum()), load)
            for model, errors in self._load_errors.items()
        )
        states = (*self._states, *map(_pooled, cases.values()))
        return Scores(self._horizon, states, (*self._energy, *summed))


def _pooled(scores: list[StateScore]) -> StateScore:
    first = scores[0]
    return StateScore(
        OVERALL,
        first.task,
        first.horizon,
        first.model,
        sum(each.true_on for each in scores),
        sum(each.false_on for each in scores),
        sum(each.false_off for each in scores),
        sum(each.true_off for each in scores),
        None if first.same is None else sum(each.same or 0 for each in scores),
    )


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))
