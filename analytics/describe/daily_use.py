"""Each appliance's use on a usual day, before some day and from it on."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

from ..model.arrays import ratio
from ..model.days import DaySelection
from ..model.house import House
from .energy import average_day, counted_once


def daily_use(house: House, since: date) -> pd.DataFrame:
    """Return each load's hours on and kWh on a usual day, before `since` and from it on.

    There is a row, indexed by key, for each load that is known at every clock hour on both sides,
    with the largest change first. A day is summed from its hours' means, so gaps and part days do
    not tilt it. Parts count once.
    """
    sides = {
        "before": DaySelection(end=since - timedelta(days=1), away=True),
        "after": DaySelection(start=since, away=True),
    }
    usage, watts, columns = house.usage, {}, {}
    for side, days in sides.items():
        selected = days.mask(house)
        on, known = (
            table.compress(selected, axis=1).sum(axis=1, dtype=np.float64)
            for table in (usage.on_minutes, usage.known_minutes)
        )
        watts[side] = average_day(house, days).channels
        columns[f"hours_on_{side}"] = ratio(on, known).sum(axis=1)
    # A part that gets no row stays in its container on both sides, or that would seem to change.
    is_listed = np.isfinite(watts["before"] + watts["after"]).all(axis=1, keepdims=True)
    for side, each in watts.items():
        own = counted_once(house, np.where(is_listed, each, 0))
        columns[f"kwh_{side}"] = own.sum(axis=1) / 1000
    use = pd.DataFrame(columns, index=list(usage.keys))
    use = use.loc[[each.key for each in house.loads]].dropna()
    has_watts = use.index.isin([each.key for each in house.loads_with_power])
    use.loc[~has_watts, ["kwh_before", "kwh_after"]] = np.nan
    use["kwh_change"] = use["kwh_after"] - use["kwh_before"]
    return use.sort_values("kwh_change", key=lambda change: -change.abs(), kind="stable")
