"""A table's headings with their first cells, by which the columns' purposes are judged."""

import re
from collections import Counter
from collections.abc import Callable

from ...errors import InputError
from ...model.spelling import listed
from .. import names
from . import cells
from .sheets import Sheet

_JUDGED = 20  # cells in a column


class Columns:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.every = range(len(sheet.header))
        self.labels = [each or f"column {at + 1}" for at, each in enumerate(sheet.header)]
        self.words = [" ".join(names.words(each)) for each in sheet.header]
        self.cells = [list(filter(None, column.to_list())) for column in sheet.head]
        self._judged = [Counter(each[:: len(each) // _JUDGED + 1]) for each in self.cells]

    def find(self, heading: str) -> int:
        for at, label in enumerate(self.labels):
            if label.casefold() == heading.strip().casefold():
                return at
        raise InputError(
            f"{self.sheet.file.name} has no column '{heading}', only {listed(self.labels, 20)}."
        )

    def headed(self, pattern: str) -> tuple[int, ...]:
        """The first column with such a heading and something below it, if there is one."""
        found = (at for at, words in enumerate(self.words) if re.fullmatch(pattern, words))
        return tuple(at for at in found if self.cells[at])[:1]

    def mostly(self, at: int, test: Callable[[str], object]) -> bool:
        some = self._judged[at]
        return 2 * sum(count for cell, count in some.items() if test(cell)) > some.total()

    def is_text(self, at: int) -> bool:
        return self.mostly(at, cells.is_text)

    def tells_apart(self, at: int, time: tuple[int, ...]) -> bool:
        """Whether each time has several rows, and this column goes through the same few values."""
        head = self.sheet.head
        times, values = head[:, list(time)].n_unique(), len(set(self.cells[at]))
        is_key = head[:, sorted({*time, at})].n_unique() == head.height
        return is_key and 1 < times < 0.7 * head.height and times * values < 2 * head.height
