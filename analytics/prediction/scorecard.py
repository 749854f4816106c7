"""Compares predictions with what happened in the test part, and totals them over the house."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..model.arrays import Floats, Mask, Watts
from ..model.house import House
from .scores import OVERALL, EnergyScore, Model, Scores, StateScore, Task
from .steps import Steps


class Scorecard:
    """Collects a house's scores, one appliance at a time. `horizon` is the main one, in steps.

    Every array has one value for each step of the test part, and only `scored` steps count.
    """

    def __init__(self, house: House, steps: Steps, horizon: int) -> None:
        self._horizon = horizon
        self._order = {each.key: place for place, each in enumerate(house.loads)}
        self._states: list[StateScore] = []
        self._energy: list[EnergyScore] = []
        self._with_sensor: dict[str, Mapping[Model, Mask]] = {}
        self._summed = house.top_level_keys
        count = steps.count - steps.split
        self._any_scored = np.zeros(count, np.bool_)
        self._load = np.zeros(count)
        self._load_errors: dict[Model, Floats] = defaultdict(lambda: np.zeros(count))

    def add_state(
        self,
        key: str,
        task: Task,
        horizon: int,
        predictions: Mapping[Model, Mask],
        truth: Mask,
        scored: Mask,
    ) -> None:
        """Count each model's right and wrong on/off predictions, `horizon` steps ahead.

        An appliance's failed-sensor tasks must follow its state task at the main horizon, as they
        are also compared with that (the prediction paper, §3.3.3).
        """
        if (task, horizon) == (Task.STATE, self._horizon):
            self._with_sensor = {key: predictions}
        on, off = truth & scored, ~truth & scored
        for model, predicted in predictions.items():
            true_on, false_on = _count(predicted & on), _count(predicted & off)
            counts = true_on, false_on, _count(on) - true_on, _count(off) - false_on
            same = None
            if task is not Task.STATE:
                same = _count((predicted == self._with_sensor[key][model]) & scored)
            self._states.append(StateScore(key, task, horizon, model, *counts, same))

    def add_energy(
        self, key: str, predictions: Mapping[Model, Watts], watts: Watts, scored: Mask
    ) -> None:
        """Sum the errors between each model's prediction at a step and the next step's `watts`."""
        actual = np.where(scored, np.roll(watts, -1), 0)
        total = float(actual.sum(dtype=np.float64))
        for model, predicted in predictions.items():
            error = np.where(scored, predicted - actual, 0)
            errors = float(np.abs(error).sum(dtype=np.float64))
            self._energy.append(EnergyScore(key, model, _count(scored), errors, total))
            if key in self._summed:
                self._load_errors[model] += error
        if key in self._summed:
            self._any_scored |= scored
            self._load += actual

    def scores(self) -> Scores:
        """Return the appliances' scores in the house's order, followed by the overall ones.

        Overall, on/off counts are pooled, and energy is scored on the appliances' summed load.
        """
        self._states.sort(key=lambda each: self._order[each.key])
        self._energy.sort(key=lambda each: self._order[each.key])
        pools: dict[tuple[Task, int, Model], list[StateScore]] = defaultdict(list)
        for each in self._states:
            pools[each.task, each.horizon, each.model].append(each)
        steps, load = _count(self._any_scored), float(self._load.sum())
        summed = (
            EnergyScore(OVERALL, model, steps, float(np.abs(errors).sum()), load)
            for model, errors in self._load_errors.items()
        )
        states = (*self._states, *map(_pooled, pools.values()))
        return Scores(self._horizon, states, (*self._energy, *summed))


def _pooled(scores: list[StateScore]) -> StateScore:
    names = "true_on", "false_on", "false_off", "true_off"
    counts: dict[str, Any] = {name: sum(getattr(each, name) for each in scores) for name in names}
    same = None if scores[0].same is None else sum(each.same or 0 for each in scores)
    return replace(scores[0], key=OVERALL, same=same, **counts)


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))
