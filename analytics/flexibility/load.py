"""The load as it was: each appliance's in the window, and the metered total around it."""

import numpy as np
import pandas as pd

from ..model.arrays import Floats, ratio
from .frames import DEPENDABLE, Frames


def window_load(frames: Frames) -> pd.DataFrame:
    """A row for each appliance, over the days on which it was observed. Largest first."""
    record, seen = frames.record, frames.observed
    tables = frames.in_window(record.kw), frames.in_window(record.known)
    kw = ratio(np.einsum("ads,ads->ad", *tables), frames.known)
    kw[~seen | [[each.channel.is_state] for each in record.house.mined]] = np.nan
    days, ordered = seen.sum(axis=1), np.sort(kw, axis=1)
    # The values of real days, so that 9 days in 10 do reach the one, and stay within the other.
    skipped = ((days - 1).clip(0) * DEPENDABLE).astype(np.int64)
    padded = np.pad(ordered, ((0, 0), (0, 1)), constant_values=np.nan)  # for no days at all
    low, high = (padded[np.arange(len(kw)), at] for at in (skipped, days - 1 - skipped))
    used = [record.activity.on[key].meets(frames.windows) for key in record.keys]
    table = pd.DataFrame(
        {
            "appliance": record.keys,
            "mean_kw": ratio(kw.sum(axis=1, where=seen), days),
            "mean_kwh": ratio((kw * frames.windows.lengths / 60).sum(axis=1, where=seen), days),
            "low_kw": low,
            "high_kw": high,
            "days_on": (seen & used).sum(axis=1),
            "days_observed": days,
        }
    )
    table["share_on"] = ratio(table["days_on"], table["days_observed"])
    return table.sort_values("mean_kw", ascending=False, kind="stable", ignore_index=True)


def metered_load(frames: Frames) -> tuple[Floats, float]:
    """Days × 48 in kW, and the share of its energy that is estimated.

    Where an appliance is unknown, its mean at that time on the other days stands in.
    """
    record = frames.record
    kw, known = frames.by_day(record.kw), frames.by_day(record.known)
    is_replayed = np.zeros(kw.shape[1], np.float32)
    is_replayed[frames.places] = 1
    sums, filled = is_replayed @ kw, np.zeros(frames.slots.shape)
    for row in record.summed:
        silent = known[row].take(frames.places, axis=0) == 0
        [days] = silent.any(axis=1).nonzero()
        usual = ratio(sums[row], len(frames) - silent[days].sum(axis=0), empty=0)
        filled[days] += silent[days] * usual
    total = record.total_kw[frames.slots] + filled
    return total, float(ratio((filled * frames.hours).sum(), (total * frames.hours).sum(), empty=0))
