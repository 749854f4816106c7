"""The load as it was metered: each appliance's in the event window, and the house's baseline."""

import numpy as np
import pandas as pd

from ..model.arrays import Floats, ratio
from .dependable import dependable_rank
from .replay_days import ReplayDays


def window_load(replay_days: ReplayDays) -> pd.DataFrame:
    """Return each appliance's load in the event window, over the days on which it was observed.

    There is a row for each appliance key, largest first. Nine days in ten reach `low_kw`, and
    nine stay within `high_kw`. `share_on` is `days_on` over `days_observed`. An appliance that is
    metered only as on or off has NaN for its kW and kWh.
    """
    history, observed, windows = replay_days.history, replay_days.observed, replay_days.windows
    tables = (table[..., replay_days.window_slots] for table in replay_days.half_hours)
    kw = ratio(np.einsum("ads,ads->ad", *tables), replay_days.known_minutes)
    kw[~observed | [[each.channel.is_state] for each in history.house.loads]] = np.nan
    days = observed.sum(axis=1)
    # The extra column is for a selection with no days at all.
    ordered = np.pad(np.sort(kw, axis=1), ((0, 0), (0, 1)), constant_values=np.nan)
    rank = dependable_rank(days)
    low, high = (ordered[np.arange(len(kw)), at] for at in (rank, days - 1 - rank))
    was_on = [history.activity.on[key].meets(windows) for key in history.keys]
    table = pd.DataFrame(
        {
            "appliance": history.keys,
            "mean_kw": ratio(kw.sum(axis=1, where=observed), days),
            "mean_kwh": ratio((kw * windows.lengths / 60).sum(axis=1, where=observed), days),
            "low_kw": low,
            "high_kw": high,
            "days_on": (observed & was_on).sum(axis=1),
            "days_observed": days,
        }
    )
    table["share_on"] = ratio(table["days_on"], table["days_observed"])
    return table.sort_values("mean_kw", ascending=False, kind="stable", ignore_index=True)


def baseline_load(replay_days: ReplayDays) -> tuple[Floats, float]:
    """Return the appliances' total kW as days × 48, and the share of its energy that is estimated.

    Where an appliance is unknown for a whole slot, its mean in that slot on the other days is used.
    """
    rows, hours = replay_days.history.summed_rows, replay_days.slot_hours
    kw, known = (table[rows] for table in replay_days.half_hours)
    usual = ratio(kw.sum(axis=1, dtype=np.float64), np.count_nonzero(known, axis=1), empty=0)
    estimated = np.einsum("ads,as->ds", known == 0, usual)
    total = kw.sum(axis=0, dtype=np.float64) + estimated
    return total, float(ratio((estimated * hours).sum(), (total * hours).sum(), empty=0))
