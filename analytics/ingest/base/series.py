"""What every format reads its files into: series, and batches of their readings."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.arrays import ratio
from ...model.channels import Gaps
from ...model.records import changed
from .api import Unit

Times = NDArray[np.int64]
"""Milliseconds since 1970, in UTC unless they are called wall times."""

Values = NDArray[np.floating[Any]]
"""Numbers in the source's own unit. NaN is a reading that gave none."""

SECOND, MINUTE, HOUR, DAY = 1_000, 60_000, 3_600_000, 86_400_000
EARLIEST, LATEST = 3_652 * DAY, 43_830 * DAY  # 1980 and 2090: other dates come from a bad clock
SAMPLE_BYTES = 6_000_000  # what a survey reads, shared among the files


@dataclass(frozen=True)
class RawSeries:
    """What a file states about one series of readings, before anything is inferred.

    It is the key of those readings: equal ones, from any files, are one series.
    """

    house: str
    source: str  # its name in the file, less any unit
    variant: str = ""  # tells apart one channel's series that differ in unit or step
    unit: Unit | None = field(default=None, compare=False)
    is_mains: bool = False  # by its name, or its place in the file
    gaps: Gaps = Gaps.SAMPLED
    change_only: bool | None = None  # None if it must be inferred
    step_seconds: float | None = None
    time_is_end: bool = False
    has_statistics: bool = False  # as a counter, its hourly rows hold the total of an hour later
    has_blanks: bool = field(default=False, compare=False)  # in rows written for other series
    part_of: str | None = None  # the series whose readings include this one's
    ignored: str | None = None  # why it is not read
    is_unnamed: bool = False  # the file calls it no more than "power" or "consumption"
    meter_name: str = field(default="", compare=False)  # if its meter may be on one load instead

    def __hash__(self) -> int:
        """Hash the few fields that tell most series apart, as each is looked up many times."""
        return hash((self.house, self.source, self.variant))

    def in_house(self, house: str) -> RawSeries:
        """Return the same series in another house."""
        return changed(self, house=house)


@dataclass(frozen=True)
class Readings:
    """A batch of rows in any order: their times, and for each series a value for each time."""

    times: Times
    values: Mapping[RawSeries, Values]


Reader = Callable[[], Iterator[Readings]]
"""Yields every reading of some series. Several run at once, and need not fit in memory."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """The files that one format recognised, and the readers of their series.

    It is either one named house with any number of readers, or one reader of any number of houses.
    """

    format: str
    timezone: str | None  # whose hours are shown, unless the analyst chooses
    readers: Sequence[Reader]
    files: Sequence[str]
    size: int  # in bytes
    house: str | None = None  # None if only the readings can tell
    merges: tuple[tuple[str, ...], ...] = ()  # This and the next two are passed on to the Survey.
    time_columns: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    fallback_names: Collection[str] = ()  # of houses that the files give no id, such as a file name

    def source_id(self, house: str) -> str | None:
        """Return the house's name if it is an id that the files give it, and otherwise None."""
        return None if house in self.fallback_names else house


def median_gap(gaps: Times) -> int:
    """Return the lower median of some milliseconds between rows, or 0 if there are none."""
    return int(np.sort(gaps)[(len(gaps) - 1) // 2]) if len(gaps) else 0


def regularity(gaps: Times, tolerance: float = 0.1) -> float:
    """Return the share of the gaps that are within `tolerance`, a fraction, of the median gap."""
    median = median_gap(gaps)
    return ratio(
        int(np.count_nonzero(np.abs(gaps - median) <= int(median * tolerance))), len(gaps), 0
    )
