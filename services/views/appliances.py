"""Appliances: their settings, and what the data says of them."""

from collections.abc import Mapping
from datetime import datetime

from analytics.analyses.settings import Key, check_keys
from analytics.describe.histogram import Histogram, histogram
from analytics.model import clock
from analytics.model.house import Appliance
from analytics.prepare.containment import likely_containers
from analytics.prepare.parts import is_undecided, with_parents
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
        return run.house.watched[0]
    check_keys("appliance", [query.appliance], run.house.usage.keys)
    return run.house[query.appliance]


def power_histogram(run: Run, key: str) -> Histogram:
    """Return how an appliance's known minutes are spread over watts."""
    return cached(run, ("histogram", key), lambda: histogram(run.house, key))


def counted_once(run: Run, part_of: Mapping[str, str | None]) -> dict[str, str]:
    """Return, by key, the container of each appliance that was detected to be a part.

    `part_of` holds edits that are not saved yet, which count as made.
    """
    detected = (each for each in run.house.appliances if each.part_is_detected)
    return {each.key: each.part_of for each in detected if each.part_of and each.key not in part_of}


def suggestions(run: Run, part_of: Mapping[str, str | None]) -> dict[str, str]:
    """Return, by key, the likeliest container of each appliance of which nobody has decided.

    `part_of` is as for `counted_once`.
    """
    likely = cached(run, ("containers",), lambda: likely_containers(run.house))
    house, found = with_parents(run.house, part_of), {}
    for key, containers in likely.items():
        # Two meters of one load each include the other, but only one can be made the part.
        outer = [
            each
            for each in containers
            if key not in house.containers(each)
            and not (key in likely.get(each, ()) and house[each].is_kept_apart)
        ]
        if outer and is_undecided(house, house[key]):
            found[key] = outer[0]
            house = with_parents(house, {key: outer[0]})
    return found


def last_reading(run: Run, zone: str) -> datetime:
    """Return the time of the run's last reading, by the clock of any zone."""
    return clock.to_local(run.house.end - 1, clock.find_zone(zone))
