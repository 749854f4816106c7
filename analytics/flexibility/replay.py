"""A house's real days, replayed under a plan."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ..model.arrays import Floats, ratio
from .classes import suggest
from .frames import Frames, dependable
from .load import metered_load
from .moves import Move, delayed, paused
from .outcome import Outcome
from .plan import Class, Kind, Plan
from .record import Record
from .schedule import components
from .ties import Bundle, Tie, bundles, find_ties


class Fate(StrEnum):
    DELAYED = "delayed"
    PAUSED = "paused"
    HELD = "held"  # it needs a fixed appliance
    KEPT = "kept"  # the target is met without it
    IDLE = "idle"  # it has no load in the window that its limits let go


@dataclass(frozen=True)
class Part:
    """What the plan does with one appliance that is not fixed."""

    bundle: Bundle
    alone_kw: float  # what it would take out of the window with no regard to ties or target
    days_missing: int  # selected days with some data, but not enough of its own
    fate: Fate
    mean_kw: float = 0  # what it takes out
    times: int = 0  # delays or pauses
    median_wait: float = 0  # minutes


@dataclass(frozen=True, eq=False)
class Replay:
    ties: tuple[Tie, ...]  # the broken ones too
    parts: tuple[Part, ...]
    outcome: Outcome
    together: Outcome  # with habits respected and no target
    one_by_one: Outcome  # with every tie ignored and no target
    days_with_data: int  # selected days on which any appliance was observed in the window
    reaches_target: bool


@dataclass(frozen=True, eq=False)
class Team:
    """Movable appliances that ties join. No team changes another's reduction, so they add up."""

    moves: Mapping[str, Move]
    fate: Fate
    confidence: float  # of its firmest tie
    change_kwh: Floats  # days × 48
    reductions: Mapping[str, Floats]  # kW on each day

    @property
    def reduction(self) -> Floats:
        return np.sum(list(self.reductions.values()), axis=0)


def _movable(record: Record, plan: Plan) -> dict[str, Class]:
    """A part of something that moves goes along with it, and must not be counted again."""
    classes = {
        each.key: plan.classes.get(each.key) or suggest(record, each).suggested
        for each in record.house.mined
    }
    moving = {key: each for key, each in classes.items() if each.kind is not Kind.FIXED}
    return {
        key: each
        for key, each in moving.items()
        if not moving.keys() & record.house.containers(key)
    }


def replay(record: Record, plan: Plan) -> Replay | None:
    """Over the selected days on which all that may move was observed. None if there is none."""
    movable = _movable(record, plan)
    selected = Frames.of(record, plan.window, plan.days)
    seen = dict(zip(record.keys, selected.observed, strict=True))
    with_data = selected.observed[record.summed].any(axis=0)
    frames = selected.only(np.all([with_data, *(seen[key] for key in movable)], axis=0))
    if not len(frames):
        return None

    ties = find_ties(record, plan.window, movable)
    unbroken = [tie for tie in ties if tie.pair not in plan.broken]
    found = bundles(movable, unbroken)
    before, estimated = metered_load(frames)
    free = {key: each for key, each in movable.items() if not found[key].needs}
    teams = _teams(frames, free, unbroken, plan.rest, before.mean(axis=0))
    singles = _teams(frames, movable, [], plan.rest, before.mean(axis=0)) if unbroken else teams
    alone = {min(each.moves): each for each in singles}
    chosen, reached = _for_target(teams, plan)

    def part(key: str) -> Part:
        team = next((each for each in teams if key in each.moves), None)
        facts = found[key], float(alone[key].reduction.mean()), int((with_data & ~seen[key]).sum())
        if team is None:
            return Part(*facts, Fate.HELD)
        if not len(waits := team.moves[key].waits):
            return Part(*facts, Fate.IDLE)
        if team not in chosen:
            return Part(*facts, Fate.KEPT)
        kw = float(team.reductions[key].mean())
        return Part(*facts, team.fate, kw, len(waits), float(np.median(waits)))

    def outcome(acting: Sequence[Team]) -> Outcome:
        change = sum((each.change_kwh for each in acting), np.zeros_like(before))
        reduction = sum((each.reduction for each in acting), np.zeros(len(frames)))
        where = frames.days, frames.clock, frames.inside, frames.hours, record.house.is_southern
        return Outcome(*where, before, change, reduction, estimated)

    parts = sorted(map(part, movable), key=lambda each: (-each.mean_kw, -each.alone_kw))
    planned, together, one_by_one = map(outcome, (chosen, teams, singles))
    days = int(with_data.sum())
    return Replay(ties, tuple(parts), planned, together, one_by_one, days, reached)


