"""The load as it was metered: each appliance's in the event window, and the house's baseline."""

import numpy as np
import pandas as pd

from ..model.arrays import Floats, ratio
from .dependable import dependable_rank
from .event_days import EventDays


def window_load(event_days: EventDays) -> pd.DataFrame:
    """Return each appliance's load in the event window, over the days on which it was observed.

    There is a row for each appliance key, largest first. Nine days in ten reach `low_kw`, and
    nine stay within `high_kw`. `share_on` is `days_on` over `days_observed`. An appliance that is
    metered only as on or off has NaN for its kW and kWh.
    """
    history, observed, windows = event_days.history, event_days.observed, event_days.windows
    tables = event_days.in_window(history.kw), event_days.in_window(history.known_minutes)
    kw = ratio(np.einsum("ads,ads->ad", *tables), event_days.known_minutes)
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


def baseline_load(event_days: EventDays) -> tuple[Floats, float]:
    """Return the appliances' total kW as days × 48, and the share of its energy that is estimated.

    Where an appliance is unknown for a whole slot, its mean in that slot on the other days is used.
    """
    history, day_indices, hours = event_days.history, event_days.day_indices, event_days.slot_hours
    kw, known = event_days.by_day(history.kw), event_days.by_day(history.known_minutes)
    is_replayed = np.zeros(kw.shape[1], np.float32)
    is_replayed[day_indices] = 1
    sums, estimated = is_replayed @ kw, np.zeros(hours.shape)
    for row in history.summed_rows:
        unknown = known[row].take(day_indices, axis=0) == 0
        [days] = unknown.any(axis=1).nonzero()
        usual = ratio(sums[row], len(event_days) - unknown[days].sum(axis=0), empty=0)
        estimated[days] += unknown[days] * usual
    total = history.total_kw[event_days.slot_indices] + estimated
    return total, float(ratio((estimated * hours).sum(), (total * hours).sum(), empty=0))
