"""The state that the stages of one import or survey share."""

from collections import ChainMap, Counter, defaultdict
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from threading import Event, Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...model.channels import Channel
from ...model.clock import find_zone
from . import limits
from .api import Choices, OpenQuestion, Option, Question, Skipped
from .faults import Fault
from .series import DAY, Dataset, RawSeries

_LINES_SHOWN = 10
_WEEK = 7 * DAY


@dataclass
class ImportContext:
    """The analyst's choices for one import or survey, and what it finds besides readings.

    Dictionaries whose values are None are sets that keep their order.
    """

    choices: Choices
    previous: Sequence[Channel] = ()  # on an append, the channels that the house has
    # Where the houses are many, gives the channels that one has, in place of `previous`.
    previous_of: Callable[[str], Sequence[Channel]] | None = None
    is_survey: bool = False
    is_sample: bool = False  # a survey has read only parts of the files
    most_houses: int | None = None  # of a long table that a survey reads
    bytes_read: int = 0
    rows: dict[str, int] = field(default_factory=dict)  # read from each file
    skipped: dict[tuple[str, str], Skipped] = field(default_factory=dict)  # by file and reason
    # The offset from UTC at some of the times that gave one, both in milliseconds.
    offsets: dict[int, int] = field(default_factory=dict)
    wall_zones: dict[str, None] = field(default_factory=dict)  # of the times that gave none
    has_instants: bool = False  # Some of a table's times have an offset, or a zone that is named.
    has_plain_times: bool = False  # Some have neither, and so were read in `local_zone`.
    # The count of readings and the watt-hours of each series that is yielded as minute means.
    totals: dict[RawSeries, tuple[int, float]] = field(default_factory=dict)
    # The readings that were dropped before they reached the buffer.
    dropped: dict[RawSeries, Counter[Fault]] = field(default_factory=lambda: defaultdict(Counter))
    left_out: dict[str, None] = field(default_factory=dict)  # files that hold no table
    unused: dict[str, None] = field(default_factory=dict)  # headings of columns that were not read
    assumptions: MutableMapping[str, None] = field(default_factory=dict)
    questions: dict[str, Question] = field(default_factory=dict)
    stopped: Event = field(default_factory=Event)  # the caller has failed or lost interest
    _summed: dict[Dataset, tuple[int, int, tuple[Skipped, ...]]] = field(default_factory=dict)
    _lock: Lock = field(default_factory=Lock)

    def __post_init__(self) -> None:
        """Spell the chosen zones as IANA does, or raise InputError for one that it lacks."""
        choices = self.choices
        zones = choices.timezone, choices.source_timezone, choices.own_timezone
        shown, source, own = (find_zone(zone) if zone else None for zone in zones)
        self.choices = replace(choices, timezone=shown, source_timezone=source, own_timezone=own)

    def for_house(self, choices: Choices, previous: Sequence[Channel]) -> ImportContext:
        """Return the context of one house. It shares all that is found but its assumptions."""
        said = ChainMap[str, None]({}, self.assumptions)
        return replace(self, choices=choices, previous=previous, assumptions=said)

    @property
    def local_zone(self) -> str:
        """The house's zone, where the files say nothing of it."""
        return self.choices.timezone or self.choices.own_timezone or "UTC"

    @property
    def wall_zone(self) -> str | None:
        """The zone in which all of the times were read, if none of them carried its own."""
        is_alike = len(self.wall_zones) == 1 and not self.offsets
        return next(iter(self.wall_zones)) if is_alike else None

    def assume(self, sentence: str) -> None:
        """Record a guess for the import report. A sentence that is repeated is shown once."""
        self.assumptions[sentence] = None

    def note_offsets(self, offsets: Mapping[int, int]) -> None:
        """Add to `offsets`. Only each week's first and last time with each offset is kept."""
        weeks = defaultdict(list)
        for time, offset in {**self.offsets, **offsets}.items():
            weeks[time // _WEEK, offset].append(time)
        self.offsets = {
            time: offset for (_, offset), own in weeks.items() for time in (min(own), max(own))
        }

    def ask(self, name: str, text: str, options: Mapping[Any, str]) -> Any:
        """Raise OpenQuestion, or in a survey record the question and return its first option.

        `name` is the field of `Choices` that answers it, and `options` maps each answer to its
        label.
        """
        question = Question(name, text, tuple(Option(*each) for each in options.items()))
        if not self.is_survey:
            raise OpenQuestion(question)
        return self.questions.setdefault(name, question).options[0].value

    def count_rows(self, file: str, rows: int, size: int) -> None:
        """Record that `rows` more rows of a file were read, which took `size` bytes."""
        with self._lock:
            self.rows[file] = self.rows.get(file, 0) + rows
            self.bytes_read += size

    def skip(self, file: str, reason: str, lines: NDArray[np.integer[Any]]) -> None:
        """Record the numbers of a file's lines that were skipped because they have `reason`."""
        if len(lines):
            with self._lock:
                old = self.skipped.get((file, reason), Skipped(file, reason, 0, ()))
                shown = tuple(sorted([*old.lines, *lines[:_LINES_SHOWN].tolist()])[:_LINES_SHOWN])
                self.skipped[file, reason] = Skipped(file, reason, old.rows + len(lines), shown)

    def rows_of(self, dataset: Dataset) -> tuple[int, int, tuple[Skipped, ...]]:
        """Return a finished dataset's numbers of files and rows, and its skipped rows."""
        if dataset not in self._summed:  # Thousands of houses may share thousands of files.
            files = set(dataset.files)
            skipped = tuple(each for _, each in sorted(self.skipped.items()) if each.file in files)
            rows = sum(self.rows.get(file, 0) for file in files)
            self._summed[dataset] = len(files), rows, skipped
        return self._summed[dataset]

    def check_skipped(self, file: str) -> None:
        """Raise InputError if too many of a file's rows were skipped."""
        with self._lock:
            skipped = [each for each in self.skipped.values() if each.file == file]
        bad, rows = sum(each.rows for each in skipped), self.rows.get(file, 0)
        if bad > max(limits.SKIPPED_ROWS, limits.SKIPPED_SHARE * rows) or 0 < rows <= bad:
            worst = max(skipped, key=lambda each: each.rows)
            raise InputError(
                f"{file}: {bad:,} of {rows:,} rows cannot be read. Most have {worst.reason}, "
                f"as on line {', '.join(map(str, worst.lines[:3]))}."
            )
