"""The common stream: what every format yields, and the notes that it keeps on the way."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Event, Lock
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from analytics.errors import InputError
from analytics.grid import Channel, Gaps
from analytics.ingest import limits
from analytics.ingest.api import Choices, OpenQuestion, Option, Question, Skipped, Unit

Times = NDArray[np.int64]
"""Milliseconds since 1970, in UTC unless they are called wall times."""

Values = NDArray[np.floating[Any]]
"""Numbers in the source's own unit. NaN is a reading that gave none."""

SECOND, MINUTE, HOUR, DAY = 1_000, 60_000, 3_600_000, 86_400_000
EARLIEST, LATEST = 3_652 * DAY, 43_830 * DAY  # 1980 and 2090: other dates come from a bad clock
SAMPLE_BYTES = 6_000_000  # what a survey reads, shared among the files
THREADS = 2  # Each may hold a spool, so more would cost memory.
_LINES_SHOWN = 10


@dataclass(frozen=True)
class Column:
    """What a file says of one series. Equal columns, from any files, are one series."""

    house: str
    source: str
    variant: str = ""  # tells apart one channel's series that differ in unit or step
    unit: Unit | None = field(default=None, compare=False)
    is_mains: bool = False
    gaps: Gaps = Gaps.SAMPLED
    change_only: bool | None = None  # None: judge by the readings
    step_seconds: float | None = None
    time_is_end: bool = False
    part_of: str | None = None
    ignored: str | None = None  # why it is not read
    is_unnamed: bool = False  # the file calls it no more than "power" or "consumption"


@dataclass(frozen=True)
class Readings:
    """Some rows, in any order."""

    times: Times
    values: Mapping[Column, Values]


@dataclass
class Notes:
    """One pass over an upload: what it was told, and what it found besides readings."""

    choices: Choices
    previous: Sequence[Channel] = ()
    is_survey: bool = False
    is_sample: bool = False
    bytes_read: int = 0
    rows: dict[str, int] = field(default_factory=dict)
    skipped: dict[tuple[str, str], Skipped] = field(default_factory=dict)
    offsets: dict[int, int] = field(default_factory=dict)  # from UTC, at some times that gave one
    wall_zones: dict[str, None] = field(default_factory=dict)  # of the times that gave none
    # The readings and watt-hours of a column that its format yields as minute means.
    totals: dict[Column, tuple[int, float]] = field(default_factory=dict)
    unused: dict[str, None] = field(default_factory=dict)  # headings of columns that were not read
    assumptions: dict[str, None] = field(default_factory=dict)
    questions: dict[str, Question] = field(default_factory=dict)
    stopped: Event = field(default_factory=Event)  # the caller has failed or lost interest
    _spellings: dict[str, str] = field(default_factory=dict)
    _lock: Lock = field(default_factory=Lock)

    @property
    def local_zone(self) -> str:
        """The house's zone, where the files say nothing of it."""
        return self.choices.timezone or self.choices.own_timezone

    def assume(self, sentence: str) -> None:
        self.assumptions[sentence] = None

    def spelt(self, name: str) -> str:
        """A name as it was first met, whatever its case, spacing and full stop this time."""
        tidy = " ".join(name.replace("\0", " ").split())
        return self._spellings.setdefault(normalize("NFKC", tidy).casefold().rstrip("."), tidy)

    def ask(self, name: str, text: str, options: Mapping[Any, str]) -> Any:
        """Stop an import. A survey notes the question, and goes on with the first option."""
        question = Question(name, text, tuple(Option(*each) for each in options.items()))
        if not self.is_survey:
            raise OpenQuestion(question)
        return self.questions.setdefault(name, question).options[0].value

    def count(self, file: str, rows: int, size: int) -> None:
        with self._lock:
            self.rows[file] = self.rows.get(file, 0) + rows
            self.bytes_read += size

    def skip(self, file: str, reason: str, lines: NDArray[np.integer[Any]]) -> None:
        if len(lines):
            with self._lock:
                old = self.skipped.get((file, reason), Skipped(file, reason, 0, ()))
                shown = (*old.lines, *lines[:_LINES_SHOWN].tolist())[:_LINES_SHOWN]
                self.skipped[file, reason] = Skipped(file, reason, old.rows + len(lines), shown)

    def check(self, file: str) -> None:
        """Refuse a file of which too much had to be skipped."""
        with self._lock:
            skipped = [each for each in self.skipped.values() if each.file == file]
        bad, rows = sum(each.rows for each in skipped), self.rows.get(file, 0)
        if bad > max(limits.SKIPPED_ROWS, limits.SKIPPED_SHARE * rows) or 0 < rows <= bad:
            worst = max(skipped, key=lambda each: each.rows)
            raise InputError(
                f"{file}: {bad:,} of {rows:,} rows cannot be read. Most have {worst.reason}, "
                f"as on line {', '.join(map(str, worst.lines[:3]))}."
            )


Part = Callable[[], Iterator[Readings]]
"""Yields every reading of some columns. Parts are read side by side, and need not fit in memory."""


@dataclass(frozen=True)
class Layout:
    """What a format found: one house in any number of parts, or any number of houses in one."""

    format: str
    timezone: str | None  # whose hours are shown, unless the analyst chooses
    parts: Sequence[Part]
    files: Sequence[str]
    size: int
    house: str | None = None  # None if only the readings can tell
    merges: tuple[tuple[str, ...], ...] = ()
    time_columns: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()


def numbered(names: Sequence[str]) -> list[str]:
    """The names, with those that repeat told apart as name_1, name_2."""
    counts, result = Counter(name.casefold() for name in names), []
    for name in names:
        if counts[name.casefold()] > 1:
            free = (f"{name}_{n}" for n in range(1, 2 * len(names)))
            name = next(each for each in free if each.casefold() not in counts)
            counts[name.casefold()] = 1
        result.append(name)
    return result


def listed(names: Sequence[str], most: int = 6) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
