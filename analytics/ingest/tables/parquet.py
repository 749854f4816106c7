"""Reads a Parquet file as a table, a batch of rows at a time."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import numpy as np
import polars as pl

from ...errors import InputError
from ..base import limits
from ..files.listing import File, seekable
from .raw import HEAD_ROWS, NO_LINES, NoTable, RawTable, RowBlock, reporting_damage

_BLOCK_CELLS = 4_000_000
_OFFSET = re.compile(r"[+-]\d\d:\d\d")

# pandas writes zones such as +05:30, at which polars would panic.
os.environ["POLARS_IGNORE_TIMEZONE_PARSE_ERROR"] = "1"


def parquet_table(file: File) -> RawTable:
    """Return the table in a Parquet file, without its nested columns, or raise NoTable if empty."""
    with _scanned(file) as (header, table):
        height = table.select(pl.len()).collect().item()
        head = table.head(HEAD_ROWS).collect()
        texts = head.cast(pl.String)
    if not height or not header:
        raise NoTable(f"{file.name} has no rows.")
    if height * len(header) > limits.UNPACKED_BYTES // 8:
        raise InputError(f"Unpacked, {file.name} is over the limit on size.")
    zones = (kind.time_zone for kind in head.dtypes if isinstance(kind, pl.Datetime))
    return RawTable(file, header, texts, ",", partial(_blocks, file, height), next(zones, None))


def _blocks(file: File, height: int, _: Collection[int], sample: int | None) -> Iterator[RowBlock]:
    with _scanned(file) as (header, table):
        size = (sample or _BLOCK_CELLS) // len(header) + 1
        ends = (table.head(size // 8 + 1), table.tail(size // 8 + 1))
        line = 1
        for frame in pl.collect_all(ends) if sample else table.collect_batches(chunk_size=size):
            share = file.size * frame.height // height
            yield RowBlock(frame, np.arange(frame.height) + line, NO_LINES, share)
            line += frame.height


@contextmanager
def _scanned(file: File) -> Iterator[tuple[list[str], pl.LazyFrame]]:
    """The headings and a scan of the flat columns, by position as polars reads ^a$ as a pattern."""
    with ExitStack() as stack, reporting_damage(file, "Parquet"):
        table = pl.scan_parquet(seekable(file, stack))
        columns = {
            name: _castable_to_text(pl.nth(col), kind).alias(str(col))
            for col, (name, kind) in enumerate(table.collect_schema().items())
            if not kind.is_nested() and not isinstance(kind, pl.BaseExtension)
        }
        yield list(columns), table.select(columns.values())


def _castable_to_text(column: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if kind == pl.Duration:  # pandas has no other type for a time of day
        return column.dt.total_nanoseconds().cast(pl.Time, strict=False)
    if isinstance(kind, pl.Datetime) and _OFFSET.fullmatch(zone := kind.time_zone or ""):
        utc = column.cast(pl.Int64).cast(pl.Datetime(kind.time_unit))
        return utc.dt.offset_by(f"{zone[:3]}h{zone[4:]}m".lstrip("+")).dt.to_string() + zone
    return column.cast(pl.String, strict=False) if kind == pl.Binary else column
