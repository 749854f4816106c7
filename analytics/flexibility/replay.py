"""Simulates a plan on a house's real days."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from ..model.arrays import Floats
from ..model.end_uses import Flexibility, LoadClass
from .dispatch import Response, choose_for_target, dispatch
from .hourly import HourlyReplay
from .impact import LoadImpact
from .load import baseline_load
from .load_history import LoadHistory
from .plan import Plan
from .replay_days import ReplayDays
from .suggestions import suggest
from .systems import Systems
from .thermostats import has_thermostat
from .ties import Bundle, Tie, find_bundles, find_ties


class Action(StrEnum):
    """What a plan does with a flexible appliance. The last three leave it where it is."""

    DELAYED = "delayed"
    PAUSED = "paused"
    CYCLED = "cycled"
    HELD = "held"  # it needs a fixed appliance
    KEPT = "kept"  # the target is met without it
    IDLE = "idle"  # its limits let none of its load leave the window


@dataclass(frozen=True)
class ApplianceResult:
    """What a plan achieves with one flexible appliance, whose key is `bundle.key`."""

    bundle: Bundle
    alone_kw: float  # its mean reduction with no regard to ties or target
    days_missing: int  # selected days with some data, but not enough of its own
    action: Action = Action.IDLE
    mean_kw: float = 0  # its mean reduction under the plan
    times: int = 0  # how often it is delayed or paused
    median_wait: float = 0  # of those delays or pauses, in minutes
    air_handlers: tuple[str, ...] = ()  # those that pause with it, whose share is in its kW


@dataclass(frozen=True, eq=False)
class Replay:
    """A plan's results. The gap between `with_ties` and `without_ties` is the cost of habits."""

    ties: tuple[Tie, ...]  # the broken ones too
    appliances: tuple[ApplianceResult, ...]  # the flexible ones, largest reduction first
    impact: LoadImpact  # of the plan itself
    changes_kwh: Mapping[str, Floats]  # each moved appliance's, as days × 48
    with_ties: LoadImpact  # of the plan with no target
    without_ties: LoadImpact  # of the plan with no target, and every tie ignored
    days_with_data: int  # selected days on which any appliance was observed in the window
    reaches_target: bool


def replay(history: LoadHistory, plan: Plan) -> Replay | None:
    """Simulate a plan on a house's past days, and return its results.

    A selected day is replayed if every flexible appliance was observed in its window. The result
    is None if there is no such day, or if the house has no watts.
    """
    if (setup := _Setup.of(history, plan)) is None:
        return None
    flexible, baseline, bundles = setup.flexible, setup.baseline, setup.bundles
    tied = setup.with_ties()
    untied = setup.responses(flexible, []) if setup.unbroken else tied
    chosen, reaches_target = choose_for_target(tied, plan)

    alone_kw = {key: float(each.reduction_kw.mean()) for each in untied for key in each.changes}
    missing = setup.days_missing
    idle = [ApplianceResult(bundles[key], alone_kw[key], missing[key]) for key in flexible]
    results = [_with_action(each, tied, chosen) for each in idle]
    return Replay(
        ties=setup.ties,
        appliances=tuple(sorted(results, key=lambda each: (-each.mean_kw, -each.alone_kw))),
        impact=_impact(baseline, chosen),
        changes_kwh=_changes_kwh(chosen),
        with_ties=_impact(baseline, tied),
        without_ties=_impact(baseline, untied),
        days_with_data=setup.days_with_data,
        reaches_target=reaches_target,
    )


def hourly_replay(history: LoadHistory, plan: Plan) -> HourlyReplay | None:
    """Return what `replay` changes in each hour. It skips the cost of habits, a second dispatch."""
    if (setup := _Setup.of(history, plan)) is None:
        return None
    chosen, _ = choose_for_target(setup.with_ties(), plan)
    return HourlyReplay.of(setup.days, _changes_kwh(chosen))


@dataclass(frozen=True, eq=False)
class _Setup:
    """What is settled before any load moves: the days, the appliances and their ties."""

    plan: Plan
    flexible: dict[str, Flexibility]
    days: ReplayDays
    days_with_data: int
    days_missing: dict[str, int]
    ties: tuple[Tie, ...]
    baseline: LoadImpact

    @classmethod
    def of(cls, history: LoadHistory, plan: Plan) -> _Setup | None:
        flexible = _flexible_appliances(history, plan)
        days, with_data, missing = _replayable_days(history, plan, flexible)
        if not len(days):
            return None
        ties = _habits(history, plan, flexible)
        return cls(plan, flexible, days, with_data, missing, ties, _baseline(days))

    @cached_property
    def unbroken(self) -> list[Tie]:
        return [tie for tie in self.ties if tie.pair not in self.plan.broken]

    @cached_property
    def bundles(self) -> Mapping[str, Bundle]:
        return find_bundles(self.flexible, self.unbroken)

    def with_ties(self) -> list[Response]:
        free = {key: each for key, each in self.flexible.items() if not self.bundles[key].needs}
        return self.responses(free, self.unbroken)

    def responses(self, moving: Mapping[str, Flexibility], ties: Sequence[Tie]) -> list[Response]:
        systems = _systems(self.days.history, self.flexible)
        load_kw = self.baseline.baseline_kw.mean(axis=0)
        return dispatch(self.days, moving, ties, systems, self.plan, load_kw)


