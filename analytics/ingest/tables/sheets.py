"""What CSV, Excel and Parquet all become: a header, and blocks of rows with line numbers."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...errors import InputError
from ..files import File

HEAD_ROWS = 200
NO_LINES = np.empty(0, np.int64)


class NoTable(InputError):
    """A file that holds no readings, which is no fault if others do."""


class Rows(NamedTuple):
    frame: pl.DataFrame
    lines: NDArray[np.int64]
    ragged: NDArray[np.int64]  # the lines that had too few or too many cells
    size: int


@dataclass(frozen=True)
class Sheet:
    file: File
    header: list[str]
    head: pl.DataFrame  # the first rows, as text
    separator: str
    # Called with the columns that may be parsed as numbers, and the bytes to sample (None for all).
    blocks: Callable[[Collection[int], int | None], Iterator[Rows]]
    timezone: str | None = None
    is_tab: bool = False  # one of a workbook's sheets


@contextmanager
def readable(file: File, kind: str, *faults: type[Exception]) -> Iterator[None]:
    known: tuple[type[BaseException], ...]
    known = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, *faults)
    try:
        yield
    except known as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{file.name} is damaged or cut short: not {kind} ({cause}).") from None
