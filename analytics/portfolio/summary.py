"""What lists know of a house without opening it: about 2 kB, whatever its minutes take."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from .shapes import Shape


class TypedLink(NamedTuple):
    """A house's linked pair, or its follow-on rule, between two types of appliance."""

    first: str
    second: str
    follows: bool  # whether the second follows the first. If not, they are in alphabetical order
    hours: int  # a bit for each clock hour in which a pair's link is clear
    ratio: float  # to chance
    kw: float  # of a pair together
    is_weak: bool


class MainFinding(NamedTuple):
    """A house's strongest routine, pair or follow-on rule."""

    members: list[str]  # keys, as names can change without a new run
    in_turn: bool  # whether they run one after another, and not together
    ratio: float  # to chance
    kw: float
    is_weak: bool


class Peak(NamedTuple):
    """A house's hour of highest use."""

    kw: float  # the hour's mean
    hour: int  # since 1970, on the house's clock
    is_total: bool  # If not, it is the sum of the metered appliances.


@dataclass(frozen=True)
class Figures:
    """What houses are filtered and sorted by. One that the data cannot give is None.

    The kW are means over the usual window, under the default plan, on the house's own peak days.
    """

    first_day: date
    last_day: date
    timezone: str
    coverage: float  # the share of its watched meters' hours that were observed
    appliances: int
    pairs: int | None = None  # that are linked under the default limits, without weak links
    shape: Shape | None = None
    daily_kwh: float | None = None
    mean_kw: float | None = None  # the reduction
    dependable_kw: float | None = None
    window_kw: float | None = None  # its use
    moved: str | None = None  # the end uses that shed, the most first
    predictability: float | None = None  # from 0 to 1, of the day-ahead forecast in the window
    predicted_days: int = 0  # on which that was scored


@dataclass(frozen=True)
class Details:
    """What is read only for the few houses that are on show."""

    profile_kw: list[float]  # the use on the average day, by the hour; empty with no watts
    types: list[str]  # one for each appliance that has a type and can be in a default rule
    links: list[TypedLink]
    finding: MainFinding | None = None
    peak: Peak | None = None  # None with no watts


@dataclass(frozen=True)
class HouseSummary:
    """A house's flexibility, its load shape and its findings."""

    figures: Figures
    details: Details
