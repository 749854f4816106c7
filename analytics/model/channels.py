"""A channel is one metered series. This is all that is known of it apart from its readings."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .clock import MINUTES_A_DAY
from .origins import Origin
from .spans import Span, Spans

LONGEST_YEARS = 30  # of one house's record
CHANNEL_DAYS = 1_000_000  # the most in one house, whose usage matrix then takes 168 MB
LONGEST_REST_MINUTES = 30 * MINUTES_A_DAY  # No value is carried over a longer silence.
STRETCH_GAP_MINUTES = MINUTES_A_DAY  # A shorter silence does not end a stretch, so they stay few.


class Kind(StrEnum):
    """What a channel measures."""

    LOAD = "load"  # an appliance or a circuit
    TOTAL = "total"  # the house's use, or one phase of it
    NET_TOTAL = "net_total"  # the house's use less its generation
    GENERATION = "generation"
    TEMPERATURE = "temperature"


TOTAL_KINDS = frozenset({Kind.TOTAL, Kind.NET_TOTAL})


class Gaps(StrEnum):
    """What a minute with no reading means."""

    SAMPLED = "sampled"  # the last value for two minutes, then unknown
    EXACT = "exact"  # unknown: each row says how long it lasts
    OFF_AT_WALL = "off_at_wall"  # as sampled, but then off for as long as the mains reports


RawReadings = tuple[tuple[float, float | None], ...]
"""Consecutive (epoch seconds, watts or watt-hours). None is a reading that said "unavailable"."""

SWITCH_OFF, SWITCH_ON = -1e18, -2e18  # Among a plug's raw readings, these are its switch's rows.


class Stretch(NamedTuple):
    """A span of minutes over which each of a channel's rows covers `step` minutes."""

    start: int
    end: int
    step: int


def merge_stretches(stretches: Iterable[Stretch]) -> tuple[Stretch, ...]:
    """Return the stretches in order, with those of one step joined if at most a day apart.

    Stretches of different steps may overlap, where rows of both steps alternate within a day.
    """
    by_step = defaultdict(list)
    for start, end, step in stretches:
        by_step[step].append((start, end))
    joined = {step: Spans.of(spans, STRETCH_GAP_MINUTES) for step, spans in by_step.items()}
    return tuple(sorted(Stretch(*span, step) for step, spans in joined.items() for span in spans))


def usual_step(series: Iterable[Iterable[Stretch]]) -> int:
    """Return the finest step that all of some series have for over half of their time.

    Each series is given by its stretches, and counts only where it has readings.
    """
    all_stretches = [list(each) for each in series]
    steps = sorted({each.step for own in all_stretches for each in own})
    if len(steps) < 2:
        return max(steps, default=1)
    whole = Spans.of(each[:2] for own in all_stretches for each in own)
    for step in steps[:-1]:
        coarser: list[Span] = []
        for own in all_stretches:
            fine = Spans.of(each[:2] for each in own if each.step <= step)
            coarser += Spans.of(each[:2] for each in own).differing(fine)
        if 2 * Spans.of(coarser).lengths.sum() < whole.lengths.sum():
            return step
    return steps[-1]


@dataclass(frozen=True)
class Channel:
    """One metered series: what it measures, when, and how its source was read."""

    name: str
    start: int  # the first minute with a reading
    end: int  # the minute after the last one
    stretches: tuple[Stretch, ...] = ()  # With none given, the step is one minute.
    kind: Kind = Kind.LOAD
    gaps: Gaps = Gaps.SAMPLED
    is_state: bool = False  # on and off, stored as 1 and 0: there is no power or energy
    is_sum: bool = False  # a total that was found to be no meter, but the other channels added up
    is_unplugged: bool = False  # between its uses, so it is off while other channels report
    missed: tuple[Span, ...] = ()  # silences of its change log in which no value holds
    part_of: str | None = None  # the name of a channel that is known to include this one
    origins: tuple[Origin, ...] = ()

    # The rest says how the source was read, so that a short append is read alike.
    unit: str = ""
    stated_unit: str | None = ""  # what the file said, if anything; None if that was not recorded
    is_unit_chosen: bool = False  # by the analyst, over what the file said or seemed to hold
    change_only: bool = False  # each value holds until the next row
    row_seconds: float = 0  # the interval of each row's energy; 0 for other units
    time_is_end: bool = False  # a row's time ends its interval
    # Of its loads, generation or exports in the source: -1 if negative. Other totals have none,
    # and a load has 0 until one is seen.
    sign: int = 0
    sources: tuple[Channel, ...] = ()  # how each was read, if this is the sum of several
    # A counter or a change log keeps the raw readings that other uploads are joined to: its first,
    # those around each place where one may be missing, and its last.
    head: RawReadings = ()
    seams: tuple[RawReadings, ...] = ()
    tail: RawReadings = ()
    logged: tuple[Span, ...] = ()  # when the change log that it came with had rows on any channel
    # Only in an upload: minutes that it settles afresh, even where it leaves them unknown.
    rewritten: tuple[Span, ...] = ()

    @property
    def step(self) -> int:
        """The minutes that one row covers, at most, in over half of the record."""
        return usual_step([self.stretches])

    def steps(self, start: int, end: int) -> NDArray[np.int8]:
        """Return the finest stretch's step in each minute from `start` to `end`, or else 1."""
        steps = np.ones(end - start, np.int8)
        for first, last, step in sorted(self.stretches, key=lambda each: -each.step):
            steps[max(first - start, 0) : max(last - start, 0)] = step
        return steps

    @property
    def is_off_when_silent(self) -> bool:
        """Whether a minute with no reading can be 0 W, on the word of other channels."""
        return (self.is_unplugged or self.gaps is Gaps.OFF_AT_WALL) and not self.is_mains

    @property
    def extent(self) -> Spans:
        """The spans outside which it is unknown. Only a silence of over a month parts two."""
        if self.is_off_when_silent or not self.stretches:
            return Spans.of([(self.start, self.end)])
        # A day more, for the samples that are held.
        spans = ((each.start, each.end + MINUTES_A_DAY) for each in self.stretches)
        return Spans.of(spans, 31 * MINUTES_A_DAY).within(self.start, self.end)

    @property
    def is_mains(self) -> bool:
        """Whether it is a total or generation."""
        return self.kind in TOTAL_KINDS or self.kind is Kind.GENERATION

    @property
    def has_power(self) -> bool:
        """Whether its readings are watts, and not on/off states or degrees."""
        return not self.is_state and self.kind is not Kind.TEMPERATURE

    def scaled(self, factor: float) -> Channel:
        """Return the channel with the raw values that it keeps multiplied by a factor."""

        def times_factor(readings: RawReadings) -> RawReadings:
            kept = None, SWITCH_OFF, SWITCH_ON
            return tuple((at, v if v in kept else (v or 0) * factor) for at, v in readings)

        return replace(
            self,
            head=times_factor(self.head),
            seams=tuple(map(times_factor, self.seams)),
            tail=times_factor(self.tail),
            sources=tuple(each.scaled(factor) for each in self.sources),
        )

    def without_edges(self) -> Channel:
        """Return the channel without raw readings, so that no later upload is joined to them."""
        sources = tuple(each.without_edges() for each in self.sources)
        return replace(self, head=(), seams=(), tail=(), logged=(), sources=sources)