def _flexible_appliances(history: LoadHistory, plan: Plan) -> dict[str, Flexibility]:
    """Return those that are not fixed. A part of one moves with it, and so is left out."""
    house = history.house
    chosen = {
        each.key: plan.classes.get(each.key) or suggest(history, each).suggested
        for each in house.loads
    }
    moving = {key: each for key, each in chosen.items() if not each.is_fixed}
    return {key: each for key, each in moving.items() if not moving.keys() & house.containers(key)}


def _habits(
    history: LoadHistory, plan: Plan, flexible: Mapping[str, Flexibility]
) -> tuple[Tie, ...]:
    """Return the ties. A thermostat has no habits, so a load that has one and pauses has none."""
    thermostats = {
        key
        for key, each in flexible.items()
        if each.load_class is LoadClass.INTERRUPTIBLE and has_thermostat(history.house[key])
    }
    others = flexible.keys() - thermostats
    ties = find_ties(history, plan.window, others) if others else ()
    return tuple(tie for tie in ties if not tie.pair & thermostats)


def _systems(history: LoadHistory, flexible: Mapping[str, Flexibility]) -> Systems:
    """Return the house's systems, less any air handler that the plan moves in its own right."""
    return {
        compressor: {
            key: each
            for key, each in handlers.items()
            if flexible.keys().isdisjoint((key, *history.house.containers(key)))
        }
        for compressor, handlers in history.systems.items()
    }


def _replayable_days(
    history: LoadHistory, plan: Plan, flexible: Mapping[str, Flexibility]
) -> tuple[ReplayDays, int, dict[str, int]]:
    """Return the days to replay, how many had any data, and how many each appliance missed."""
    selected = ReplayDays.of(history, plan.window, plan.days)
    observed = dict(zip(history.keys, selected.observed, strict=True))
    has_data = selected.observed[history.summed_rows].any(axis=0)
    is_complete = np.all([has_data, *(observed[key] for key in flexible)], axis=0)
    missing = {key: int((has_data & ~observed[key]).sum()) for key in flexible}
    return (
        selected if is_complete.all() else selected.only(is_complete),
        int(has_data.sum()),
        missing,
    )


def _baseline(replay_days: ReplayDays) -> LoadImpact:
    """Return the impact of moving nothing."""
    baseline_kw, estimated_share = baseline_load(replay_days)
    return LoadImpact(
        days=replay_days.days,
        slot_starts=replay_days.slot_starts,
        window_slots=replay_days.window_slots,
        slot_hours=replay_days.slot_hours,
        baseline_kw=baseline_kw,
        change_kwh=np.zeros_like(baseline_kw),
        reduction_kw=np.zeros(len(replay_days)),
        estimated_share=estimated_share,
    )


def _impact(baseline: LoadImpact, responses: Sequence[Response]) -> LoadImpact:
    return replace(
        baseline,
        change_kwh=sum((each.change_kwh for each in responses), baseline.change_kwh),
        reduction_kw=sum((each.reduction_kw for each in responses), baseline.reduction_kw),
    )


def _changes_kwh(responses: Sequence[Response]) -> dict[str, Floats]:
    """Two compressors may share an air handler, whose changes then add up."""
    changes: dict[str, Floats] = {}
    for change in (each for response in responses for each in response.changes.values()):
        changes |= {key: changes.get(key, 0) + kwh for key, kwh in change.kwh.items()}
    return changes


def _with_action(
    idle: ApplianceResult, responses: Sequence[Response], chosen: Sequence[Response]
) -> ApplianceResult:
    """Fill in what the plan does with an appliance. It carries out only the `chosen` responses."""
    key = idle.bundle.key
    response = next((each for each in responses if key in each.changes), None)
    if response is None:
        return replace(idle, action=Action.HELD)
    change = response.changes[key]
    if not len(change.waits):
        return idle
    if response not in chosen:
        return replace(idle, action=Action.KEPT)
    curtailed = Action.CYCLED if change.is_cycled else Action.PAUSED
    return replace(
        idle,
        action=curtailed if response.is_curtailed else Action.DELAYED,
        mean_kw=float(response.reductions_kw[key].mean()),
        times=len(change.waits),
        median_wait=float(np.median(change.waits)),
        air_handlers=tuple(each for each in change.kwh if each != key),
    )
