"""The SPMM's accuracy and size as r, m and k vary, one at a time (P §3.2.1)."""

from collections import defaultdict
from dataclasses import dataclass, replace

from ..model.house import House
from ..progress import Progress, silent
from .scores import OVERALL, Model, Scorecard, StateScore, Task
from .settings import SpmmSettings, SweepSettings
from .spmm import Trial
from .steps import why_too_short
from .stored import Stored


@dataclass(frozen=True)
class SweepPoint:
    varies: str  # r, m or k
    value: float
    sequences: int  # supported, over all appliances
    score: StateScore  # overall
    same_as_now: StateScore  # m is also the horizon, so the task gets harder as it grows


@dataclass(frozen=True)
class SweepResult(Stored):
    settings: SweepSettings
    points: tuple[SweepPoint, ...] = ()


def sweep(house: House, settings: SweepSettings, progress: Progress = silent) -> SweepResult:
    settings.check(house)
    trial = Trial.of(house, settings.base, progress)
    if note := why_too_short(trial.states, trial.steps, settings.base.m):
        return SweepResult(settings, note=note)

    # r only prunes, so the points that differ in nothing else share their counts.
    limits: dict[SpmmSettings, set[float]] = defaultdict(set)
    for _, point in settings.points:
        limits[replace(point, r=0)].add(point.r)
    split, done = trial.steps.split, 0
    sizes: dict[SpmmSettings, int] = defaultdict(int)
    overall: dict[SpmmSettings, dict[Model, StateScore]] = {}
    for counted, rs in limits.items():
        m = counted.m
        cards = {replace(counted, r=r): Scorecard(house, trial.steps, m) for r in rs}
        for key, _, outcomes in trial.predictions(counted, [(each.r, False) for each in cards]):
            progress("Trying settings", done / len(limits) / len(trial.states))
            own, done = trial.states[key], done + 1
            truth, scored = own.truth(m)[split:], own.scored(m, m)[split:]
            for (point, card), (counts, said) in zip(cards.items(), outcomes, strict=True):
                predictions = {Model.SPMM: said, Model.SAME_AS_NOW: own.on[split:]}
                card.add_state((key, Task.STATE, m), predictions, truth, scored)
                sizes[point] += counts.supported
        overall |= {point: card.scores().of_state(OVERALL) for point, card in cards.items()}
    points = (
        SweepPoint(
            name,
            getattr(point, name),
            sizes[point],
            overall[point][Model.SPMM],
            overall[point][Model.SAME_AS_NOW],
        )
        for name, point in settings.points
    )
    return SweepResult(settings, tuple(points))
