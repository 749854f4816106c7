"""Follow-on rules and replays on simulated houses.

Each figure is the least CPU time of several runs. The peer counts the same follow-on pairs with
pandas, for the real days only, with no shifts and no tests, and must agree.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.associations.activations import Activity, Timing
from analytics.associations.follow_on.counts import FollowOnScope, mine_follow_on
from analytics.associations.follow_on.evidence import FollowOnPair
from analytics.associations.follow_on.rules import FollowOnLimits, follow_on_table
from analytics.flexibility.load_history import LoadHistory
from analytics.flexibility.plan import DEFAULT_FLEXIBILITY, EventWindow, Plan
from analytics.flexibility.replay import replay
from analytics.flexibility.usual_days import usual_peak_days
from analytics.model.days import EVERY_DAY, REPLAYABLE_DAYS
from analytics.model.end_uses import LoadClass
from analytics.model.house import House
from benchmarks.timing import Table, milliseconds
from harness.large_house import DAYS, large_house


def with_pandas(scope: FollowOnScope) -> dict[tuple[str, str], int]:
    leaders = {
        key: pd.DataFrame({"start": spans.starts, "end": spans.ends})
        for key, spans in scope.activations.items()
    }
    following = {}
    for x, y in permutations(leaders, 2):
        starts = pd.DataFrame({"start": FollowOnPair(scope, x, y).starts})
        joined = pd.merge_asof(starts, leaders[x], on="start")
        following[x, y] = int((joined["start"] - joined["end"] <= scope.timing.within).sum())
    return following


def on_peak_days(house: House) -> Plan:
    return Plan(
        days=replace(REPLAYABLE_DAYS, peak=usual_peak_days(house, REPLAYABLE_DAYS, EventWindow()))
    )


def figures(house: House) -> Iterator[tuple[str, float]]:
    activity = Activity.of(house)
    counts, history = (
        mine_follow_on(house, activity, EVERY_DAY, Timing()),
        LoadHistory.of(house, activity),
    )
    ours = counts.following[~np.eye(len(counts.keys), dtype=np.bool_)]
    if list(with_pandas(counts.scope).values()) != ours.tolist():
        raise RuntimeError("pandas counts otherwise.")
    usual, delayed = on_peak_days(house), DEFAULT_FLEXIBILITY[LoadClass.SCHEDULABLE]
    twelve = replace(usual, classes=dict.fromkeys(history.keys[-12:], delayed))
    jobs = {
        "Finding activations, once": lambda: Activity.of(house),
        "Follow-on rules, with chance and q": lambda: follow_on_table(
            mine_follow_on(house, activity, EVERY_DAY, Timing()), FollowOnLimits()
        ),
        "pandas merge_asof, counts only": lambda: with_pandas(counts.scope),
        "The default plan on its peak days, from stored minutes": lambda: replay(
            LoadHistory.of(fresh := replace(house), Activity.of(fresh)), on_peak_days(fresh)
        ),
        "Replaying it again": lambda: replay(history, usual),
        "The same with 12 more appliances moving": lambda: replay(history, twelve),
        "The default plan on every day, again": lambda: replay(history, Plan()),
    }
    for name, job in jobs.items():
        yield name, milliseconds(job, runs=2)


def tables(_folder: Path) -> Iterator[Table]:
    year, whole = (dict(figures(large_house(days))) for days in (365, DAYS))
    yield Table(
        ["With 52 appliances", "365 days, ms", f"{DAYS:,} days, ms"],
        [[name, year[name], whole[name]] for name in whole],
    )
