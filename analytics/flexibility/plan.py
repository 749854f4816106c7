"""What an analyst decides: the event window, the days, what may move and the ties to break."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ..errors import InputError
from ..model.clock import MINUTES_A_DAY
from ..model.days import REPLAYABLE_DAYS, DaySelection
from ..model.end_uses import FIXED, Flexibility, LoadClass

SLOT_MINUTES = 30  # windows, tariffs and load shapes are in half hours
SLOTS_A_DAY = MINUTES_A_DAY // SLOT_MINUTES
LONGEST_WINDOW = 12 * 60  # minutes
LONGEST_STAGGER = 4 * 60  # minutes

DEFAULT_FLEXIBILITY = {  # for a class that is chosen with no limit given
    LoadClass.FIXED: FIXED,
    LoadClass.SCHEDULABLE: Flexibility(LoadClass.SCHEDULABLE, 4 * 60),
    LoadClass.INTERRUPTIBLE: Flexibility(LoadClass.INTERRUPTIBLE, 60),
}


def clock_time(minutes: int) -> str:
    """Format minutes after midnight as "17:30". Those of another day wrap round."""
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"


@dataclass(frozen=True)
class EventWindow:
    """The time of day that load should leave, in minutes after local midnight.

    One that passes midnight belongs to the day on which it opens. InputError is raised unless it
    is in whole half hours, and at most 12 hours long.
    """

    start: int = 17 * 60
    end: int = 20 * 60

    def __post_init__(self) -> None:
        edges = self.start, self.end
        if any(edge % SLOT_MINUTES or not 0 <= edge < MINUTES_A_DAY for edge in edges):
            raise InputError("A window starts and ends on the hour or the half hour.")
        if not 0 < self.length <= LONGEST_WINDOW:
            raise InputError(f"A window lasts from half an hour to {LONGEST_WINDOW // 60} hours.")

    @property
    def length(self) -> int:
        """Its minutes, on a day with no clock change."""
        return (self.end - self.start) % MINUTES_A_DAY

    @property
    def minutes(self) -> tuple[int, int]:
        """Its start and its end, both from the midnight before it opens."""
        return self.start, self.start + self.length

    @property
    def hours(self) -> tuple[int, ...]:
        """The clock hours that it touches."""
        last = (self.start + self.length - 1) // 60
        return tuple(hour % 24 for hour in range(self.start // 60, last + 1))

    def __str__(self) -> str:
        return f"{clock_time(self.start)} to {clock_time(self.end)}"


@dataclass(frozen=True)
class Strategy:
    """How heating and cooling are held back, and how all paused loads are let go."""

    cycling: int = 50  # the percent of each half hour that heating and cooling are off; 100 pauses
    release: int | Literal["quiet"] = 0  # the minutes over which it is staggered, or valley filling

    @property
    def running_share(self) -> float:
        """The most of each half hour for which heating and cooling may run."""
        return 1 - self.cycling / 100

    @property
    def stagger(self) -> int:
        """The minutes after the window's end over which loads are released."""
        return 0 if self.release == "quiet" else self.release


@dataclass(frozen=True)
class Plan:
    """A demand response plan for one house. The default moves all that is suggested to move."""

    window: EventWindow = field(default_factory=EventWindow)
    days: DaySelection = REPLAYABLE_DAYS
    classes: Mapping[str, Flexibility] = field(default_factory=dict)  # by key, over the suggested
    broken: frozenset[frozenset[str]] = frozenset()  # pairs of keys whose ties are ignored
    target_kw: float | None = None  # the reduction to stop at; None moves all that can move
    dependably: bool = False  # whether the target is for 9 days in 10, not for the mean
    resume: int | None = None  # minutes after midnight that delays wait for; None fills valleys
    strategy: Strategy = field(default_factory=Strategy)

    @property
    def resume_after(self) -> int | None:
        """The minutes from the window's end to `resume`, if that is set."""
        return None if self.resume is None else (self.resume - self.window.end) % MINUTES_A_DAY
