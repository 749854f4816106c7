"""The SPMM's accuracy and size as r, m and k vary, one at a time (the prediction paper, §3.2.1)."""

from collections import defaultdict
from dataclasses import dataclass, replace

from ...model.house import House
from ...progress import Progress, silent
from ..results import PackableResult
from ..scorecard import Scorecard
from ..scores import OVERALL, Model, StateScore, Task
from ..settings import SpmmSettings, SweepSettings
from ..steps import why_too_short
from .evaluation import Experiment


@dataclass(frozen=True)
class SweepPoint:
    """The SPMM's overall score on the state task, at one value of one parameter."""

    varies: str  # r, m or k
    value: float
    sequences: int  # supported, over all appliances
    score: StateScore
    same_as_now: StateScore  # m is also the horizon, so the task gets harder as it grows


@dataclass(frozen=True)
class SweepResult(PackableResult):
    """The points of a sweep, in the order of `settings.points`."""

    settings: SweepSettings
    points: tuple[SweepPoint, ...] = ()


def sweep(house: House, settings: SweepSettings, progress: Progress = silent) -> SweepResult:
    """Fit and score the SPMM at each point of a sweep.

    If the record is too short, the result has no points and its `note` says why. Raises InputError
    if the settings do not suit the house.
    """
    settings.check(house)
    experiment = Experiment.of(house, settings.base, progress)
    steps, states = experiment.steps, experiment.states
    if note := why_too_short(states, steps, settings.base.m):
        return SweepResult(settings, note=note)

    batches, done = _sharing_counts(settings), 0
    sizes: dict[SpmmSettings, int] = defaultdict(int)
    overall: dict[SpmmSettings, dict[Model, StateScore]] = {}
    for shared, batch in batches.items():
        m, cards = shared.m, {point: Scorecard(house, steps, shared.m) for point in batch}
        for key, _, outcomes in experiment.fit_predict(shared, [(each.r, False) for each in cards]):
            progress("Trying settings", done / len(batches) / len(states))
            own, done = states[key], done + 1
            truth, scored = own.truth(m)[steps.split :], own.scored(m, m)[steps.split :]
            for (point, card), (counts, predicted) in zip(cards.items(), outcomes, strict=True):
                predictions = {Model.SPMM: predicted, Model.SAME_AS_NOW: own.on[steps.split :]}
                card.add_state(key, Task.STATE, m, predictions, truth, scored)
                sizes[point] += counts.supported_count
        overall |= {point: card.scores().of_state(OVERALL) for point, card in cards.items()}
    points = []
    for name, point in settings.points:
        spmm, baseline = overall[point][Model.SPMM], overall[point][Model.SAME_AS_NOW]
        points.append(SweepPoint(name, getattr(point, name), sizes[point], spmm, baseline))
    return SweepResult(settings, tuple(points))


def _sharing_counts(settings: SweepSettings) -> dict[SpmmSettings, list[SpmmSettings]]:
    """Group the points that differ only in r. It only prunes, so they are counted once."""
    batches = defaultdict(list)
    for _, point in settings.points:
        batches[replace(point, r=0)].append(point)
    return batches
