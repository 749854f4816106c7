"""Measures of accuracy, with the names that the prediction paper gives them (§3.2.2, §3.3).

Shares run from 0 to 1, and are NaN where there are no cases.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from math import inf, nan, sqrt

from ..model.arrays import ratio

OVERALL = "(overall)"  # the key of the whole house's scores, which no appliance can have


class Task(StrEnum):
    """What is predicted about an appliance."""

    STATE = "state"  # whether it will be on within the horizon
    FAILED_SENSOR = "failed_sensor"  # the same, without its own readings
    MAINS_ASSISTED = "mains_assisted"  # a failed sensor, with the mains as an input
    ENERGY = "energy"  # its mean watts in the next step


class Model(StrEnum):
    """What makes a prediction: one of the two models, or a baseline."""

    SPMM = "spmm"
    FORECASTER = "forecaster"
    SAME_AS_NOW = "same_as_now"
    TIME_OF_DAY = "time_of_day"
    ALWAYS_OFF = "always_off"
    ALWAYS_ON = "always_on"

    @property
    def is_baseline(self) -> bool:
        """Whether this is a baseline, and not the SPMM or the forecaster."""
        return self not in (Model.SPMM, Model.FORECASTER)


@dataclass(frozen=True)
class StateScore:
    """The confusion matrix of one model's on/off predictions for one appliance, in steps."""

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
        """The number of scored steps."""
        return self.true_on + self.true_off + self.errors

    @property
    def errors(self) -> int:
        """The number of steps predicted wrongly."""
        return self.false_on + self.false_off

    @property
    def correct(self) -> float:
        """Accuracy: the share of steps predicted rightly."""
        return ratio(self.true_on + self.true_off, self.steps)

    @property
    def wrong(self) -> float:
        """The share of steps predicted wrongly."""
        return ratio(self.errors, self.steps)

    @property
    def correct_on(self) -> float:
        """Precision: the share of the predictions of on that were right."""
        return ratio(self.true_on, self.true_on + self.false_on)

    @property
    def correct_off(self) -> float:
        """The share of the predictions of off that were right."""
        return ratio(self.true_off, self.true_off + self.false_off)

    @property
    def device_on(self) -> float:
        """Prevalence: the share of steps whose truth is on."""
        return ratio(self.true_on + self.false_off, self.steps)

    @property
    def device_off(self) -> float:
        """The share of steps whose truth is off."""
        return ratio(self.true_off + self.false_on, self.steps)

    @property
    def on_coverage(self) -> float:
        """Recall: the share of the truly on steps that were predicted on."""
        return ratio(self.true_on, self.true_on + self.false_off)

    @property
    def off_coverage(self) -> float:
        """Specificity: the share of the truly off steps that were predicted off."""
        return ratio(self.true_off, self.true_off + self.false_on)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return ratio(2 * self.true_on, 2 * self.true_on + self.errors)

    @property
    def mcc(self) -> float:
        """The Matthews correlation between prediction and truth, from −1 to 1."""
        predicted = (self.true_on + self.false_on) * (self.true_off + self.false_off)
        actual = (self.true_on + self.false_off) * (self.true_off + self.false_on)
        agreement = self.true_on * self.true_off - self.false_on * self.false_off
        return ratio(agreement, sqrt(predicted * actual))

    @property
    def same_prediction(self) -> float:
        """The share of steps at which losing the sensor changed nothing. NaN for the state task."""
        return nan if self.same is None else ratio(self.same, self.steps)


@dataclass(frozen=True)
class EnergyScore:
    """One model's errors in predicting the next step's watts, for one appliance."""

    key: str
    model: Model
    steps: int
    errors: float  # absolute errors in watts, summed over the steps
    actual: float  # watts, summed likewise

    @property
    def mae_w(self) -> float:
        """The mean absolute error in watts (the prediction paper, Eq. 1)."""
        return ratio(self.errors, self.steps)

    @property
    def average_w(self) -> float:
        """The mean actual power in watts."""
        return ratio(self.actual, self.steps)

    @property
    def mape(self) -> float:
        """MAE over the mean power (the prediction paper, Eq. 2), as a ratio, not a percentage."""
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
        """Return the on/off scores of an appliance or of OVERALL, by model, if it has any.

        `horizon` is in steps, and defaults to the main one.
        """
        return self._states.get((key, task, horizon or self.horizon), {})

    def of_energy(self, key: str) -> dict[Model, EnergyScore]:
        """Return the energy scores of an appliance or of OVERALL, by model, if it has any."""
        return {each.model: each for each in self.energy if each.key == key}

    def best_baseline(self, score: StateScore | EnergyScore) -> Model:
        """Return the baseline with the least error on the same appliance, task and horizon."""
        return self._best_baseline_score(score).model

    def skill(self, score: StateScore | EnergyScore) -> float:
        """Return the skill score: the share of the best baseline's error that a model avoids.

        1 is perfect, and 0 or less is no better. It is NaN for a baseline, or with no scored steps.
        """
        if not score.steps or score.model.is_baseline:
            return nan
        baseline = self._best_baseline_score(score).errors
        if not baseline:
            return -inf if score.errors else 0
        return (baseline - score.errors) / baseline

    def no_better_than_baseline(self, score: StateScore | EnergyScore) -> bool:
        """Return whether a model's score has at least the error of the best baseline."""
        return self.skill(score) <= 0

    def _best_baseline_score(self, score: StateScore | EnergyScore) -> StateScore | EnergyScore:
        by_model: Mapping[Model, StateScore | EnergyScore] = (
            self.of_state(score.key, score.task, score.horizon)
            if isinstance(score, StateScore)
            else self.of_energy(score.key)
        )
        baselines = (each for model, each in by_model.items() if model.is_baseline)
        return min(baselines, key=lambda each: each.errors)

    @cached_property
    def _states(self) -> dict[tuple[str, Task, int], dict[Model, StateScore]]:
        found: dict[tuple[str, Task, int], dict[Model, StateScore]] = {}
        for each in self.states:
            found.setdefault((each.key, each.task, each.horizon), {})[each.model] = each
        return found
