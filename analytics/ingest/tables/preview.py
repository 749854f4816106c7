"""A table's headings and first cells, from which the purpose of each column is inferred."""

import re
from collections import Counter
from collections.abc import Callable

from ...errors import InputError
from ...model.spelling import listed
from ..base import names
from . import cells
from .raw import RawTable
from .sampling import scattered

_TESTED_CELLS = 20  # in a column: enough for a majority, and tests by pattern are slow
_MAX_DISTINCT_TIMES = 0.7  # of a long table's rows: two appliances give half, if none is missing


class TablePreview:
    """For each column by position: its label, its heading's words and its first filled cells."""

    def __init__(self, raw: RawTable) -> None:
        self.raw = raw
        self.positions = range(len(raw.header))
        self.labels = [each or f"column {col + 1}" for col, each in enumerate(raw.header)]
        self.words = [" ".join(names.words(each)) for each in raw.header]
        self.cells = [list(filter(None, column.to_list())) for column in raw.head]
        self._tested = [
            Counter(each[row] for row in scattered(len(each), _TESTED_CELLS)) for each in self.cells
        ]

    def find(self, heading: str) -> int:
        """Return the position of the column with this heading in any case, or raise InputError."""
        for col, label in enumerate(self.labels):
            if label.casefold() == heading.strip().casefold():
                return col
        raise InputError(
            f"{self.raw.file.name} has no column '{heading}', only {listed(self.labels, 20)}."
        )

    def find_matching(self, pattern: str) -> tuple[int, ...]:
        """Return the first filled column whose heading's words match, as a tuple of one or none."""
        found = (col for col, words in enumerate(self.words) if re.fullmatch(pattern, words))
        return tuple(col for col in found if self.cells[col])[:1]

    def mostly(self, col: int, test: Callable[[str], object]) -> bool:
        """Return whether over half of a column's first cells pass the test."""
        some = self._tested[col]
        return 2 * sum(count for cell, count in some.items() if test(cell)) > some.total()

    def is_text(self, col: int) -> bool:
        """Return whether a column holds mostly text, and not numbers or states."""
        return self.mostly(col, cells.is_text)

    def is_row_key(self, col: int, time: tuple[int, ...]) -> bool:
        """Return whether each time has several rows, which this column tells apart.

        `time` has the positions of the time columns.
        """
        head = self.raw.head
        times, values = head[:, list(time)].n_unique(), len(set(self.cells[col]))
        is_key = head[:, sorted({*time, col})].n_unique() == head.height
        is_dense = times * values < 2 * head.height  # Most values appear at most times.
        return is_key and 1 < times < _MAX_DISTINCT_TIMES * head.height and is_dense
