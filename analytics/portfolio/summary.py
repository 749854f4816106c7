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
    """Flexibility is under the default plan. A figure that the record cannot give is NaN."""

    first_day: int  # of reduction_kw
    reduction_kw: Floats  # for each day from then on; NaN where it was not replayed
    dependable_kw: float
    mean_kw: float
    window_kw: float
    rebound_kw: float
    saving_a_day: float
    moved: list[str]  # the types of what moves, the largest reduction first
    predictability: float
    predicted_days: int
    profile_kw: list[float]  # the average day, by the hour; empty with no watts
    types: list[str]  # one for each appliance that has a type and can be in a default rule
    rules: list[TypedRule]

    @property
    def days(self) -> int:
        return int(np.count_nonzero(np.isfinite(self.reduction_kw)))

    def pack(self) -> bytes:
        """A line of JSON and then the days' bytes, as a thousand are read at once."""
        head = json.dumps(vars(self) | {"reduction_kw": None})
        return head.encode() + b"\n" + self.reduction_kw.astype("<f8").tobytes()

    @classmethod
    def unpack(cls, packed: bytes) -> "HouseSummary":
        head, _, days = packed.partition(b"\n")
        fields = json.loads(head)
        fields["rules"] = list(map(TypedRule._make, fields["rules"]))
        return cls(**fields | {"reduction_kw": np.frombuffer(days, "<f8")})
