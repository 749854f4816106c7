"""All that the portfolio knows of a house: a few kilobytes, whatever its minutes take."""

import json
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..model.arrays import Floats


class TypedRule(NamedTuple):
    """A house's proven rules from one type of appliance to another."""

    antecedent: str
    consequent: str
    hours: int  # a bit for each clock hour with a rule; none for a follow-on rule
    confidence: float  # of the strongest


@dataclass(frozen=True, eq=False)
class HouseSummary:
    """A house's flexibility under the default plan, its load shape and its rules.

    A figure that the data cannot give is NaN. The fields' names are the stored JSON's keys.
    """

    first_day: int  # of reduction_kw, in days since 1970
    reduction_kw: Floats  # for each day from then on; NaN where it was not replayed
    dependable_kw: float
    mean_kw: float  # the mean reduction
    window_kw: float  # the mean baseline in the event window
    rebound_kw: float
    saving_a_day: float  # at the example tariff's time-of-use prices
    moved: list[str]  # the types of what moves, the largest reduction first
    predictability: float  # from 0 to 1
    predicted_days: int  # on which that was scored
    profile_kw: list[float]  # the use on the average day, by the hour; empty with no watts
    types: list[str]  # one for each appliance that has a type and can be in a default rule
    rules: list[TypedRule]

    @property
    def days(self) -> int:
        """The number of days replayed."""
        return int(np.count_nonzero(np.isfinite(self.reduction_kw)))

    def pack(self) -> bytes:
        """Return a line of JSON and then the daily reductions' raw bytes, which read quickly."""
        head = json.dumps(vars(self) | {"reduction_kw": None})
        return head.encode() + b"\n" + self.reduction_kw.astype("<f8").tobytes()

    @classmethod
    def unpack(cls, packed: bytes) -> "HouseSummary":
        """Return the summary that `pack` turned into these bytes."""
        head, _, days = packed.partition(b"\n")
        fields = json.loads(head)
        fields["rules"] = list(map(TypedRule._make, fields["rules"]))
        return cls(**fields | {"reduction_kw": np.frombuffer(days, "<f8")})
