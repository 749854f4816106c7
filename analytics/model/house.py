"""A house ready for analysis: its appliances, their minutes and their usage matrix."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from . import clock
from .grid import Blocks, Channel, Watts
from .minutes import Minutes
from .usage import Usage


class Role(StrEnum):
    MAINS = "mains"  # totals and generation: never mined
    BACKGROUND = "background"  # runs round the clock
    UNUSED = "unused"  # never on
    APPLIANCE = "appliance"


@dataclass(frozen=True)
class Appliance:
    key: str  # lower-case letters, digits and underscores; never changes, so links may name it
    channel: Channel
    threshold_w: float  # a minute is on when its mean is above this
    role: Role
    part_of: str | None = None  # the key of a channel that includes this one
    role_is_set: bool = False  # by the analyst, so that new data does not change it

    @property
    def name(self) -> str:
        """As the source gives it. Pages show the run's display names instead."""
        return self.channel.name

    def is_on(self, watts: Watts) -> np.typing.NDArray[np.bool_]:
        return watts > np.float32(self.threshold_w)


@dataclass(frozen=True, eq=False)
class House:
    timezone: str
    appliances: tuple[Appliance, ...]  # in the order of usage.keys
    outages: tuple[tuple[int, int], ...]  # spans of minutes in which every meter is unknown
    usage: Usage
    blocks: Blocks  # by appliance key; a stored house fetches them on demand

    def __getitem__(self, key: str) -> Appliance:
        return self.appliances[self.usage.keys.index(key)]

    @property
    def mined(self) -> tuple[Appliance, ...]:
        return tuple(each for each in self.appliances if each.role is not Role.MAINS)

    @property
    def mains(self) -> tuple[Appliance, ...]:
        return tuple(each for each in self.appliances if each.role is Role.MAINS)

    @property
    def powered(self) -> tuple[Appliance, ...]:
        """The mined appliances that give watts, and not just on and off."""
        return tuple(each for each in self.mined if not each.channel.is_state)

    @property
    def summed(self) -> tuple[str, ...]:
        """The keys that add up to the metered load. A part is in its container's already."""
        keys = [each.key for each in self.powered]
        return tuple(key for key in keys if set(self.containers(key)).isdisjoint(keys))

    @property
    def start(self) -> int:
        return min(each.channel.start for each in self.appliances)

    @property
    def end(self) -> int:
        return max(each.channel.end for each in self.appliances)

    @property
    def step(self) -> int:
        """The minutes that one row of the coarsest appliance covers."""
        return max((each.channel.step for each in self.mined), default=1)

    @property
    def is_southern(self) -> bool:
        return clock.is_southern(self.timezone)

    @cached_property
    def minutes(self) -> Minutes:
        channels = {each.key: each.channel for each in self.appliances}
        return Minutes(self.blocks, channels, tuple(each.key for each in self.mains), self.outages)

    def watts(self, key: str, start: int, end: int) -> Watts:
        """An appliance's watts for each minute of any span, NaN where unknown."""
        return self.minutes.watts(key, start, end)

    def containers(self, key: str) -> tuple[str, ...]:
        """The channels that include an appliance, innermost first. Mains are not listed."""
        found: list[str] = []
        while (parent := self[key].part_of) is not None and parent not in found:
            found.append(key := parent)
        return tuple(each for each in found if self[each].role is not Role.MAINS)
