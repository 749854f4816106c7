"""Parses cells to numbers, allowing for decimal commas, units after values, and on and off."""

import re
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..base import unit_names
from ..base.api import Unit
from ..base.series import Values

PLAIN, GARBLED = 0, -1  # A cell's kind is one of these, or the index in UNITS of the unit it names.
UNITS: tuple[Unit | None, ...] = (None, "W", "kW", "Wh", "kWh", "state")
STATE = UNITS.index("state")
_STATES = {"on": 1, "off": 0, "true": 1, "false": 0, "yes": 1, "no": 0}
_MISSING = re.compile(
    r"|[-–—?./]+|#?n/?a|<na>|nan|null|none|nil|no (ct|data|value)|missing|unavailable|unknown|"
    r"undefined|offline|\\n"
)
_VALUE = re.compile(
    r"([+-]?(?:\d[\d.,' ’]*|[.,]\d+)(?:e[+-]?\d+)?) ?"
    rf"({unit_names.UNIT}|{unit_names.CONVERTED_UNIT})?",
    re.IGNORECASE,
)
_GROUPED = r"[1-9]\d{{0,2}}(?:[{0}' ’]\d{{3}})+"


class ParsedCells(NamedTuple):
    """The number and the kind of each cell in a column. A missing or garbled cell is NaN."""

    values: Values
    kinds: NDArray[np.int8] | None  # None if all are PLAIN

    def in_one_unit(self, unit: Unit | None, scale: float = 1) -> tuple[Values, Unit | None]:
        """Return the values converted to `unit`, or else to the cells' commonest, and that unit.

        A cell that cannot be converted, such as energy among power, becomes NaN. Cells that name
        no unit are multiplied by `scale`.
        """
        if self.kinds is None or not (self.kinds > PLAIN).any():
            return self.values if scale == 1 else self.values * scale, unit
        unit = unit or UNITS[np.bincount(self.kinds[self.kinds > PLAIN]).argmax()]
        scales = [scale, *(_scale(each or "", unit or "") for each in UNITS[1:]), np.nan]
        return self.values * np.array(scales)[self.kinds], unit


def _scale(given: str, wanted: str) -> float:
    if given.removeprefix("k") != wanted.removeprefix("k"):
        return np.nan
    return 1000.0 ** (given.startswith("k") - wanted.startswith("k"))


def parse_cell(text: str, decimal_comma: bool = False) -> tuple[float, int]:
    """Return one cell's number, or NaN, and its kind."""
    text = " ".join(normalize("NFKC", text).replace("−", "-").split()).lstrip("'")
    if _MISSING.fullmatch(lower := text.lower()):
        return np.nan, PLAIN
    if lower in _STATES:
        return _STATES[lower], STATE
    if not (match := _VALUE.fullmatch(text)):
        return np.nan, GARBLED
    digits, group = match[1].strip(), "." if decimal_comma else ","
    if grouped := re.match(rf"[+-]?{_GROUPED.format(group)}(?!\d)", digits):
        digits = re.sub(r"[^\d-]", "", grouped[0]) + digits[grouped.end() :]
    try:
        number = float(digits.replace(",", "."))
    except ValueError:
        return np.nan, GARBLED
    if not (unit := match[2]):
        return number, PLAIN
    return number * unit_names.scale_of(unit), UNITS.index(unit_names.unit_of(unit))


@lru_cache(maxsize=4096)
def is_text(cell: str) -> bool:
    """Return whether a cell is neither a number, a state nor a mark for a missing value."""
    return all(parse_cell(cell, comma)[1] == GARBLED for comma in (False, True))


def parse_cells(column: pl.Series, decimal_comma: bool) -> ParsedCells:
    """Parse a column of any type. Only cells that are not plain numbers are parsed one by one."""
    if column.dtype == pl.Boolean:
        kinds = np.full(len(column), STATE, np.int8)
        return ParsedCells(column.cast(pl.Float64).to_numpy(), kinds)
    if column.dtype.is_numeric():
        floats = column if column.dtype == pl.Float32 else column.cast(pl.Float64)
        return ParsedCells(floats.to_numpy(), None)
    text = plain = column.cast(pl.String)
    if decimal_comma:  # A point may then group thousands, so such a cell is not plain.
        plain = text.str.replace(".", "x", literal=True).str.replace(",", ".", literal=True)
    numbers = plain.cast(pl.Float64, strict=False)
    is_unparsed = numbers.is_null() & text.is_not_null()
    if not is_unparsed.any():
        return ParsedCells(numbers.to_numpy(), None)
    cells = text.filter(is_unparsed)
    distinct = cells.unique()
    parsed = np.array([parse_cell(each, decimal_comma) for each in distinct])
    which = cells.cast(pl.Enum(distinct)).to_physical().to_numpy()
    values, kinds = numbers.to_numpy(writable=True), np.zeros(len(text), np.int8)
    rows = is_unparsed.to_numpy()
    values[rows], kinds[rows] = parsed[which, 0], parsed[which, 1]
    return ParsedCells(values, kinds)


def decimal_marks(cells: pl.Series) -> tuple[str | None, str | None]:
    """Return the decimal mark that these cells prove, and an ambiguous cell such as 1,234.

    The mark is None if they prove none, and only then may there be an ambiguous cell.
    """
    digits = cells.str.extract(r"^\s*-?(\d[\d.,\s'’]*\d)\s*[A-Za-zµμ]*\s*$").drop_nulls()
    marked = digits.filter(digits.str.contains("[.,]"))
    unclear = marked.str.contains(r"^[1-9]\d{0,2}(?:(?:\.\d{3})+|(?:,\d{3})+)$")
    marks = marked.filter(~unclear).str.extract(r"([.,])\d+$")
    if len(marks):
        return "," if 2 * (marks == ",").sum() > len(marks) else ".", None
    return None, marked[0] if len(marked) else None
