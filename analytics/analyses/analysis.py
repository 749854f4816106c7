"""What an entry in the table of analyses holds."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import pandas as pd

from ..model.house import House
from .settings import Settings
from .subject import Subject


@dataclass(frozen=True)
class Need:
    """Something that a house must have, with a heading and a sentence for one that lacks it."""

    is_met: Callable[[House], bool]
    title: str
    reason: str
    rests_on: Need | None = None  # a plainer need, which a house that lacks both is told of

    def unmet(self, house: House) -> Need | None:
        """Return the need that a house does not meet, of this one and those that it rests on."""
        plainer = self.rests_on.unmet(house) if self.rests_on else None
        return plainer or (None if self.is_met(house) else self)


LOADS = Need(
    lambda house: bool(house.loads),
    "This needs appliances",
    "This house is metered only as a whole. Rules, clusters, model scores and flexibility need "
    "readings for its appliances or circuits.",
)


@dataclass(frozen=True, eq=False)
class Answer:
    """An analysis's frame, the settings that made it, and any sentences on what it leaves out."""

    frame: pd.DataFrame
    settings: Settings
    notes: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()  # those of the notes that Python warns of even with rows

    @property
    def about(self) -> dict[str, Any]:
        """Every setting, and the notes, as JSON values."""
        return {"settings": self.settings.all_values(), "notes": list(self.notes)}


@dataclass(frozen=True, eq=False)
class Analysis[**P, S: Settings]:
    """One analysis. `P` holds its settings as keyword arguments, for the method that it becomes.

    `frame` computes it. That function's name and docstring are the analysis's own. For a house
    that lacks one of the `needs`, it gives the usual columns and no rows. `notes` says what else
    is left out. The command line writes it only if the option `only_with` is given, if any.
    """

    settings: type[S]
    frame: Callable[[Subject, S], pd.DataFrame]
    needs: Sequence[Need] = ()
    notes: Callable[[Subject, S], Iterable[str | None]] | None = None
    only_with: str | None = None

    @property
    def name(self) -> str:
        return self.frame.__name__

    @property
    def description(self) -> str:
        return inspect.getdoc(self.frame) or ""

    def lacking(self, house: House) -> Need | None:
        """Return the first of its needs that a house does not meet, if any."""
        return next(filter(None, (need.unmet(house) for need in self.needs)), None)

    def answer(self, subject: Subject, given: Settings) -> Answer:
        """Run the analysis. `given` holds its settings and perhaps more, as a page's query does."""
        settings = self.settings.taken_from(given)
        settings.check_house(subject.house)
        frame = self.frame(subject, settings)
        if need := self.lacking(subject.house):
            return Answer(frame, settings, (need.reason,))
        notes = (
            *settings.notes(subject.house),
            *(self.notes(subject, settings) if self.notes else ()),
        )
        return Answer(frame, settings, tuple(dict.fromkeys(filter(None, notes))))


def analysis[**P, S: Settings](
    settings: Callable[P, S],
    needs: Sequence[Need] = (),
    notes: Callable[[Subject, S], Iterable[str | None]] | None = None,
    only_with: str | None = None,
) -> Callable[[Callable[[Subject, S], pd.DataFrame]], Analysis[P, S]]:
    """Make an Analysis of the decorated function, which gives its frame under a settings class."""
    return lambda frame: Analysis(cast(type[S], settings), frame, needs, notes, only_with)
