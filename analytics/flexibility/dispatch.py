"""Dispatch: which appliances act together, whether they shift or pause, and which are needed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..model.arrays import Floats
from ..model.end_uses import Flexibility, LoadClass
from .curtailment import LoadChange, curtail_load
from .dependable import dependable
from .plan import Plan, Strategy
from .replay_days import ReplayDays
from .schedule import component_labels
from .shifting import shift_load
from .systems import Systems
from .ties import Tie


@dataclass(frozen=True, eq=False)
class Response:
    """What one set of appliances does, which ties join directly or through each other.

    No response changes another's reduction, so they add up.
    """

    changes: Mapping[str, LoadChange]  # by appliance key
    is_curtailed: bool  # whether they pause; otherwise they are delayed
    confidence: float  # of their firmest tie, or 0 with none
    change_kwh: Floats  # days × 48
    reductions_kw: Mapping[str, Floats]  # each appliance's with its air handlers', for each day

    @property
    def reduction_kw(self) -> Floats:
        """The mean kW that they take out of each day's window."""
        return np.sum(list(self.reductions_kw.values()), axis=0)


def dispatch(
    replay_days: ReplayDays,
    appliances: Mapping[str, Flexibility],
    ties: Sequence[Tie],
    systems: Systems,
    plan: Plan,
    load_kw: Floats,
) -> list[Response]:
    """Shift or curtail each set of tied appliances, and return a response for each set.

    The arguments are those of `shift_load` and `curtail_load`. Each set fills the valleys that
    those before it left, so the least flexible go first.
    """
    responses = []
    for tied in sorted(_tied_sets(appliances, ties), key=lambda each: each.freedom(plan.strategy)):
        responses.append(response := tied.respond(replay_days, systems, plan, load_kw))
        load_kw = load_kw + replay_days.kw(response.change_kwh).mean(axis=0)
    return responses


def choose_for_target(responses: list[Response], plan: Plan) -> tuple[list[Response], bool]:
    """Return the responses that the plan's target needs, and whether they reach it.

    The most confident habits are disturbed last, as the associations paper proposes.
    """
    if plan.target_kw is None:
        return responses, True
    measure = dependable if plan.dependably else np.mean
    order = sorted(responses, key=lambda each: (each.confidence, -each.reduction_kw.mean()))
    for count in range(1, len(order) + 1):
        if measure(np.sum([each.reduction_kw for each in order[:count]], axis=0)) >= plan.target_kw:
            return order[:count], True
    return order, False


@dataclass(frozen=True)
class _TiedSet:
    members: Mapping[str, Flexibility]
    ties: Sequence[Tie]  # all that touch a member

    @property
    def can_pause(self) -> bool:
        """Whether all are interruptible and tied to nothing else, so that a pause breaks no tie."""
        classes = {each.load_class for each in self.members.values()}
        is_closed = all(tie.pair <= self.members.keys() for tie in self.ties)
        return is_closed and classes == {LoadClass.INTERRUPTIBLE}

    def freedom(self, strategy: Strategy) -> tuple[bool, bool, int]:
        """A sort key: sets that snap back come first, then delayed ones, shortest limits first."""
        snaps_back = self.can_pause and strategy.release != "quiet"
        return not snaps_back, self.can_pause, min(each.minutes for each in self.members.values())

    def respond(
        self, replay_days: ReplayDays, systems: Systems, plan: Plan, load_kw: Floats
    ) -> Response:
        if self.can_pause:
            changes = curtail_load(replay_days, self.members, systems, plan.strategy, load_kw)
        else:
            shifts = shift_load(replay_days, self.members, self.ties, plan.resume_after, load_kw)
            changes = {
                key: LoadChange({key: replay_days.kwh(each.minutes, each.watts)}, each.waits)
                for key, each in shifts.items()
            }
        kwh = {key: np.sum(list(each.kwh.values()), axis=0) for key, each in changes.items()}
        known = dict(zip(replay_days.history.keys, replay_days.known_minutes, strict=True))
        # Rounding keeps a day on which load only moved within the window at exactly nothing.
        reductions = {
            key: 0 - (each[:, replay_days.window_slots].sum(axis=1) * 60 / known[key]).round(9)
            for key, each in kwh.items()
        }
        confidence = max((tie.confidence for tie in self.ties), default=0)
        total_kwh = np.sum(list(kwh.values()), axis=0)
        return Response(changes, self.can_pause, confidence, total_kwh, reductions)


def _tied_sets(appliances: Mapping[str, Flexibility], ties: Sequence[Tie]) -> list[_TiedSet]:
    keys = list(appliances)
    inner = [tie for tie in ties if tie.pair <= appliances.keys()]
    links = [(np.array([keys.index(tie.x)]), np.array([keys.index(tie.y)])) for tie in inner]
    sets: dict[int, dict[str, Flexibility]] = {}
    for key, label in zip(keys, component_labels(len(keys), links), strict=True):
        sets.setdefault(label, {})[key] = appliances[key]
    return [
        _TiedSet(members, [tie for tie in ties if tie.pair & members.keys()])
        for members in sets.values()
    ]
