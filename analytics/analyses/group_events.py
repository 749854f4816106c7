"""The analyses of events for a group of houses, whose loads are told by end use."""

import warnings
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from ..events import tables
from ..events.measuring import Measured
from ..events.participants import Participant
from ..events.study import Study, notes
from .analysis import Answer
from .events import EventSettings, ResultSettings
from .subject import Subject

Frame = Callable[[Study, Sequence[Measured], ResultSettings], pd.DataFrame]

FRAMES: dict[str, Frame] = {
    "events": lambda study, events, _: tables.hour_table(study, events),
    "event_results": lambda _, events, asked: tables.result_table(events, asked.baseline),
    "event_summary": lambda _, events, __: tables.summary_table(events),
    "event_appliances": lambda study, events, asked: tables.share_table(
        study, events, asked.baseline, planned_kw={}
    ),
}


def group_answer(name: str, study: Study, given: EventSettings) -> Answer:
    """Run the analysis of this name on a group's study."""
    settings = ResultSettings.taken_from(given)
    events = settings.chosen(study)
    told = notes(events, settings.baseline) if events else ["None of these houses has events."]
    return Answer(FRAMES[name](study, events, settings), settings, tuple(told))


class GroupEvents:
    """A group's methods for events. Each takes `kind`, `event` and `gap` as a house's does.

    An event is measured on the houses that had it and reported in it. Figures are their sum, but
    for those called `participant_`. What is left out is told in a warning.
    """

    _subjects: Sequence[Subject]

    def events(self, **settings: Any) -> pd.DataFrame:
        """Return the frame of `House.events`, with end uses as the appliances."""
        return self._event_frame("events", EventSettings.parse(settings))

    def event_results(self, **settings: Any) -> pd.DataFrame:
        """Return the frame of `House.event_results`. It also takes `baseline`."""
        return self._event_frame("event_results", ResultSettings.parse(settings))

    def event_summary(self, **settings: Any) -> pd.DataFrame:
        """Return the frame of `House.event_summary`."""
        return self._event_frame("event_summary", EventSettings.parse(settings))

    def event_appliances(self, **settings: Any) -> pd.DataFrame:
        """Return the frame of `House.event_appliances` with no plan. It also takes `baseline`."""
        return self._event_frame("event_appliances", ResultSettings.parse(settings))

    def _event_frame(self, name: str, settings: EventSettings) -> pd.DataFrame:
        gap = settings.gap_hours
        study = self._studies.setdefault(gap, Study(lambda: self._participants, gap))
        answer = group_answer(name, study, settings)
        for note in answer.notes:
            warnings.warn(note, stacklevel=3)
        return answer.frame

    @cached_property
    def _participants(self) -> list[Participant]:
        return [Participant.of(each.house, by_end_use=True) for each in self._subjects]

    @cached_property
    def _studies(self) -> dict[int | None, Study]:
        """By gap, so that each keeps what it has measured."""
        return {}
