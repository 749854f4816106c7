"""Tomorrow for the Portfolio's houses, from their summaries and their weather as it is now."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from threading import Lock

import numpy as np
import pandas as pd

import db.weather
from analytics.analyses.frames import iso_times
from analytics.describe.use import TOTAL
from analytics.model.arrays import Floats
from analytics.prediction.day_ahead.group import SILENT_DAYS, GroupOutlook, Member, group_outlook
from analytics.prediction.day_ahead.tables import hour_table
from services.results.summaries import Summarised
from services.runs import WeatherVersion, load_weather
from services.runtime.cache import remembered
from services.runtime.settings import store

_Version = tuple[str, int]  # of a stored weather
_forecasting = Lock()  # The chart and the table ask together. One computes, and the other waits.


def outlook_of(houses: Sequence[Summarised]) -> GroupOutlook | None:
    """Return the outlook of these houses' summed use, or None if none has power readings."""
    with store().reading() as session:
        versions = db.weather.by_house(session)
    with _forecasting:
        return _outlook(tuple((each, versions.get(each.id)) for each in houses))


def hours_of(found: GroupOutlook | None) -> pd.DataFrame:
    """Return tomorrow's rows of the frame `day_ahead`, with their times as ISO text."""
    named = [(TOTAL, replace(found.outlook, forecast=found.outlook.tomorrow))] if found else []
    rows = hour_table(named, found.timezone if found else "UTC")
    return rows.assign(time=iso_times(rows["time"]))


@remembered(4)
def _outlook(houses: tuple[tuple[Summarised, _Version | None], ...]) -> GroupOutlook | None:
    @cache
    def shared(version: _Version, zone: str, days: range) -> Floats:
        return load_weather(WeatherVersion(*version)).by_local_hour(days, zone)

    def member(house: Summarised, version: _Version | None) -> Member:
        recent, zone = house.summary.recent, house.record.timezone
        celsius = recent.celsius
        if version:
            days = range(recent.first_day, recent.first_day + len(recent.kw) + SILENT_DAYS + 1)
            stored = shared(version, zone, days)
            celsius = np.where(np.isnan(celsius), stored, celsius) if len(celsius) else stored
        return Member(zone, recent.first_day, recent.kw, celsius)

    return group_outlook([member(*each) for each in houses])
