"""What an analyst decides: the window, the days, each appliance's class and the ties to break."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from ..errors import InputError
from ..model.clock import MINUTES_A_DAY
from ..model.days import EVERY_DAY, DaySelection

SLOT = 30  # minutes: windows, tariffs and profiles are in half hours
SLOTS_A_DAY = MINUTES_A_DAY // SLOT
LONGEST_WINDOW = 12 * 60
LONGEST_WAIT = 12 * 60  # of a delay or a pause
MOST_MADE_UP = 200  # per cent


def clock_time(minutes: int) -> str:
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"


@dataclass(frozen=True)
class Window:
    """In minutes after local midnight. One that passes midnight belongs to the day it opens on."""

    start: int = 17 * 60
    end: int = 20 * 60

    def __post_init__(self) -> None:
        if any(edge % SLOT or not 0 <= edge < MINUTES_A_DAY for edge in (self.start, self.end)):
            raise InputError("A window starts and ends on the hour or the half hour.")
        if not 0 < self.length <= LONGEST_WINDOW:
            raise InputError(f"A window lasts from half an hour to {LONGEST_WINDOW // 60} hours.")

    @property
    def length(self) -> int:
        return (self.end - self.start) % MINUTES_A_DAY

    @property
    def hours(self) -> tuple[int, ...]:
        """The clock hours that it touches."""
        last = (self.start + self.length - 1) // 60
        return tuple(hour % 24 for hour in range(self.start // 60, last + 1))

    def __str__(self) -> str:
        return f"{clock_time(self.start)} to {clock_time(self.end)}"


class Kind(StrEnum):
    FIXED = "fixed"
    SCHEDULABLE = "schedulable"  # whole activations start later
    INTERRUPTIBLE = "interruptible"  # switched off for a while, and makes up for it afterwards


@dataclass(frozen=True)
class Class:
    """How far an appliance may be moved."""

    kind: Kind = Kind.FIXED
    minutes: int = 0  # the longest delay, or the longest pause
    made_up: int = 100  # per cent of the energy that a pause withholds

    def __post_init__(self) -> None:
        if self.kind is not Kind.FIXED and not 0 < self.minutes <= LONGEST_WAIT:
            raise InputError(f"A delay or a pause lasts from 1 to {LONGEST_WAIT} minutes.")
        if not 0 <= self.made_up <= MOST_MADE_UP:
            raise InputError(f"The energy made up is from 0 to {MOST_MADE_UP}%.")


FIXED = Class()
USUAL = {  # for a class that is chosen with no limit given
    Kind.FIXED: FIXED,
    Kind.SCHEDULABLE: Class(Kind.SCHEDULABLE, 4 * 60),
    Kind.INTERRUPTIBLE: Class(Kind.INTERRUPTIBLE, 60),
}


@dataclass(frozen=True)
class Plan:
    window: Window = field(default_factory=Window)
    days: DaySelection = EVERY_DAY  # the grid's peak comes on away days too
    classes: Mapping[str, Class] = field(default_factory=dict)  # in place of the suggested ones
    broken: frozenset[frozenset[str]] = frozenset()  # pairs whose ties are ignored
    target_kw: float | None = None  # None moves all that can move
    dependably: bool = False  # whether the target is for 9 days in 10, not for the mean
    resume: int | None = None  # the time of day that delays wait for; None seeks the quiet hours

    @property
    def rest(self) -> int | None:
        """The minutes from the window's end to that time."""
        return None if self.resume is None else (self.resume - self.window.end) % MINUTES_A_DAY
