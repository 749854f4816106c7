"""All that the portfolio knows of a house: under 100 kB, whatever its minutes take."""

import json
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..model.arrays import Floats
from ..model.clock import HOURS

_DAILY = ("reduction_kw", "use_kw", "celsius")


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


class RecentHours(NamedTuple):
    """The end of a house's record, from which groups are forecast. It keeps three figures."""

    first_day: int
    kw: Floats  # its use, days × 24
    celsius: Floats  # by its own sensor, and on past the record; no rows with no sensor


@dataclass(frozen=True, eq=False)
class HouseSummary:
    """A house's flexibility under the default plan, its load shape and its findings.

    A figure that the data cannot give is NaN. The fields' names are the stored JSON's keys.
    """

    first_day: int  # of reduction_kw, in days since 1970
    reduction_kw: Floats  # for each day from then on; NaN where it was not replayed
    use_kw: Floats  # the house's use in the event window, on the same days
    celsius: Floats  # their means by its own sensor, as stored weather changes with no new run
    dependable_kw: float
    mean_kw: float  # the mean reduction
    window_kw: float  # the mean baseline in the event window
    rebound_kw: float
    saving_a_day: float  # at the example tariff's time-of-use prices
    moved: list[str]  # the types of what moves, the largest reduction first
    predictability: float  # from 0 to 1, of the day-ahead forecast in the event window
    predicted_days: int  # on which that was scored
    profile_kw: list[float]  # the use on the average day, by the hour; empty with no watts
    types: list[str]  # one for each appliance that has a type and can be in a default rule
    links: list[TypedLink]
    recent: RecentHours
    finding: MainFinding | None = None
    peak: Peak | None = None  # None with no watts

    @property
    def days(self) -> int:
        """The number of days replayed."""
        return int(np.count_nonzero(np.isfinite(self.reduction_kw)))

    def pack(self) -> bytes:
        """Return a line of JSON and then the tables' raw bytes, which read quickly."""
        first_day, kw, celsius = self.recent
        sizes = {"recent": [first_day, len(kw)], "daily_size": len(self.reduction_kw)}
        head = json.dumps(vars(self) | dict.fromkeys(_DAILY) | sizes)
        daily = np.array([getattr(self, name) for name in _DAILY], "<f8")
        hourly = np.vstack([kw, celsius])
        hourly = np.where(np.abs(hourly) <= np.finfo(np.float16).max, hourly, np.nan).astype("<f2")
        return head.encode() + b"\n" + daily.tobytes() + hourly.tobytes()

    @classmethod
    def unpack(cls, packed: bytes) -> "HouseSummary":
        """Return the summary that `pack` turned into these bytes."""
        head, _, tables = packed.partition(b"\n")
        fields = json.loads(head)
        fields["links"] = list(map(TypedLink._make, fields["links"]))
        for name, kind in (("finding", MainFinding), ("peak", Peak)):
            fields[name] = fields[name] and kind(*fields[name])
        daily = np.frombuffer(tables, "<f8", len(_DAILY) * fields.pop("daily_size"))
        hourly = np.frombuffer(tables[daily.nbytes :], "<f2").reshape(-1, HOURS)
        first_day, days = fields["recent"]
        fields["recent"] = RecentHours(first_day, hourly[:days], hourly[days:])
        return cls(**fields | dict(zip(_DAILY, np.split(daily, len(_DAILY)), strict=True)))
