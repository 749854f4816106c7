"""The common stream: what every format yields."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model.grid import Gaps
from .api import Unit

Times = NDArray[np.int64]
"""Milliseconds since 1970, in UTC unless they are called wall times."""

Values = NDArray[np.floating[Any]]
"""Numbers in the source's own unit. NaN is a reading that gave none."""

SECOND, MINUTE, HOUR, DAY = 1_000, 60_000, 3_600_000, 86_400_000
EARLIEST, LATEST = 3_652 * DAY, 43_830 * DAY  # 1980 and 2090: other dates come from a bad clock
SAMPLE_BYTES = 6_000_000  # what a survey reads, shared among the files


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
    has_blanks: bool = field(default=False, compare=False)  # in the rows of columns beside it
    part_of: str | None = None
    ignored: str | None = None  # why it is not read
    is_unnamed: bool = False  # the file calls it no more than "power" or "consumption"


@dataclass(frozen=True)
class Readings:
    """Some rows, in any order."""

    times: Times
    values: Mapping[Column, Values]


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
    fallback_names: Collection[str] = ()  # of houses that the files give no id, such as a file name

    def source_id(self, house: str) -> str | None:
        """Return the house's name if it is an id that the files give it, and otherwise None."""
        return None if house in self.fallback_names else house
