"""A house's data: what each run added, and what that did to its rules."""

import numpy as np
import pandas as pd

from analytics.analyses.readings import ReadingsSettings
from analytics.describe.daily_use import daily_use
from analytics.model import clock
from services.results.changes import Changes, changes_since_last_run
from services.runs import Run, report_of
from services.runtime.cache import cached
from services.views.query import Sort, ViewOnly, ViewQuery


class DataQuery(ReadingsSettings, ViewQuery):
    """The settings of the readings to export, and the order of the Data page's tables."""

    sort: Sort = None
    use_sort: Sort = None
    channel_sort: Sort = None
    unchanged: ViewOnly[bool] = False  # An upload has just turned out to hold nothing new.


def changes(run: Run) -> Changes | None:
    """Return how the rules differ from the run before's, or None for a first run."""
    return cached(run, ("changes",), lambda: changes_since_last_run(run))


def use_table(run: Run) -> pd.DataFrame:
    """Return each appliance's daily use in the hours that the run added, and in the others.

    It is empty if the run added none.
    """
    found = changes(run)
    nothing = np.zeros((len(run.house.usage.days), clock.HOURS), np.bool_)
    use = daily_use(run.house, found.growth.is_new if found and found.is_upload else nothing)
    return use.assign(appliance=use.index.map(run.names))


def channel_table(run: Run) -> pd.DataFrame:
    """Return a row for each channel in the import report of the run's own upload."""
    report = report_of(run)
    return pd.DataFrame(report.channels if report else ()).drop(columns="faults", errors="ignore")


def outages(run: Run) -> list[tuple[str, float]]:
    """Return when each outage began by the local clock, and its hours. Longest first."""
    house = run.house
    longest = sorted(house.outages, key=lambda span: span[0] - span[1])
    return [
        (f"{clock.to_local(start, house.timezone):%Y-%m-%d %H:%M}", (end - start) / 60)
        for start, end in longest
    ]
