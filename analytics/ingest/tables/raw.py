"""The form that CSV, Excel and Parquet share: a header, and blocks of rows with line numbers."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...errors import InputError
from ..base import limits
from ..files.listing import File

HEAD_ROWS = 200
NO_LINES = np.empty(0, np.int64)


class NoTable(InputError):
    """Raised for a file that holds no readings. That stops an import only if no other file does."""


class RowBlock(NamedTuple):
    """Some consecutive rows of a table. The frame's columns are named by their positions."""

    frame: pl.DataFrame
    lines: NDArray[np.int64]  # the line number of each row, counted from 1
    ragged: NDArray[np.int64]  # the lines that had too few or too many cells
    size: int  # the bytes of the file that it took


@dataclass(frozen=True)
class RawTable:
    """One table in a file, before its columns are understood: headings, first rows and a reader."""

    file: File
    header: list[str]
    head: pl.DataFrame  # the first rows, as text
    separator: str
    # Called with the columns that may be parsed as numbers, and the bytes to sample (None for all).
    blocks: Callable[[Collection[int], int | None], Iterator[RowBlock]]
    timezone: str | None = None
    is_tab: bool = False  # one of a workbook's sheets
    notes: tuple[str, ...] = ()  # for the import report, on how the file was rearranged


def with_column(raw: RawTable, col: int, cells: pl.Expr) -> RawTable:
    """Return the table with the column at `col` replaced by `cells`, in all of its rows."""
    column = cells.alias(str(col))

    def blocks(numeric: Collection[int], sample: int | None) -> Iterator[RowBlock]:
        for rows in raw.blocks(numeric, sample):
            yield rows._replace(frame=rows.frame.with_columns(column))

    return replace(raw, head=raw.head.with_columns(column), blocks=blocks)


def check_columns(file: File, count: int) -> None:
    """Raise InputError if `count` columns are too many, even if half of them are no channels."""
    if count > 2 * limits.CHANNELS:
        raise InputError(
            f"{file.name} has {count:,} columns, and the limit is {limits.CHANNELS} channels."
        )


@contextmanager
def reporting_damage(file: File, kind: str, *errors: type[Exception]) -> Iterator[None]:
    """Turn the errors of polars and the system, and `errors`, into an InputError about the file.

    `kind` is what the file should have been, such as "Parquet".
    """
    known: tuple[type[BaseException], ...]
    known = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, *errors)
    try:
        yield
    except known as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{file.name} is damaged or cut short: not {kind} ({cause}).") from None