def _teams(
    frames: Frames, free: Mapping[str, Class], ties: Sequence[Tie], rest: int | None, load: Floats
) -> list[Team]:
    """Each fills the valleys that those before it left, so the least flexible go first."""

    def flexibility(team: tuple[dict[str, Class], list[Tie]]) -> tuple[bool, int]:
        return _can_pause(*team), min(each.minutes for each in team[0].values())

    teams = []
    for members, own in sorted(_split_teams(free, ties), key=flexibility):
        teams.append(team := _team(frames, members, own, rest, load))
        load = load + ratio(team.change_kwh, frames.hours, empty=0).mean(axis=0)
    return teams


def _split_teams(
    free: Mapping[str, Class], ties: Sequence[Tie]
) -> list[tuple[dict[str, Class], list[Tie]]]:
    """Each team's members, and the ties that touch them."""
    keys = list(free)
    inner = [tie for tie in ties if tie.pair <= free.keys()]
    links = [(np.array([keys.index(tie.x)]), np.array([keys.index(tie.y)])) for tie in inner]
    teams: dict[int, dict[str, Class]] = {}
    for key, label in zip(keys, components(len(keys), links), strict=True):
        teams.setdefault(label, {})[key] = free[key]
    return [(team, [tie for tie in ties if tie.pair & team.keys()]) for team in teams.values()]


def _can_pause(members: Mapping[str, Class], ties: Sequence[Tie]) -> bool:
    """A pause would part an appliance from one that is not paused, so then it is delayed whole."""
    is_closed = all(tie.pair <= members.keys() for tie in ties)
    return is_closed and all(each.kind is Kind.INTERRUPTIBLE for each in members.values())


def _team(
    frames: Frames,
    members: Mapping[str, Class],
    ties: Sequence[Tie],
    rest: int | None,
    load: Floats,
) -> Team:
    if _can_pause(members, ties):
        fate, moves = Fate.PAUSED, paused(frames, members, rest, load)
    else:
        fate, moves = Fate.DELAYED, delayed(frames, members, ties, rest, load)
    changes = {key: frames.kwh(move.minutes, move.watts) for key, move in moves.items()}
    known = dict(zip(frames.record.keys, frames.known, strict=True))
    # Rounding keeps a day on which load only moved within the window at exactly nothing.
    reductions = {
        key: 0 - (change[:, frames.inside].sum(axis=1) * 60 / known[key]).round(9)
        for key, change in changes.items()
    }
    confidence = max((tie.confidence for tie in ties), default=0)
    return Team(moves, fate, confidence, np.sum(list(changes.values()), axis=0), reductions)


def _for_target(teams: list[Team], plan: Plan) -> tuple[list[Team], bool]:
    """Keep the most confident bundles and reschedule the others, as A proposes."""
    if plan.target_kw is None:
        return teams, True
    measure = dependable if plan.dependably else np.mean
    order = sorted(teams, key=lambda team: (team.confidence, -team.reduction.mean()))
    for count in range(1, len(order) + 1):
        if measure(np.sum([team.reduction for team in order[:count]], axis=0)) >= plan.target_kw:
            return order[:count], True
    return order, False
