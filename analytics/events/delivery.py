"""What some measured events delivered: kW in and after them, net energy, and hour by hour.

Every figure is that of all the participants together, unless it says otherwise.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..model.arrays import Mask, ratio
from ..model.clock import HOURS
from .baselines.estimate import Method, Part
from .baselines.ranges import Accuracy, Reduction, accuracy, pooled_reduction
from .baselines.record import MARGIN_HOURS, SNAPBACK_HOURS
from .measuring import Call, Measured
from .timing import PARTS

REDUCTION, INCREASE, NOISE, NO_RANGE = "reduction", "increase", "within noise", "too few like days"


def times(amount: Reduction, factor: float) -> Reduction:
    """Return an amount and its range multiplied by a factor, which may be negative."""
    low, high = sorted((amount.low_kw * factor, amount.high_kw * factor))
    return Reduction(amount.kw * factor, low, high)


def verdict(amount: Reduction) -> str:
    """Return in a word or three whether a reduction can be told from noise."""
    if np.isnan(amount.low_kw):
        return NO_RANGE
    return NOISE if not amount.is_clear else REDUCTION if amount.kw > 0 else INCREASE


def known_hours(measured: Measured, method: Method, parts: Sequence[Part]) -> Mask:
    """Return which hours of an event's span are in these parts, with a reading and a baseline."""
    baseline = measured.baselines[method]
    is_in = sum(measured.timing.hours[part] for part in parts) > 0
    return np.asarray(is_in & ~np.isnan(baseline.baseline_kw - baseline.actual_kw))


def with_result(events: Sequence[Measured], method: Method) -> list[Measured]:
    """Return the events that have an hour with both a reading and a baseline."""
    return [
        each for each in events if each.baselines and known_hours(each, method, ["event"]).any()
    ]


def seen_whole(events: Sequence[Measured], method: Method) -> list[Measured]:
    """Return the events that are known to the end of their snapback, with no other event in it."""

    def is_whole(each: Measured) -> bool:
        known = known_hours(each, method, ["event", "snapback"])
        # The hour that the clocks skip is in no part, and is not missed.
        in_event = known[each.timing.hours["event"] > 0]
        return bool(in_event.all() and known[-MARGIN_HOURS:][:SNAPBACK_HOURS].all())

    return list(filter(is_whole, with_result(events, method)))


def placebo_errors(events: Sequence[Measured], method: Method) -> Accuracy:
    """Return a baseline's hourly errors in these events' windows, on their placebo days."""
    return accuracy([each.baselines[method] for each in with_result(events, method)])


@dataclass(frozen=True)
class Energy:
    """Some parts of some events, added up over their known hours."""

    saved_kwh: Reduction
    actual_kwh: float
    hours: float
    house_hours: float

    @classmethod
    def of(
        cls,
        events: Sequence[Measured],
        method: Method,
        parts: Sequence[Part],
        within: Mapping[Call, Mask] | None = None,
    ) -> Energy:
        """Add it up. `within` keeps to the events and the hours that another series knows."""
        energies, masks, actual, hours, house_hours = [], [], 0.0, 0.0, 0.0
        for each in events:
            if each.baselines and (within is None or each.call in within):
                known = known_hours(each, method, parts)
                masks.append(known if within is None else known & within[each.call])
                energies.append(each.timing.energy(each.baselines[method], parts))
                actual += energies[-1].actual_kw[masks[-1]].sum()
                length = sum(each.timing.hours[part][masks[-1]].sum() for part in parts)
                hours, house_hours = hours + length, house_hours + length * len(each.houses)
        saved = times(pooled_reduction(energies, masks), int(sum(map(np.sum, masks))))
        return cls(saved, float(actual), float(hours), float(house_hours))

    @property
    def saved_kw(self) -> Reduction:
        """The mean over its hours."""
        return times(self.saved_kwh, ratio(1.0, self.hours))


@dataclass(frozen=True)
class Delivery:
    """The mean of some events against one baseline. Each hour counts alike."""

    events: int  # that could be measured
    hours: float
    participants: float  # the mean over those hours
    actual_kw: float
    reduction: Reduction  # kW
    snapback: Reduction  # the extra kW in the hours after
    whole_events: int  # those that are `seen_whole`
    net: Reduction  # the kWh that one of those saved, less the extra before it and after

    @classmethod
    def of(cls, events: Sequence[Measured], method: Method) -> Delivery:
        """Take the mean of one event or of many."""
        events, whole = with_result(events, method), seen_whole(events, method)
        during = Energy.of(events, method, ["event"])
        return cls(
            len(events),
            during.hours,
            ratio(during.house_hours, during.hours),
            ratio(during.actual_kwh, during.hours),
            during.saved_kw,
            times(Energy.of(events, method, ["snapback"]).saved_kw, -1),
            len(whole),
            times(Energy.of(whole, method, PARTS).saved_kwh, ratio(1, len(whole))),
        )

    @property
    def expected_kw(self) -> float:
        """The baseline's mean."""
        return self.actual_kw + self.reduction.kw

    def a_participant(self, amount: Reduction) -> Reduction:
        """Return one participant's share of one of its figures."""
        return times(amount, 1 / self.participants)


@dataclass(frozen=True)
class Hour:
    """One hour of the mean event, in kW a participant."""

    part: Part
    number: int  # from 0 at the event's first hour, or at the first after it. Before it, negative.
    clock_hour: int | None  # if that is the same in every event
    events: int
    actual_kw: float
    reduction: Reduction


def by_hour(events: Sequence[Measured], method: Method) -> list[Hour]:
    """Return the mean event's whole clock hours, with those before it and after.

    Events are lined up at their starts, and then at their ends. The mean event has the hours that
    at least half of them have.
    """
    if not (events := with_result(events, method)):
        return []
    lengths = np.array([len(each.baselines[method].window.hours) for each in events])
    numbers: dict[Part, range] = {
        "before": range(-SNAPBACK_HOURS, 0),
        "event": range(np.sort(lengths)[len(lengths) // 2]),
        "snapback": range(SNAPBACK_HOURS),
    }
    hours = []
    for part, own in numbers.items():
        for number in own:
            columns = MARGIN_HOURS + number + lengths * (part == "snapback")
            hours.append(_hour(events, method, part, number, columns.tolist()))
    return hours


def _hour(
    events: Sequence[Measured], method: Method, part: Part, number: int, columns: Sequence[int]
) -> Hour:
    baselines, masks, clock_hours, actual, houses = [], [], set(), 0.0, 0
    for each, column in zip(events, columns, strict=True):
        baseline, known = each.baselines[method], known_hours(each, method, [part])
        clock_hours.add(int(baseline.window.span[0] + column) % HOURS)
        if column < len(known) and known[column] and baseline.hours_of(part)[column]:
            baselines.append(baseline)
            masks.append(np.arange(len(known)) == column)
            actual, houses = actual + float(baseline.actual_kw[column]), houses + len(each.houses)
    reduction = times(pooled_reduction(baselines, masks), ratio(len(masks), houses))
    clock_hour = clock_hours.pop() if len(clock_hours) == 1 else None
    return Hour(part, number, clock_hour, len(masks), ratio(actual, houses), reduction)
