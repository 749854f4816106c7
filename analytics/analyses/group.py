"""What an analysis of several houses runs on, and its entry in the table of analyses."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, cast

import pandas as pd

from ..events.participants import Participant
from ..events.study import Study
from ..portfolio.programme import Programme
from ..prediction.day_ahead.group import Member, SummedUse
from ..progress import Progress, silent
from .analysis import Analysis, Answer
from .programme_settings import SizingSettings
from .settings import Settings
from .sizing import size_programme
from .subject import Subject

Notes = tuple[list[str], list[str]]
"""Sentences on how a figure was made, and cautions on what it leaves out."""


@dataclass(eq=False)
class GroupSubject:
    """Some houses. The app overrides the methods, to use its cache and its stored studies."""

    names: Mapping[str, str]  # what the frames call each house, by its id
    subject_of: Callable[[str], Subject]
    scale: float = 1  # how many houses each stands for, where they are a sample
    _latest: dict[SizingSettings, Programme] = field(default_factory=dict, init=False)
    _events: Study | None = field(default=None, init=False)

    def programme(self, settings: Settings) -> Programme:
        """Return the programme under those of these settings that it depends on."""
        if (sizing := SizingSettings.taken_from(settings)) not in self._latest:
            self._latest = {sizing: size_programme(list(self.names), self.subject_of, sizing)}
        return self._latest[sizing]

    def summed_use(self) -> SummedUse | None:
        """Return the houses' use as one, or None if none has power readings."""
        return SummedUse.of(list(self.names), lambda id_: Member.of(self.subject_of(id_).house))

    def event_study(self, gap_hours: int | None, progress: Progress = silent) -> Study:
        """Return the study of the houses' events, which reads them when it is first asked."""

        def participants() -> Iterator[Participant]:
            for done, id_ in enumerate(self.names):
                progress("Reading the houses", done / len(self.names))
                if (house := self.subject_of(id_).house).events:
                    yield Participant.of(house, by_end_use=True)

        if self._events is None or self._events.gap_hours != gap_hours:
            self._events = Study(cache(lambda: list(participants())), gap_hours)
        return self._events


@dataclass(frozen=True, eq=False)
class GroupAnalysis[**P, S: Settings](Analysis[P, S]):
    """An analysis whose functions take a GroupSubject. It has no needs, as houses differ."""

    frame: Callable[[Any, S], pd.DataFrame]
    notes: Callable[[Any, S], Any] = field(kw_only=True)  # gives Notes

    def answer(self, subject: Any, given: Settings) -> Answer:
        settings = self.settings.taken_from(given)
        frame, (notes, cautions) = self.frame(subject, settings), self.notes(subject, settings)
        said = cautions if frame.empty else notes + cautions
        return Answer(frame, settings, tuple(said), tuple(cautions))


def group_analysis[**P, S: Settings](
    settings: Callable[P, S], notes: Callable[[GroupSubject, S], Notes]
) -> Callable[[Callable[[GroupSubject, S], pd.DataFrame]], GroupAnalysis[P, S]]:
    """Make a GroupAnalysis of the decorated function, as `analysis` does for one house."""
    return lambda frame: GroupAnalysis(cast(type[S], settings), frame, notes=notes)
