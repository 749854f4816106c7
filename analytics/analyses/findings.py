"""The frames of a house that the SQL views show: under default settings, and by key."""

from copy import copy

import pandas as pd

from .day_ahead import DayAheadSettings, day_ahead_scores
from .days import DaysSettings
from .load_shape import load_shape
from .subject import Subject

MOST_LINKS = 1000  # pairs, and as many rules: the strongest
MOST_SHAPES = 60  # loads: the largest


def findings(subject: Subject) -> dict[str, pd.DataFrame]:
    """Return each frame by the name of its analysis. They hold keys, as names can change."""
    house, history = subject.house, subject.load_history()
    by_key = copy(subject)  # which shares what the subject has computed
    by_key.names = {each.key: each.key for each in house.appliances}
    shapes = load_shape.frame(by_key, DaysSettings())
    loads = [each for each in shapes["appliance"].unique() if each in by_key.names]
    appliances = [
        (each.key, each.kind.value, each.role.value, each.end_use and each.end_use.name)
        for each in house.appliances
    ]
    return {
        "appliances": pd.DataFrame(appliances, columns=["key", "kind", "role", "end_use"]),
        # The summary has mined these already.
        "pairs": history.linked_pairs.table()[:MOST_LINKS],
        "rules": history.same_hour_rules[:MOST_LINKS],
        "load_shape": shapes[~shapes["appliance"].isin(loads[MOST_SHAPES:])],
        # To backtest each load too would add half to the cost of a summary.
        "day_ahead_scores": day_ahead_scores.frame(by_key, DayAheadSettings(loads=False)),
    }
