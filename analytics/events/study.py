"""The events of a house or of a group, each series measured when it is first asked for."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, cast

from ..describe.use import TOTAL
from ..model.spelling import listed
from .appliances import Share, shares
from .baselines.estimate import Method
from .delivery import with_result
from .measuring import Measured, measure
from .packing import pack_series, unpack_series
from .participants import Participant

_LOADS = "loads"


class Cache(Protocol):
    def __call__[T](self, key: tuple[object, ...], compute: Callable[[], T]) -> T: ...


@dataclass(frozen=True, eq=False)
class Study:
    """A house's loads have its keys, and a group's are end uses."""

    participants: Callable[[], Sequence[Participant]]
    gap_hours: int | None
    cache: Cache | None = None  # that outlasts the study, such as `Subject.cached`
    names: Mapping[str, str] = field(default_factory=dict)  # of a house's loads, by key
    containers: Mapping[str, str] = field(default_factory=dict)  # by the key of each part
    _kept: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def unpack(cls, packed: bytes, gap_hours: int | None) -> Study:
        """Return the group's study that `pack` gave these bytes for."""
        study, series = cls(list, gap_hours), unpack_series(packed)
        study._kept.update({TOTAL: series.pop(TOTAL), _LOADS: series})
        return study

    def pack(self) -> bytes:
        """Measure every series, and return the bytes to store."""
        return pack_series({TOTAL: self.total(), **self.loads()})

    def total(self) -> list[Measured]:
        """Return every event, measured on the whole use against every baseline."""
        return self._once(TOTAL, lambda: measure(self.participants(), TOTAL, self.gap_hours))

    def loads(self) -> dict[str, list[Measured]]:
        """Return the same for each load, by its key."""
        among = {each.call: each.houses for each in self.total()}

        def compute() -> dict[str, list[Measured]]:
            houses = self.participants()
            keys = dict.fromkeys(key for each in houses for key in each.series if key != TOTAL)
            limit = among if len(houses) > 1 else None
            return {key: measure(houses, key, self.gap_hours, limit) for key in keys}

        return self._once(_LOADS, compute)

    def shares(self, events: Sequence[Measured], method: Method) -> list[Share]:
        """Return each load's share of some of the total's events."""
        return shares(events, self.loads(), self.containers, method)

    def name(self, key: str) -> str:
        """Return what tables call a series."""
        return self.names.get(key, key.replace("_", " "))

    def _once[T](self, what: str, compute: Callable[[], T]) -> T:
        if what not in self._kept:
            key = "events", what, self.gap_hours
            self._kept[what] = self.cache(key, compute) if self.cache else compute()
        return cast(T, self._kept[what])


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
    if short := [
        each.called - len(each.houses) for each in measured if each.called > len(each.houses)
    ]:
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
