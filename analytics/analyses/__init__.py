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
    load_shape,
    models,
    pairs,
    readings,
    routines,
    rules,
    temperature,
)
from .analysis import Analysis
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


ANALYSES: dict[str, Analysis[..., Any]] = {
    name: each.analysis for name, each in vars(Analyses).items() if isinstance(each, Method)
}
