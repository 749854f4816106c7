"""What is on in some hours, and what is on together, whether or not anything is proven."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...model.arrays import Floats, Mask, ratio
from ...model.clock import HOURS
from ...model.days import load_rows
from ...model.house import House
from ..rules import pairs_shown
from .counts import PairCounts
from .table import PairLimits, Pairs


def busiest_hour(house: House, days: Mask, kw: Floats | None) -> int:
    """Return the clock hour with the most `kw`, or for on/off data that with the most on."""
    load = house.usage.on[load_rows(house)][:, days].sum(axis=(0, 1)) if kw is None else kw
    return int(load.argmax())


def on_table(house: House, days: Mask, hours: Sequence[int]) -> pd.DataFrame:
    """Return a row for each load that was observed in these hours, with the most kW first.

    It has the `hours_on` of the `hours_observed`, the `kw_when_on` in those hours, and the
    `mean_kw` over all of them. On/off data has NaN for both.
    """
    usage = house.usage
    at = np.ix_(load_rows(house), np.flatnonzero(days).tolist(), list(hours or range(HOURS)))
    on, observed = usage.on[at], usage.observed[at]
    has_power = np.array([each.channel.has_power for each in house.loads])

    def kw(among: Mask) -> Floats:
        energy, known = (
            table[at].sum(axis=(1, 2), where=among, dtype=np.float64)
            for table in (usage.energy_wh, usage.known_minutes)
        )
        return np.where(has_power, ratio(60 * energy / 1000, known), np.nan)

    columns = {
        "appliance": [each.key for each in house.loads],
        "hours_on": on.sum(axis=(1, 2)),
        "hours_observed": observed.sum(axis=(1, 2)),
        "kw_when_on": kw(on),
        "mean_kw": kw(observed),
    }
    table = pd.DataFrame(columns).query("hours_observed > 0")
    return table.sort_values(["mean_kw", "hours_on"], ascending=False, kind="stable")


def together_table(counts: PairCounts, limits: PairLimits, most: int) -> pd.DataFrame:
    """Return the pairs' table of the `most` with the most energy together in the limits' hours.

    Links that are proven and not weak come first. Only the limits on appliances apply. `is_linked`
    marks the pairs that are linked and above chance in these hours, and `hours_observed` counts
    those in which both were observed.
    """
    hourly = counts.hourly
    shown = pairs_shown(hourly.keys, hourly.background, hourly.contains, limits)
    a, b = np.nonzero(np.triu(shown | shown.T) & hourly.together.any(axis=0))
    pairs = Pairs.of(counts, a, b, limits.hours)
    is_linked = (counts.q_value[pairs.x, pairs.y] <= limits.max_q) & (pairs.ratio > 1)
    energy = pairs.together * np.nan_to_num(pairs.kw, nan=1)
    order = np.lexsort((-energy, ~is_linked | pairs.is_weak))
    chosen = order[pairs.together[order] > 0][:most]
    pairs = pairs.only(chosen)
    observed = pairs.by_hour(hourly.observed).sum(axis=0)
    return pairs.table().assign(hours_observed=observed, is_linked=is_linked[chosen])
