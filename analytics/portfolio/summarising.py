"""From a house to its summary. This reads every minute once."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analytics.associations.activations import Activity
from analytics.associations.days import EVERY_DAY
from analytics.energy import average_day
from analytics.flexibility.plan import Window
from analytics.flexibility.record import Record
from analytics.flexibility.summary import default_summary
from analytics.house import House, Role
from analytics.portfolio.predictability import predictability
from analytics.portfolio.summary import HouseSummary, TypedRule
from analytics.portfolio.types import type_name
from analytics.progress import Progress, silent


def summarise(house: House, progress: Progress = silent) -> HouseSummary:
    record = Record.of(house, Activity.of(house, progress))
    types = {each.key: name for each in house.mined if (name := type_name(each.name))}

    progress("Mining rules", 0)
    same_hour, follow_on = record.same_hour_rules, record.follow_on_rules

    progress("Replaying the default plan", 0)
    flexible = default_summary(record)
    days = np.array(flexible.days if flexible else (), np.int64)
    first_day = int(days[0]) if flexible else 0
    reduction = np.full(days.max(initial=-1) + 1 - first_day, np.nan)
    reduction[days - first_day] = flexible.reduction_kw if flexible else ()
    moved = flexible.moved if flexible else ()
    share, predicted_days = predictability(house, Window())
    average = average_day(house, EVERY_DAY)
    return HouseSummary(
        first_day=first_day,
        reduction_kw=reduction,
        dependable_kw=flexible.dependable_kw if flexible else np.nan,
        mean_kw=flexible.mean_kw if flexible else np.nan,
        window_kw=flexible.window_kw if flexible else np.nan,
        rebound_kw=flexible.rebound_kw if flexible else np.nan,
        saving_a_day=flexible.saving_a_day if flexible else np.nan,
        moved=list(dict.fromkeys(types.get(key, house[key].name) for key in moved)),
        predictability=share,
        predicted_days=predicted_days,
        profile_kw=(average.watts.sum(axis=0) / 1000).round(4).tolist() if average.keys else [],
        types=[name for key, name in types.items() if house[key].role is Role.APPLIANCE],
        rules=[
            *_by_type(same_hour.assign(hours=2 ** same_hour["hour"].astype(np.int64)), types),
            *_by_type(follow_on.assign(hours=0), types),
        ],
    )


def _by_type(rules: pd.DataFrame, types: Mapping[str, str]) -> list[TypedRule]:
    """The table must be strongest first."""
    found: dict[tuple[str, str], TypedRule] = {}
    for x, y, hours, confidence in zip(*(rules[each] for each in TypedRule._fields), strict=True):
        if x in types and y in types:
            pair = types[x], types[y]
            first = found.get(pair, TypedRule(*pair, 0, round(confidence, 4)))
            found[pair] = first._replace(hours=first.hours | hours)
    return list(found.values())
