"""Scores as the tables that are shown and exported. A ratio with no cases is NaN."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

import pandas as pd

from .scores import OVERALL, EnergyScore, Model, Scores, StateScore, Task
from .steps import Steps

STATE_COLUMNS = (
    *("steps", "correct", "correct_off", "correct_on", "wrong", "device_off", "device_on"),
    *("on_coverage", "off_coverage", "f1", "mcc", "same_prediction"),
    *("true_on", "false_on", "false_off", "true_off"),
)
ENERGY_COLUMNS = ("mae_w", "average_w", "mape", "steps")


class ScoredResult(Protocol):
    """An SpmmResult or a ForecastResult."""

    @property
    def note(self) -> str: ...
    @property
    def steps(self) -> Steps: ...
    @property
    def scores(self) -> Scores: ...


def prediction_table(results: Sequence[ScoredResult], names: Mapping[str, str]) -> pd.DataFrame:
    """Return the state and failed-sensor scores at the main horizon.

    There is a row for each task, appliance and model, with the STATE_COLUMNS of `StateScore`.
    `names` gives display names by key. The results should share their split and m: if they do not,
    the baselines are those of the first.
    """
    rows = [
        (result, score)
        for result in results
        for score in result.scores.states
        if score.horizon == result.scores.horizon and score.task is not Task.MAINS_ASSISTED
    ]
    return _state_table(rows, names).drop_duplicates(["key", "task", "model"], ignore_index=True)


def horizon_table(results: Sequence[ScoredResult], names: Mapping[str, str]) -> pd.DataFrame:
    """Return `prediction_table` with rows for every horizon and for the mains-assisted task."""
    rows = [(result, score) for result in results for score in result.scores.states]
    table = _state_table(rows, names).drop_duplicates(["key", "task", "horizon_minutes", "model"])
    return table.reset_index(drop=True)


def energy_table(results: Sequence[ScoredResult], names: Mapping[str, str]) -> pd.DataFrame:
    """Return a row for each appliance and model, with the ENERGY_COLUMNS of `EnergyScore`.

    The arguments are those of `prediction_table`.
    """
    scores = [(result, score) for result in results for score in result.scores.energy]
    positions = _positions(score.key for _, score in scores)
    scores.sort(key=lambda row: (positions[row[1].key], list(Model).index(row[1].model)))
    rows = [
        (names.get(score.key, score.key), str(score.model), *_cells(result, score, ENERGY_COLUMNS))
        for result, score in scores
    ]
    columns = ["appliance", "model", *ENERGY_COLUMNS, "no_better_than_baseline", "key"]
    return pd.DataFrame(rows, columns=columns).drop_duplicates(["key", "model"], ignore_index=True)


def _state_table(
    scores: list[tuple[ScoredResult, StateScore]], names: Mapping[str, str]
) -> pd.DataFrame:
    positions = _positions(score.key for _, score in scores)

    def place(row: tuple[ScoredResult, StateScore]) -> tuple[int, ...]:
        score = row[1]
        task, model = list(Task).index(score.task), list(Model).index(score.model)
        return task, positions[score.key], score.horizon, model

    rows = []
    for result, score in sorted(scores, key=place):
        labels = names.get(score.key, score.key), str(score.task), str(score.model)
        minutes = score.horizon * result.steps.step
        rows.append((*labels, *_cells(result, score, STATE_COLUMNS), minutes))
    extra = ["no_better_than_baseline", "key", "horizon_minutes"]
    return pd.DataFrame(rows, columns=["appliance", "task", "model", *STATE_COLUMNS, *extra])


def _cells[Score: (StateScore, EnergyScore)](
    result: ScoredResult, score: Score, columns: tuple[str, ...]
) -> tuple[object, ...]:
    flag = result.scores.no_better_than_baseline(score)
    return (*(getattr(score, name) for name in columns), flag, score.key)


def _positions(keys: Iterable[str]) -> dict[str, int]:
    """Each key's position in order of first appearance, with OVERALL last."""
    ordered = sorted(dict.fromkeys(keys), key=lambda key: key == OVERALL)
    return {key: place for place, key in enumerate(ordered)}
