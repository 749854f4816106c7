"""A house ready for analysis: its channels, their readings and their usage matrix."""

from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from functools import cached_property

import numpy as np

from . import clock
from .arrays import Mask, Watts
from .blocks import Blocks
from .channels import Channel, Kind, usual_step
from .end_uses import BY_NAME, EndUse, Flexibility, end_use_of
from .events import Event, event_days
from .meter_words import Meter, meter_named
from .readings import CleanedReadings
from .spans import Span
from .usage import Usage
from .weather import Weather, has_southern_seasons


class Role(StrEnum):
    """The part that a channel plays in the analyses, as the analyst sees and sets it."""

    MAINS = "mains"  # totals and generation: never mined
    BACKGROUND = "background"  # runs round the clock
    UNUSED = "unused"  # never on
    APPLIANCE = "appliance"


GivenRole = Role | Kind
"""What an analyst may say of a channel: its role, or only its kind, from which the role follows."""


def given_role(text: str) -> GivenRole:
    """Return the role or the kind that has this name. Raise ValueError if none has."""
    return Role(text) if text in set(Role) else Kind(text)


@dataclass(frozen=True, order=True)
class FlatSpell:
    """Days on which a load that runs round the clock read nothing, or one value."""

    start: int  # the minute at which it went flat, perhaps before its first whole day
    end: int
    first_day: date
    last_day: date
    days: int  # those observed
    is_failure: bool = True  # of its meter, so that it is unknown. Otherwise the readings stand.


@dataclass(frozen=True)
class Appliance:
    """A channel of any kind, with the settings that it has in its house."""

    key: str  # lower-case letters, digits and underscores; never changes, so links may name it
    channel: Channel
    threshold_w: float  # a minute is on when its mean is above this
    role: Role
    part_of: str | None = None  # the key of a channel that includes this one
    role_is_set: bool = False  # by the analyst, so that new data does not change it
    threshold_is_set: bool = True  # the same
    part_is_set: bool = False  # the same, even if the analyst said "part of no other"
    part_is_detected: bool = False  # `part_of` was found from the readings
    settled_end: int = 0  # The readings before this minute gave its automatic settings.
    chosen_kind: Kind | None = None  # by the analyst, over the one that it was read as
    given_name: str | None = None  # by the analyst, as of this run
    chosen_end_use: str | None = None  # by the analyst, over the one that its name shows
    chosen_flexibility: Flexibility | None = None  # by the analyst, over the suggested class
    untied: tuple[str, ...] = ()  # the keys of those whose ties to it the analyst has broken
    flat: tuple[FlatSpell, ...] = ()  # in order

    @property
    def name(self) -> str:
        """The name that the source gives it. Pages show the run's display names instead."""
        return self.channel.name

    @property
    def kind(self) -> Kind:
        """The channel's kind, unless the analyst chose another, or a role that needs another."""
        if self.chosen_kind:
            return self.chosen_kind
        channel = self.channel
        if channel.kind is Kind.TEMPERATURE or channel.is_mains == (self.role is Role.MAINS):
            return channel.kind
        if channel.is_mains:
            return Kind.LOAD
        is_source = meter_named(channel.name) in (Meter.GENERATION, Meter.BATTERY, Meter.EXPORT)
        return Kind.GENERATION if is_source else Kind.TOTAL

    @property
    def end_use(self) -> EndUse | None:
        """What it is for: as the analyst chose, or else as their name or the source's shows."""
        if self.chosen_end_use:
            return BY_NAME[self.chosen_end_use]
        return end_use_of(self.given_name or "") or end_use_of(self.name)

    @property
    def given_role(self) -> GivenRole | None:
        """The role or the kind that the analyst gave it, if any."""
        return self.role if self.role_is_set else self.chosen_kind

    @property
    def has_threshold(self) -> bool:
        """Whether it is a load with watts, the only kind of channel that a threshold matters to."""
        return self.kind is Kind.LOAD and self.channel.has_power

    @property
    def is_kept_apart(self) -> bool:
        """Whether the analyst has said that it is part of no other channel."""
        return self.part_is_set and self.part_of is None

    @property
    def failed_spans(self) -> tuple[Span, ...]:
        """The minutes in which its meter had failed."""
        return tuple((spell.start, spell.end) for spell in self.flat if spell.is_failure)

    def is_on(self, watts: Watts) -> Mask:
        """Return whether each value is above the threshold. An unknown one is not."""
        return watts > np.float32(self.threshold_w)


