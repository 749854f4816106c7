"""The events of a house or of a group, each series measured when it is first asked for."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..describe.use import TOTAL
from ..model.spelling import listed
from .appliances import Share, shares
from .baselines.estimate import METHODS, Method
from .delivery import with_result
from .measuring import Measured, measure
from .participants import Participant

Cache = Callable[[tuple[object, ...], Callable[[], Any]], Any]


@dataclass(frozen=True, eq=False)
class Study:
    """`cached` keeps a result under a key, as `Subject.cached` does. A group's loads are end uses."""

    participants: Callable[[], Sequence[Participant]]
    gap_hours: int | None
    cached: Cache
    names: Mapping[str, str] = field(default_factory=dict)  # of a house's loads, by key
    containers: Mapping[str, str] = field(default_factory=dict)  # by the key of each part

    def total(self) -> list[Measured]:
        """Return every event, measured on the whole use against every baseline."""
        key = "events", self.gap_hours
        return self.cached(key, lambda: measure(self.participants(), TOTAL, METHODS, key[1]))  # type: ignore[no-any-return]

    def loads(self, methods: Sequence[Method]) -> dict[str, list[Measured]]:
        """Return the same for each load, by its key."""
        among = {each.call: each.houses for each in self.total()}

        def compute() -> dict[str, list[Measured]]:
            houses = self.participants()
            keys = dict.fromkeys(key for each in houses for key in each.series if key != TOTAL)
            limit = among if len(houses) > 1 else None
            return {key: measure(houses, key, methods, self.gap_hours, limit) for key in keys}

        return self.cached(("events by load", self.gap_hours, tuple(methods)), compute)  # type: ignore[no-any-return]

    def shares(self, events: Sequence[Measured], method: Method) -> list[Share]:
        """Return each load's share of some of the total's events."""
        return shares(events, self.loads([method]), self.containers, method)

    def name(self, key: str) -> str:
        """Return what tables call a series."""
        return self.names.get(key, key.replace("_", " "))


def zone_of(events: Sequence[Measured]) -> str:
    """Return the time zone of most of the houses that had these events."""
    houses: Counter[str] = Counter()
    for each in events:
        houses[each.call[1]] += each.called
    return max(houses, key=houses.__getitem__, default="UTC")


def notes(events: Sequence[Measured], method: Method) -> list[str]:
    """Return sentences on the events, hours and houses that could not be measured in full."""
    measured = with_result(events, method)
    reasons = Counter(each.why_not for each in set(events) - set(measured))
    why = listed([f"{count:,} ({reason})" for reason, count in sorted(reasons.items())])
    told = [f"Events that cannot be measured: {why}."] * bool(reasons)
    if short := [each.called - len(each.houses) for each in measured if each.called > len(each.houses)]:
        told.append(
            f"In {len(short):,} of {len(measured):,} events, houses with missing readings or too "
            f"little history are left out: at most {max(short):,} in one."
        )
    if blurred := sum(each.timing.is_blurred for each in measured):
        told.append(
            f"In {blurred:,} of {len(measured):,} events, the readings are too coarse to split an "
            "hour that the event partly covers. That hour's whole change is put down to the event."
        )
    return told
