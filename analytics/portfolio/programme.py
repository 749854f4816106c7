"""A sized programme: what its participants shed, and who was left out.

The fields are plain values, as a large group's programme is stored as JSON.
"""

from dataclasses import dataclass
from enum import StrEnum

from ..flexibility.plan import EventWindow
from ..model.clock import HOURS
from .demand import GroupDemand
from .resampling import Estimate
from .shapes import Shape


class Absence(StrEnum):
    """Why it cannot be known what a house would shed. One that would shed nothing takes part."""

    NO_WATTS = "no power readings"
    NO_WEATHER = "a whole-house meter and no outdoor temperature"
    NO_ESTIMATE = "a whole-house meter that is net of generation, or saw too little weather"
    NO_DAYS = "too few readings on the peak days"


@dataclass(frozen=True)
class Participant:
    """One house in a programme. Its kW are means over the window."""

    id: str
    shape: Shape | None
    days: list[int]  # that it is scored on, since 1970
    window_kw: float  # its use on them
    mean_kw: float
    dependable_kw: float
    moved: list[str]  # the end uses that shed, the most first
    r_squared: float | None  # of its response to temperature, if its reduction is estimated
    daily_kw: list[float]  # for each of the programme's days, or NaN. Empty in another period

    @property
    def is_estimated(self) -> bool:
        """Whether it has only a whole-house meter."""
        return self.r_squared is not None


@dataclass(frozen=True)
class Reduction:
    """The kW a participant of all of a programme, of one end use, or of one load shape."""

    name: str
    houses: int  # that contribute to it
    mean: Estimate  # over the window
    hours: list[Estimate]  # at each clock hour, and negative where load returns

    def snapback(self, window: EventWindow) -> tuple[int, Estimate]:
        """Return the clock hour outside the window in which load rises most, and that rise."""
        after = [(window.hours[-1] + 1 + each) % HOURS for each in range(HOURS - len(window.hours))]
        hour = min(after, key=lambda each: self.hours[each].kw)
        return hour, self.hours[hour].times(-1)


@dataclass(frozen=True)
class Programme:
    """What a group of houses would have shed on its peak days."""

    days: list[int]  # the peak days of its largest cohort, since 1970
    among: int  # the days that those were picked from
    participants: list[Participant]
    absent: dict[Absence, list[str]]  # the ids of the other houses
    total: Reduction | None  # None with no participant
    end_uses: list[Reduction]  # over all participants, so that they add up to the total
    shapes: list[Reduction]  # each over the participants that have it
    demand: GroupDemand | None  # None with no watts
    timezones: list[str]
