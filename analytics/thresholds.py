"""Where off ends and on begins for one appliance."""

import numpy as np

from analytics.grid import Watts

STANDBY_CEILING_W = 30
STATE_THRESHOLD = 0.0  # for on/off data: a minute is on if any of it is


def automatic_threshold(watts: Watts) -> float:
    """Just above the appliance's own standby level, as no fixed value suits real plugs."""
    known = watts[~np.isnan(watts)]
    if not len(known):
        return 5.0
    p10, peak = np.percentile(known, [10, 99.9])
    low = known[known < STANDBY_CEILING_W]
    standby = (
        np.bincount(np.rint(low.clip(0)).astype(int)).argmax()
        if len(low) >= len(known) / 5
        else p10
    )
    return round(float(max(1.25 * standby + 5, peak / 100)), 2)
