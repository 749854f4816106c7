"""The table of analyses, which Python, the command line, the HTTP API and exports all come from.

To add one, decorate the function that gives its frame with `@analysis`, and list it here.
"""

from typing import Any

from . import (
    appliances,
    clusters,
    coincidence,
    day_ahead,
    events,
    flexibility,
    follow_on,
    group_events,
    group_load,
    load_shape,
    models,
    pairs,
    programme,
    readings,
    routines,
    rules,
    temperature,
)
from .analysis import Analysis
from .group import GroupAnalysis, GroupSubject
from .method import Method
from .subject import Subject


class Analyses:
    """Every analysis, as a method that takes its settings as keywords and gives a DataFrame."""

    _subject: Subject

    appliances = Method(appliances.appliances)
    load_shape = Method(load_shape.load_shape)
    temperature_response = Method(temperature.temperature_response)
    estimated_load = Method(temperature.estimated_load)
    pairs = Method(pairs.pairs)
    routines = Method(routines.routines)
    rules = Method(rules.rules)
    coincidence = Method(coincidence.coincidence)
    follow_on = Method(follow_on.follow_on)
    dendrogram = Method(clusters.dendrogram)
    clusters = Method(clusters.clusters)
    prediction = Method(models.prediction)
    horizons = Method(models.horizons)
    energy = Method(models.energy)
    forecast = Method(models.forecast)
    day_ahead_scores = Method(day_ahead.day_ahead_scores)
    day_ahead = Method(day_ahead.day_ahead)
    flexibility = Method(flexibility.flexibility)
    event_results = Method(events.event_results)
    event_summary = Method(events.event_summary)
    event_appliances = Method(events.event_appliances)
    events = Method(events.events)
    readings = Method(readings.readings)


class GroupAnalyses:
    """The same for several houses together."""

    _subject: GroupSubject

    programme_hours = Method(programme.programme_hours)
    programme_shapes = Method(programme.programme_shapes)
    programme_houses = Method(programme.programme_houses)
    programme_target = Method(programme.programme_target)
    programme = Method(programme.programme)
    load_shape = Method(group_load.load_shape)
    coincident_peak = Method(group_load.coincident_peak)
    day_ahead = Method(group_load.day_ahead)
    day_ahead_scores = Method(group_load.day_ahead_scores)


class GroupEventAnalyses:
    """Those of their events, which the app never answers from a sample of the houses."""

    _subject: GroupSubject

    event_results = Method(group_events.event_results)
    event_summary = Method(group_events.event_summary)
    event_appliances = Method(group_events.event_appliances)
    events = Method(group_events.events)


def _table(owner: type) -> dict[str, Any]:
    return {name: each.analysis for name, each in vars(owner).items() if isinstance(each, Method)}


ANALYSES: dict[str, Analysis[..., Any]] = _table(Analyses)
GROUP_ANALYSES: dict[str, GroupAnalysis[..., Any]] = _table(GroupAnalyses)
GROUP_EVENT_ANALYSES: dict[str, GroupAnalysis[..., Any]] = _table(GroupEventAnalyses)
