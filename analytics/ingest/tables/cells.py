"""A table's cells to numbers, past decimal commas, units after values, and on and off."""

import re
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .. import names
from ..api import Unit
from ..stream import Values

PLAIN, GARBLED = 0, -1
UNITS: tuple[Unit | None, ...] = (None, "W", "kW", "Wh", "kWh", "state")
STATE = UNITS.index("state")
_STATES = {"on": 1, "off": 0, "true": 1, "false": 0, "yes": 1, "no": 0}
_MISSING = re.compile(
    r"|[-–—?./]+|#?n/?a|<na>|nan|null|none|nil|no (ct|data|value)|missing|unavailable|unknown|"
    r"undefined|offline|\\n"
)
_VALUE = re.compile(rf"([+-]?(?:\d[\d.,' ’]*|[.,]\d+)(?:e[+-]?\d+)?) ?({names.UNIT})?")
_GROUPED = r"[1-9]\d{{0,2}}(?:[{0}' ’]\d{{3}})+"


class Numbers(NamedTuple):
    values: Values
    kinds: NDArray[np.int8] | None  # each cell's place in UNITS, or GARBLED; None if all are plain

    def rows(self, rows: NDArray[np.intp]) -> "Numbers":
        return Numbers(self.values.take(rows), None if self.kinds is None else self.kinds[rows])

    def in_one_unit(self, unit: Unit | None) -> tuple[Values, Unit | None]:
        """The values in this unit, or else in the commonest one that the cells name."""
        if self.kinds is None or not (self.kinds > PLAIN).any():
            return self.values, unit
        unit = unit or UNITS[np.bincount(self.kinds[self.kinds > PLAIN]).argmax()]
        scales = [1.0, *(_scale(each or "", unit or "") for each in UNITS[1:]), np.nan]
        return self.values * np.array(scales)[self.kinds], unit


def _scale(given: str, wanted: str) -> float:
    if given.removeprefix("k") != wanted.removeprefix("k"):
        return np.nan
    return 1000.0 ** (given.startswith("k") - wanted.startswith("k"))


def read_cell(text: str, decimal_comma: bool = False) -> tuple[float, int]:
    """A cell's number and kind."""
    text = " ".join(normalize("NFKC", text).lower().replace("−", "-").split()).lstrip("'")
    if _MISSING.fullmatch(text):
        return np.nan, PLAIN
    if text in _STATES:
        return _STATES[text], STATE
    if not (match := _VALUE.fullmatch(text)):
        return np.nan, GARBLED
    digits, group = match[1].strip(), "." if decimal_comma else ","
    if grouped := re.match(rf"[+-]?{_GROUPED.format(group)}(?!\d)", digits):
        digits = re.sub(r"[^\d-]", "", grouped[0]) + digits[grouped.end() :]
    try:
        return float(digits.replace(",", ".")), UNITS.index(names.unit_of(match[2] or ""))
    except ValueError:
        return np.nan, GARBLED


@lru_cache(maxsize=4096)
def is_text(cell: str) -> bool:
    return all(read_cell(cell, comma)[1] == GARBLED for comma in (False, True))


def read_numbers(column: pl.Series, decimal_comma: bool) -> Numbers:
    if column.dtype == pl.Boolean:
        kinds = np.full(len(column), STATE, np.int8)
        return Numbers(column.cast(pl.Float64).to_numpy(), kinds)
    if column.dtype.is_numeric():
        floats = column if column.dtype == pl.Float32 else column.cast(pl.Float64)
        return Numbers(floats.to_numpy(), None)
    text = plain = column.cast(pl.String)
    if decimal_comma:  # A point may then group thousands, so such a cell is not plain.
        plain = text.str.replace(".", "x", literal=True).str.replace(",", ".", literal=True)
    numbers = plain.cast(pl.Float64, strict=False)
    odd = numbers.is_null() & text.is_not_null()
    if not odd.any():
        return Numbers(numbers.to_numpy(), None)
    cells = text.filter(odd)
    distinct = cells.unique()
    read = np.array([read_cell(each, decimal_comma) for each in distinct])
    which = cells.cast(pl.Enum(distinct)).to_physical().to_numpy()
    values, kinds = numbers.to_numpy(writable=True), np.zeros(len(text), np.int8)
    values[odd.to_numpy()], kinds[odd.to_numpy()] = read[which, 0], read[which, 1]
    return Numbers(values, kinds)


def decimal_marks(cells: pl.Series) -> tuple[str | None, str | None]:
    """The decimal mark that these cells prove, and else a cell such as 1,234 that proves none."""
    digits = cells.str.extract(r"^\s*-?(\d[\d.,\s'’]*\d)\s*[A-Za-z]*\s*$").drop_nulls()
    marked = digits.filter(digits.str.contains("[.,]"))
    unclear = marked.str.contains(r"^[1-9]\d{0,2}(?:(?:\.\d{3})+|(?:,\d{3})+)$")
    marks = marked.filter(~unclear).str.extract(r"([.,])\d+$")
    if len(marks):
        return "," if 2 * (marks == ",").sum() > len(marks) else ".", None
    return None, marked[0] if len(marked) else None
