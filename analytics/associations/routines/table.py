"""The routines that pass some limits, their table, and the pairs that are left to tell."""

import json
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from ..factors import slots_text
from ..pairs.table import FEWEST_TIMES, PairLimits, Pairs
from ..rules import iso_dates, pairs_shown
from .routine import Routine


def passing(routines: Iterable[Routine], limits: PairLimits) -> list[Routine]:
    """Return the routines that pass the pairs' limits, at their hours, the strongest first.

    Every member must be `among` those named. The other limits on appliances must allow one of its
    pairs. No routine is weak, or has a background load or a part, so those limits change nothing.
    """
    at_hours = (each.at(limits.hours) for each in routines if _is_shown(each, limits))
    found = [
        each
        for each in at_hours
        if each.times >= FEWEST_TIMES
        and each.times > each.times_expected
        and each.times >= limits.min_ratio * each.times_expected
        and np.nan_to_num(each.kw) >= limits.min_kw
    ]
    return sorted(found, key=lambda each: -each.strength)


def _is_shown(routine: Routine, limits: PairLimits) -> bool:
    none = np.zeros((len(routine.members),) * 2, np.bool_)
    return (
        routine.q_value <= limits.max_q
        and routine.status in (limits.statuses or [routine.status])
        and {*routine.members} <= {*(limits.among or routine.members)}
        and bool(pairs_shown(routine.members, none[0], none, limits).any())
    )


def pairs_left(pairs: Pairs, routines: Iterable[Routine]) -> Pairs:
    """Return the pairs that none of these routines stands for, in their order."""
    told, keys = {pair for each in routines for pair in each.pairs}, pairs.counts.hourly.keys
    named = (frozenset((keys[x], keys[y])) for x, y in zip(pairs.x, pairs.y, strict=True))
    return pairs.only(np.array([each not in told for each in named], np.bool_))


def routine_table(routines: Sequence[Routine], names: Mapping[str, str]) -> pd.DataFrame:
    """Return a row for each routine, with its members by `names`. The analysis has the columns."""

    def column(values: Iterable[object], dtype: str) -> pd.Series:
        return pd.Series(list(values), dtype=dtype)

    def figure(name: str, dtype: str = "float64") -> pd.Series:
        return column((getattr(each, name) for each in routines), dtype)

    members = ([names[key] for key in each.members] for each in routines)
    days = [each.days_together for each in routines]
    columns = {
        "members": column((json.dumps(each, ensure_ascii=False) for each in members), "str"),
        "times": figure("times", "int64"),
        "times_expected": figure("times_expected"),
        "q_value": figure("q_value"),
        "kw_together": figure("kw"),
        "ratio": figure("ratio"),
        "size": figure("size"),
        "chain": figure("is_chain", "bool"),
        "delays": column((json.dumps(each.delays) for each in routines), "str"),
        "usual_hours": column((slots_text("hour", each.usual_hours) for each in routines), "str"),
        "days_together": column(map(len, days), "int64"),
        "days_observed": figure("days_observed", "int64"),
        "first_day": iso_dates(np.array([each[0] for each in days], np.int64)),
        "last_day": iso_dates(np.array([each[-1] for each in days], np.int64)),
        "strength": figure("strength"),
        "status": column((each.status.value for each in routines), "str"),
    }
    return pd.DataFrame(columns)
