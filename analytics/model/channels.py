"""A channel is one metered series. This is all that is known of it apart from its readings."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from .clock import MINUTES_A_DAY
from .origins import Origin
from .spans import Spans

LONGEST_YEARS = 30  # of one house's record
STRETCH_GAP_MINUTES = MINUTES_A_DAY  # A shorter silence does not end a stretch, so they stay few.
_GENERATION = re.compile(
    r"solar|photovolt|generat|produc|export|inverter|batter|feed.in|"
    r"(pv|(?<![a-z])(gen|wind))(?![a-z])"
)


class Kind(StrEnum):
    """What a channel measures."""

    LOAD = "load"  # an appliance or a circuit
    TOTAL = "total"  # the house's use, or one phase of it
    NET_TOTAL = "net_total"  # the house's use less its generation
    GENERATION = "generation"
    TEMPERATURE = "temperature"


TOTAL_KINDS = frozenset({Kind.TOTAL, Kind.NET_TOTAL})


def mains_kind(name: str) -> Kind:
    """Return the kind of a mains channel: generation if its name says so, and else a total."""
    return Kind.GENERATION if _GENERATION.search(name.lower()) else Kind.TOTAL


class Gaps(StrEnum):
    """What a minute with no reading means."""

    SAMPLED = "sampled"  # the last value for two minutes, then unknown
    EXACT = "exact"  # unknown: each row says how long it lasts
    OFF_AT_WALL = "off_at_wall"  # as sampled, but then off for as long as the mains reports


class Stretch(NamedTuple):
    """A span of minutes over which each of a channel's rows covers `step` minutes."""

    start: int
    end: int
    step: int


def merge_stretches(stretches: Iterable[Stretch]) -> tuple[Stretch, ...]:
    """Return the stretches in order, with those of one step joined if at most a day apart.

    Stretches of different steps may overlap, where the same days were uploaded at both.
    """
    by_step = defaultdict(list)
    for start, end, step in stretches:
        by_step[step].append((start, end))
    joined = {step: Spans.of(spans, STRETCH_GAP_MINUTES) for step, spans in by_step.items()}
    return tuple(sorted(Stretch(*span, step) for step, spans in joined.items() for span in spans))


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
    part_of: str | None = None  # the name of a channel that is known to include this one
    origins: tuple[Origin, ...] = ()

    # The rest says how the source was read, so that a short append is read alike.
    unit: str = ""
    stated_unit: str = ""  # what the file said, if anything
    is_unit_chosen: bool = False  # by the analyst, over what the file said or seemed to hold
    change_only: bool = False  # each value holds until the next row
    row_seconds: float = 0  # the interval of each row's energy; 0 for other units
    time_is_end: bool = False  # a row's time ends its interval
    sign: int = 0  # of its loads in the source: -1 for a reversed clamp, and 0 until one is seen
    sources: tuple["Channel", ...] = ()  # how each was read, if this is the sum of several
    # The last raw (epoch seconds, value) readings, which a counter or a change-only log needs in
    # order to carry on in the next upload. None marks a reading that said "unavailable".
    tail: tuple[tuple[float, float | None], ...] = ()

    @property
    def step(self) -> int:
        """The minutes that one row covers, in the coarsest stretch."""
        return max((each.step for each in self.stretches), default=1)

    @property
    def is_mains(self) -> bool:
        """Whether it is a total or generation."""
        return self.kind in TOTAL_KINDS or self.kind is Kind.GENERATION

    @property
    def has_power(self) -> bool:
        """Whether its readings are watts, and not on/off states or degrees."""
        return not self.is_state and self.kind is not Kind.TEMPERATURE

    def scaled(self, factor: float) -> "Channel":
        """Return the channel with the raw values that it keeps multiplied by a factor."""
        tail = tuple((time, value and value * factor) for time, value in self.tail)
        return replace(self, tail=tail, sources=tuple(each.scaled(factor) for each in self.sources))

    def without_edges(self) -> "Channel":
        """Return the channel without raw readings, so that no later upload is joined to them."""
        return replace(self, tail=(), sources=tuple(each.without_edges() for each in self.sources))
