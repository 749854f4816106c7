"""Outlooks as the frames `day_ahead` and `day_ahead_scores`."""

from collections.abc import Sequence
from dataclasses import asdict, fields

import numpy as np
import pandas as pd

from ...model.clock import HourSlots
from .backtest import Score
from .outlook import Outlook

KW_COLUMNS = ("actual_kw", "forecast_kw", "low_kw", "high_kw", "median_kw", "ten_day_kw")
DECIMALS = 6

Named = Sequence[tuple[str, Outlook]]
"""Outlooks for the same days, each with what its rows call it."""


def hour_table(outlooks: Named, zone: str) -> pd.DataFrame:
    """Return a row for each series and each real hour.

    The hour that the clocks skip has no row. The one that they repeat has two, with the same kW.
    """
    minutes = slots = np.zeros(0, np.int64)
    if outlooks:
        hours = HourSlots.of(outlooks[0][1].forecast.days, zone)
        is_twice = np.diff(hours.edges, append=hours.end - hours.start) == 120
        minutes = hours.start + np.sort(np.append(hours.edges, hours.edges[is_twice] + 60))
        slots = hours.slots.repeat(1 + is_twice)
    times = pd.to_datetime(np.tile(minutes, len(outlooks)) * 60, unit="s", utc=True)
    names = pd.Series([name for name, _ in outlooks], dtype="str").repeat(len(slots))
    kw = {
        column: np.ravel([getattr(each.forecast, column).take(slots) for _, each in outlooks])
        for column in KW_COLUMNS
    }
    frame = pd.DataFrame({"time": times.tz_convert(zone), "appliance": names.array, **kw})
    return frame.round(dict.fromkeys(KW_COLUMNS, DECIMALS))


def tomorrow_table(name: str, outlook: Outlook, zone: str) -> pd.DataFrame:
    """Return the rows of the day after the data: 24, or 23 or 25 when the clocks change."""
    return hour_table([(name, outlook.since(outlook.forecast.days[-1]))], zone)


def score_table(outlooks: Named) -> pd.DataFrame:
    """Return two rows for each series: its scores on all days, and on its peak days."""
    rows = []
    for name, outlook in outlooks:
        scores = outlook.backtest
        for scope, each in (("all", scores.all_days), (scores.ranking, scores.peak_days)):
            rows.append((name, scope, *asdict(each).values(), each.error_ratio))
    measures = [each.name for each in fields(Score)]
    return pd.DataFrame(rows, columns=["appliance", "scope", *measures, "error_ratio"])
