"""The load as it was: each appliance's in the window, and the metered total around it."""

import numpy as np
import pandas as pd

from analytics.associations.measures import Floats, ratio
from analytics.flexibility.frames import DEPENDABLE, Frames


def window_load(frames: Frames) -> pd.DataFrame:
    """A row for each appliance, over the days on which it was observed. Largest first."""
    record = frames.record
    known = frames.in_window(record.known)
    sums = np.where(known > 0, frames.in_window(record.kw) * known, 0).sum(axis=2, dtype=np.float64)
    rows = []
    for row, key in enumerate(record.keys):
        seen = frames.observed[row]
        windows = frames.windows.only(seen)
        kw = sums[row, seen] / frames.known[row, seen] if seen.any() else np.array([np.nan])
        low, high = np.quantile(kw, [DEPENDABLE, 1 - DEPENDABLE])
        rows.append(
            {
                "appliance": key,
                "mean_kw": kw.mean(),
                "mean_kwh": (kw * windows.lengths / 60).mean() if seen.any() else np.nan,
                "dependable_kw": low,
                "high_kw": high,
                "days_on": int(record.activity.on[key].meets(windows).sum()),
                "days_observed": len(windows),
            }
        )
    table = pd.DataFrame(rows)
    table["share_on"] = ratio(table["days_on"], table["days_observed"])
    return table.sort_values("mean_kw", ascending=False, kind="stable", ignore_index=True)


def metered_load(frames: Frames) -> tuple[Floats, float]:
    """Days × 48 in kW, and the share of its energy that is estimated.

    Where an appliance is unknown, its mean at that time on the other days stands in.
    """
    total, estimated = np.zeros(frames.slots.shape), 0.0
    for row in frames.record.summed:
        kw = frames.record.kw[row].take(frames.slots)
        silent = np.isnan(kw)
        kw[silent] = 0
        usual = ratio(kw.sum(axis=0, dtype=np.float64), (~silent).sum(axis=0), empty=0)
        filled = silent * usual
        total += kw + filled
        estimated += float((filled * frames.hours).sum())
    return total, float(ratio(estimated, (total * frames.hours).sum(), empty=0))
