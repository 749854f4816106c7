"""A pair or a routine, day by day: when it happened, and how it has fared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...model.arrays import Counts, Mask
from ...model.days import DaySelection, all_days
from ...model.house import House
from ..evidence import RuleHistory, confidence_over_time, day_outcomes, rule_history
from ..history import LoadStates
from ..rules import iso_dates

KW_RANGE = 10, 90  # percentiles


@dataclass(frozen=True, eq=False)
class JointEvidence:
    """As a rule's `Evidence`, but a day is one trial, and no member comes first.

    A day `HELD` if all were on together, and `FAILED` if all were on but never together. Where only
    some were on, it is `CONSEQUENT_ONLY`.
    """

    history: RuleHistory
    calendar: pd.DataFrame  # every day: day, outcome, together, antecedent (all were on), observed
    period: str  # "week" or "month"
    over_time: pd.DataFrame  # its confidence is the share of the observed days that held


def joint_evidence(
    house: House, days: DaySelection, members: Sequence[str], held_on: Counts | None = None
) -> JointEvidence:
    """Return what became of some appliances on each day, over all its hours.

    `held_on` has the days, since 1970, on which a chain ran. Without it, a day holds when all the
    `members` are on in one hour.
    """
    selected, dates = days.mask(house), all_days(house)
    rows = [house.usage.keys.index(key) for key in members]
    seen = house.usage.observed[rows].all(axis=0) & selected[:, None]
    on = house.usage.on[rows] & seen
    met: Mask = np.logical_and.reduce(on).sum(axis=1) > 0
    held = met if held_on is None else np.isin(dates, held_on)
    observed, used = (seen.sum(axis=1) > 0) | held, on.sum(axis=2) > 0
    flags = [held, used.all(axis=0) | held, used.any(axis=0), observed]
    together, every, some, tried = np.array(flags, np.int64)
    in_period = selected | replace(days, away=True).mask(house)
    period_days = days.event_days(house), in_period, selected
    calendar = {
        "day": iso_dates(dates),
        "outcome": day_outcomes(*period_days, observed, together, together, every, some),
        "together": together,
        "antecedent": every,
        "observed": tried,
    }
    states = LoadStates.of(house, days, selected)
    return JointEvidence(
        rule_history(house, states, tuple(members), dates[observed], held[observed]),
        pd.DataFrame(calendar),
        *confidence_over_time(dates, together, tried, tried),
    )


def kw_range(
    house: House, days: DaySelection, members: Sequence[str], hours: Sequence[int] = ()
) -> tuple[float, float] | None:
    """Return the 10th and 90th percentile of their summed kW, in the hours when all were on.

    `hours` are clock hours, and none means all. It is None for on/off data, or if they never met.
    """
    usage, chosen = house.usage, list(hours) or slice(None)
    rows = {key: usage.keys.index(key) for key in members}
    met = (usage.on[list(rows.values())].all(axis=0) & days.mask(house)[:, None])[:, chosen]
    if not met.any() or any(house[key].channel.is_state for key in members):
        return None
    # A part's energy is already in its container's.
    wholes = [row for key, row in rows.items() if rows.keys().isdisjoint(house.containers(key))]
    watt_hours = np.nansum(usage.energy_wh[wholes][..., chosen][:, met], axis=0)
    low, high = np.percentile(watt_hours / 1000, KW_RANGE).tolist()
    return low, high
