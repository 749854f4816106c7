"""Tomorrow for the Portfolio's houses, from their summaries and their weather as it is now."""

from collections.abc import Sequence
from functools import cache

import numpy as np

import db.weather
from analytics.model.arrays import Floats
from analytics.prediction.day_ahead.group import SILENT_DAYS, GroupOutlook, Member, group_outlook
from services.results.summaries import Summarised
from services.runs import WeatherVersion, load_weather
from services.runtime.cache import remembered
from services.runtime.settings import store

_Version = tuple[str, int]  # of a stored weather


def outlook_of(houses: Sequence[Summarised]) -> GroupOutlook | None:
    """Return the outlook of these houses' summed use, or None if none has power readings."""
    with store().reading() as session:
        versions = db.weather.by_house(session)
    return _outlook(tuple((each, versions.get(each.id)) for each in houses))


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
