"""The peak days of the Portfolio's houses, with their stored weather as it is now."""

from collections.abc import Sequence
from functools import cache

import numpy as np

import db.weather
from analytics.model.arrays import Floats
from analytics.model.days import Days
from analytics.model.peak_days import PeakDays
from analytics.model.temperature import daily_means
from analytics.portfolio.peak_days import on_days, shared_peak_days
from analytics.portfolio.summary import HouseSummary
from analytics.portfolio.target import HouseSelection, select
from services.results.summaries import Summarised
from services.runs import WeatherVersion, load_weather
from services.runtime.cache import remembered
from services.runtime.settings import store

SHARED_PEAK_DAYS = 0.8  # the share of them that the chosen houses must all have


@remembered(4)
def choose_on(
    houses: tuple[HouseSummary, ...], days: tuple[int, ...], target_kw: float, fewest_days: int
) -> HouseSelection:
    """Return the houses that reach a target on these days."""
    return select([on_days(each, np.array(days)) for each in houses], target_kw, fewest_days)


def peak_days_of(houses: Sequence[Summarised], peak: PeakDays) -> Days:
    """Return the peak days of these houses together, in days since 1970."""
    summaries = [each.summary for each in houses]
    measures = _celsius(houses) if peak.needs_temperature else [each.use_kw for each in summaries]
    return shared_peak_days(peak, summaries, measures)


def _celsius(houses: Sequence[Summarised]) -> list[Floats]:
    """Each house's mean °C on the days of its summary: by its own sensor, or else its weather."""
    with store().reading() as session:
        versions = db.weather.by_house(session)

    @cache
    def shared(version: tuple[str, int], zone: str, days: range) -> Floats:
        return daily_means(load_weather(WeatherVersion(*version)).by_local_hour(days, zone))

    def of(house: Summarised) -> Floats:
        own, first = house.summary.celsius, house.summary.first_day
        if house.id not in versions or not len(own):
            return own
        stored = shared(versions[house.id], house.record.timezone, range(first, first + len(own)))
        return np.where(np.isnan(own), stored, own)

    return list(map(of, houses))
