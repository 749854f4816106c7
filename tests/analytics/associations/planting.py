"""Houses with planted routines, and real ones with their days shuffled, as Subjects."""

from dataclasses import replace

import numpy as np

from analytics.analyses.routines import all_routines
from analytics.analyses.subject import Subject
from analytics.associations.activations import Activity
from analytics.model.channels import Stretch
from analytics.model.clock import day_start
from analytics.model.days import EVERY_DAY
from analytics.model.spans import Spans, true_spans
from tests.analytics.associations.hourly import hourly_house, shuffled_order, with_days_in


def subject_with(house, activity):
    subject = Subject(house, {each.key: each.key.title() for each in house.loads})
    subject.cached(("activity",), lambda: activity)
    return subject


def subject_of(states, **options):
    """From {key: whether it is on, as days × 24 hours or days × 1440 minutes}."""
    days, slots = next(iter(states.values())).shape
    step = 1440 // slots
    house = hourly_house(
        {key: on.reshape(days, 24, -1).any(axis=2) for key, on in states.items()}, **options
    )
    stretches = (Stretch(house.start, house.end, step),)
    appliances = tuple(
        replace(each, channel=replace(each.channel, stretches=stretches))
        for each in house.appliances
    )
    on = {
        key: Spans(*(house.start + step * edges for edges in true_spans(each.ravel())))
        for key, each in states.items()
    }
    activity = Activity(on, dict.fromkeys(on, Spans.of([])))
    return subject_with(replace(house, appliances=appliances), activity)


def found_in(states, **options):
    return all_routines(subject_of(states, **options), EVERY_DAY)


def sets_in(states, **options):
    return {frozenset(each.members) for each in found_in(states, **options)}


def running(starts, minutes, on_days=True):
    """Days × 1440: on for so many minutes from each day's start."""
    age = np.arange(1440) - starts[:, None]
    return (age >= 0) & (age < minutes) & np.reshape(on_days, (-1, 1))


def with_days_shuffled(subject, rng):
    """The subject with each channel's hours and activations moved to the same other days."""
    house, activity = subject.house, subject.activity()
    order = shuffled_order(house, rng)
    midnights = np.array([day_start(day, house.timezone) for day in house.usage.days])

    def moved(key, spans):
        shifts = midnights[np.argsort(order[house.usage.keys.index(key)])] - midnights
        cut = np.sort(np.concatenate([spans.starts, spans.ends, midnights]))
        pieces = Spans(cut[:-1], cut[1:])
        pieces = pieces.only((pieces.lengths > 0) & spans.meets(pieces))
        shift = shifts[np.searchsorted(midnights, pieces.starts, "right") - 1]
        starts, ends = np.sort(pieces.starts + shift), np.sort(pieces.ends + shift)
        return Spans(starts, ends).joined(0).within(house.start, house.end)

    tracks = (
        {key: moved(key, spans) for key, spans in track.items()}
        for track in (activity.on, activity.unknown)
    )
    return subject_with(with_days_in(house, order), Activity(*tracks))
