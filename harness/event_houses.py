"""Simulated houses with events, into which cuts of known size are put."""

from dataclasses import replace

import numpy as np

from analytics.model.events import Event
from harness.houses import MONDAY, house_of

DAY = 1440


def event_on(day, start=17, hours=3, name=""):
    """An event on a day counted from MONDAY, at an hour in UTC."""
    first = MONDAY + day * DAY + round(60 * start)
    return Event(first, first + round(60 * hours), name)


def steady(watts, days=42, noise=0.1, seed=0):
    """Watts by the minute, with noise in each half hour, as a frozen meter is an outage."""
    halves = watts + noise * np.random.default_rng(seed).standard_normal(days * 48)
    return np.repeat(halves, 30)


def changed(watts, events, during=0, after=0, before=0):
    """Add so many watts during each event, and in the hour after it and the hour before."""
    watts = watts.copy()
    for each in events:
        start, end = each.start - MONDAY, each.end - MONDAY
        watts[start:end] += during
        watts[end : end + 60] += after
        watts[start - 60 : start] += before
    return watts


def house_with(events, series, **options):
    """The house of {name: watts by the minute} with these events. "mains" is its total."""
    facts = options.pop("facts", {})
    if "mains" in series:
        facts = facts | {"mains": {"kind": "total", **facts.get("mains", {})}}
    return replace(house_of(series, facts=facts, **options), events=tuple(sorted(events)))
