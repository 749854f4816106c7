"""Each appliance's use on a usual day, in the hours that were added to a record and in the rest."""

import numpy as np
import pandas as pd

from ..model.arrays import Mask, ratio
from ..model.house import House
from .energy import counted_once


def daily_use(house: House, is_new: Mask) -> pd.DataFrame:
    """Return each load's hours on and kWh on a usual day, in the new hours and in the others.

    `is_new` is days × 24, as the usage matrix is. The columns call the new hours `after`.
    There is a row, indexed by key, for each load that is known at every clock hour on both sides,
    with the largest change first. A day is summed from its hours' means, so gaps and part days do
    not tilt it. Parts count once.
    """
    usage, watts, columns = house.usage, {}, {}
    for side, hours in ("before", ~is_new), ("after", is_new):
        on, known, energy_wh = (
            table.sum(axis=1, dtype=np.float64, where=hours)
            for table in (usage.on_minutes, usage.known_minutes, usage.energy_wh)
        )
        watts[side] = ratio(60 * energy_wh, known)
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
