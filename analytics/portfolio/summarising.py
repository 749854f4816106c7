"""From a house to its summary. This reads every minute once."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..associations.activations import Activity
from ..describe.energy import average_day
from ..flexibility.outcome import Outcome
from ..flexibility.plan import Plan, Window
from ..flexibility.record import Record
from ..flexibility.replay import replay
from ..flexibility.tariffs import EXAMPLE
from ..model.days import EVERY_DAY
from ..model.house import House, Role
from ..progress import Progress, silent
from .predictability import predictability
from .summary import HouseSummary, TypedRule
from .types import type_name


def summarise(house: House, progress: Progress = silent) -> HouseSummary:
    record = Record.of(house, Activity.of(house, progress))
    types = {each.key: name for each in house.mined if (name := type_name(each.name))}

    progress("Mining rules", 0)
    same_hour, follow_on = record.same_hour_rules, record.follow_on_rules

    progress("Replaying the default plan", 0)
    replayed = replay(record, Plan())
    moved = [part.bundle.key for part in replayed.parts if part.times] if replayed else []
    share, predicted_days = predictability(house, Window())
    average = average_day(house, EVERY_DAY)
    return HouseSummary(
        **_figures(replayed.outcome if replayed else None),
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


def _figures(outcome: Outcome | None) -> dict[str, Any]:
    """No day can be replayed in a record of hours, or in one with no watts."""
    names = "dependable_kw", "mean_kw", "window_kw", "rebound_kw", "saving_a_day"
    if outcome is None:
        return {"first_day": 0, "reduction_kw": np.zeros(0)} | dict.fromkeys(names, np.nan)
    days = outcome.days - outcome.days[0]
    reduction = np.full(days[-1] + 1, np.nan)
    reduction[days] = outcome.reduction
    return {
        "first_day": int(outcome.days[0]),
        "reduction_kw": reduction,
        "dependable_kw": outcome.dependable_kw,
        "mean_kw": outcome.mean_kw,
        "window_kw": outcome.window_kw,
        "rebound_kw": outcome.rebound.kw,
        "saving_a_day": outcome.bills(EXAMPLE)[1].saving / len(days),
    }


def _by_type(rules: pd.DataFrame, types: Mapping[str, str]) -> list[TypedRule]:
    """The table must be strongest first."""
    found: dict[tuple[str, str], TypedRule] = {}
    for x, y, hours, confidence in zip(*(rules[each] for each in TypedRule._fields), strict=True):
        if x in types and y in types:
            pair = types[x], types[y]
            first = found.get(pair, TypedRule(*pair, 0, round(confidence, 4)))
            found[pair] = first._replace(hours=first.hours | hours)
    return list(found.values())