@dataclass(frozen=True, eq=False)
class House:
    """One home's record. `house[key]` is the Appliance with that key."""

    timezone: str
    appliances: tuple[Appliance, ...]  # every channel, in the order of usage.keys
    outages: tuple[Span, ...]  # in which every meter is unknown
    usage: Usage
    blocks: Blocks  # by appliance key; a stored house fetches them on demand
    weather: Weather | None = None  # shared with other houses; see `outdoor_celsius`
    events: tuple[Event, ...] = ()  # in order, with no overlap; some may lie outside the record

    def __getitem__(self, key: str) -> Appliance:
        return self.appliances[self.usage.keys.index(key)]

    @cached_property
    def loads(self) -> tuple[Appliance, ...]:
        """The appliances and circuits, which are what rules, clusters and forecasts are about."""
        return tuple(each for each in self.appliances if each.kind is Kind.LOAD)

    @cached_property
    def meters(self) -> tuple[Appliance, ...]:
        """The channels of electricity. Weather may run on for years before and after them."""
        found = tuple(each for each in self.appliances if each.kind is not Kind.TEMPERATURE)
        return found or self.appliances

    @property
    def watched(self) -> tuple[Appliance, ...]:
        """The channels that coverage is counted on: the loads, or with none the other meters."""
        return self.loads or self.meters

    @property
    def mains(self) -> tuple[Appliance, ...]:
        """The totals and generation."""
        return tuple(each for each in self.appliances if each.role is Role.MAINS)

    @property
    def loads_with_power(self) -> tuple[Appliance, ...]:
        """The loads that give watts, and not just on and off."""
        return tuple(each for each in self.loads if each.channel.has_power)

    @cached_property
    def steady_keys(self) -> frozenset[str]:
        """The keys of the background loads, such as a router, that are always on at one level."""
        background = (each.key for each in self.loads_with_power if each.role is Role.BACKGROUND)
        return frozenset(filter(self.usage.is_steady, background))

    @property
    def top_level_keys(self) -> tuple[str, ...]:
        """The keys of the loads with power that are part of no other, and so may be added up."""
        keys = [each.key for each in self.loads_with_power]
        return tuple(key for key in keys if set(self.containers(key)).isdisjoint(keys))

    @property
    def broken_ties(self) -> frozenset[frozenset[str]]:
        """The pairs of loads, by key, whose ties the analyst has broken."""
        pairs = (frozenset((each.key, other)) for each in self.loads for other in each.untied)
        return frozenset(filter({each.key for each in self.loads}.issuperset, pairs))

    @cached_property
    def start(self) -> int:
        """The first minute with a reading on any meter."""
        return min(each.channel.start for each in self.meters)

    @cached_property
    def end(self) -> int:
        """The minute after the last reading on any meter."""
        return max(each.channel.end for each in self.meters)

    @cached_property
    def step(self) -> int:
        """The minutes that one row covers, at most, on all watched in over half of the record."""
        return usual_step(each.channel.stretches for each in self.watched)

    @cached_property
    def is_southern(self) -> bool:
        """Whether it lies south of the equator, where the seasons are reversed.

        Its time zone tells, or for one such as UTC its outdoor temperature.
        """
        if clock.has_place(self.timezone):
            return clock.is_southern(self.timezone)
        if self.weather:
            return has_southern_seasons(self.weather.start, 60, self.weather.celsius)
        for each in (each for each in self.appliances if each.kind is Kind.TEMPERATURE):
            start, end = each.channel.start, each.channel.end
            if has_southern_seasons(start, 1, self.watts(each.key, start, end)):
                return True
        return False

    @cached_property
    def is_event_day(self) -> Mask:
        """Whether an event or its snapback reaches each of `usage.days`. It is read-only."""
        reached = event_days(self.events, self.usage.days, self.timezone)
        reached.flags.writeable = False
        return reached

    @cached_property
    def readings(self) -> CleanedReadings:
        """Every channel's readings, each taken as the kind that the analyst has left it."""
        channels = {each.key: replace(each.channel, kind=each.kind) for each in self.appliances}
        failed = {each.key: each.failed_spans for each in self.appliances if each.failed_spans}
        return CleanedReadings(self.blocks, channels, self.outages, failed)

    def watts(self, key: str, start: int, end: int) -> Watts:
        """Return a channel's watts in each minute from `start` to `end`, NaN where unknown."""
        return self.readings.watts(key, start, end)

    def containers(self, key: str) -> tuple[str, ...]:
        """Return the keys of the loads that include this one, innermost first."""
        found: list[str] = []
        while (parent := self[key].part_of) is not None and parent not in found:
            found.append(key := parent)
        return tuple(each for each in found if self[each].kind is Kind.LOAD)
