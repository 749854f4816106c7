"""A routine's evidence: when it happened, and each member's test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...model.arrays import Mask
from ...model.clock import HOURS
from ..rules import iso_dates
from .routine import Routine


@dataclass(frozen=True, eq=False)
class RoutineEvidence:
    """Everything is over all 24 hours, as the tests are."""

    calendar: pd.DataFrame  # each day observed: day (ISO), times
    is_active: Mask  # those days × 24. A chain that passes midnight stays on the day it began
    by_hour: pd.DataFrame  # hour, days (on which it was active then), expected
    members: pd.DataFrame  # member (a key), and the fields, ratio and size of its `MemberTest`


def routine_evidence(routine: Routine) -> RoutineEvidence:
    """Return the days and hours in which a routine happened, and each member's test."""
    whole, days = routine.at(()), routine.observed_days
    rows = np.searchsorted(days, routine.days)
    is_active = np.zeros((len(days), HOURS), np.bool_)
    np.logical_or.at(is_active, rows, routine.is_active)
    times = np.bincount(rows, minlength=len(days)) if routine.is_chain else is_active.sum(axis=1)
    tests = [
        {"member": key, **vars(test), "ratio": test.ratio, "size": test.size}
        for key, test in zip(routine.members, routine.tests, strict=True)
    ]
    by_hour = {"hour": range(HOURS), "days": whole.by_hour, "expected": whole.expected_by_hour}
    return RoutineEvidence(
        calendar=pd.DataFrame({"day": iso_dates(days), "times": times}),
        is_active=is_active,
        by_hour=pd.DataFrame(by_hour),
        members=pd.DataFrame(tests),
    )
