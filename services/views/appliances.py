"""Appliances: their settings, and what the data says of them."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from analytics.analyses.settings import Key, check_keys
from analytics.describe.histogram import Histogram, histogram
from analytics.model import clock
from analytics.model.house import Appliance, House
from analytics.prepare.containment import likely_containers
from services.runs import Run
from services.runtime.cache import cached
from services.views.query import Sort, ViewOnly, ViewQuery


class AppliancesQuery(ViewQuery):
    """The Appliances page's link."""

    appliance: ViewOnly[Key | None] = None  # None is the first
    sort: Sort = None


def chosen(run: Run, query: AppliancesQuery) -> Appliance:
    """Return the appliance that the link opens, or else the first."""
    if query.appliance is None:
        return run.house.loads[0]
    check_keys("appliance", [query.appliance], run.house.usage.keys)
    return run.house[query.appliance]


def power_histogram(run: Run, key: str) -> Histogram:
    """Return how an appliance's known minutes are spread over watts."""
    return cached(run, ("histogram", key), lambda: histogram(run.house, key))


def suggestions(run: Run, part_of: Mapping[str, str | None]) -> dict[str, str]:
    """Return, by key, the likeliest container of each appliance that has none.

    `part_of` holds edits that are not saved yet, which count as made.
    """
    likely = cached(run, ("containers",), lambda: likely_containers(run.house))
    house, found = _with_parents(run.house, part_of), {}
    for key, containers in likely.items():
        # Two meters of one load each include the other, but only one can be made the part.
        outer = [each for each in containers if key not in house.containers(each)]
        if outer and house[key].part_of is None:
            found[key] = outer[0]
            house = _with_parents(house, {key: outer[0]})
    return found


def _with_parents(house: House, part_of: Mapping[str, str | None]) -> House:
    appliances = (replace(a, part_of=part_of.get(a.key, a.part_of)) for a in house.appliances)
    return replace(house, appliances=tuple(appliances))


def last_reading(run: Run, zone: str) -> datetime:
    """Return the time of the run's last reading, by the clock of any zone."""
    return clock.to_local(run.house.end - 1, clock.find_zone(zone))
