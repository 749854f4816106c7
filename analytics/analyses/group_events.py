"""The analyses of events for a group of houses, whose loads are told by end use."""

import pandas as pd

from ..events import tables
from ..events.study import notes
from .events import EventSettings, ResultSettings
from .group import GroupSubject, Notes, group_analysis


def _notes(group: GroupSubject, settings: EventSettings) -> Notes:
    if not (chosen := settings.events_of(group.event_study(settings.gap_hours))):
        return [], ["None of these houses has events."]
    return [], notes(chosen, ResultSettings.taken_from(settings).baseline)


@group_analysis(EventSettings, _notes)
def events(group: GroupSubject, settings: EventSettings) -> pd.DataFrame:
    """Measure each hour of each event on the houses that had it and reported in it.

    Returns
    -------
    DataFrame
        That of a house's `events`, for the sum of the `participants`. Appliances are end uses.
    """
    study = group.event_study(settings.gap_hours)
    return tables.hour_table(study, settings.events_of(study))


@group_analysis(ResultSettings, _notes)
def event_results(group: GroupSubject, settings: ResultSettings) -> pd.DataFrame:
    """Tell what each event delivered, in all and for one participant.

    Returns
    -------
    DataFrame
        That of a house's `event_results`, for the sum of the `participants`.
    """
    study = group.event_study(settings.gap_hours)
    return tables.result_table(settings.events_of(study), settings.baseline)


@group_analysis(EventSettings, _notes)
def event_summary(group: GroupSubject, settings: EventSettings) -> pd.DataFrame:
    """Tell what the mean event delivered against each baseline, beside that baseline's error.

    Returns
    -------
    DataFrame
        That of a house's `event_summary`, for the sum of the `participants`.
    """
    return tables.summary_table(settings.events_of(group.event_study(settings.gap_hours)))


@group_analysis(ResultSettings, _notes)
def event_appliances(group: GroupSubject, settings: ResultSettings) -> pd.DataFrame:
    """Tell which end uses delivered the mean event, and where their load went.

    Returns
    -------
    DataFrame
        That of a house's `event_appliances`, for the sum of the participants, with no plan.
    """
    study = group.event_study(settings.gap_hours)
    return tables.share_table(study, settings.events_of(study), settings.baseline, planned_kw={})
