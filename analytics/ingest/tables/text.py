"""Reads a table of delimited text: its header, and then its rows a block at a time."""

import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...errors import InputError
from ...model.arrays import Mask
from ..files.lines import first_lines, sampled_lines, whole_lines
from ..files.listing import File
from .header import find_start
from .raw import HEAD_ROWS, NO_LINES, NoTable, RawTable, RowBlock, check_columns, reporting_damage
from .transposed import as_long_table, find_times_across
from .vendors import columns_to_keep

_HEAD_BYTES = 128_000
_MIN_HEAD_LINES = 4  # however long they are
_BLOCK_BYTES = 8_000_000


def text_table(file: File, may_be_transposed: bool = True) -> RawTable:
    """Return the table in a text file.

    Raises NoTable if it holds none, and InputError if its headings do not fit its rows.
    """
    lines = _head_lines(file)
    if not any(line.strip() for line in lines):
        raise NoTable(f"{file.name} is empty.")
    if may_be_transposed and (across := find_times_across(lines)):
        long, notes = as_long_table(file, across)
        return replace(text_table(long, may_be_transposed=False), notes=tuple(notes))
    _check_width(file, lines)

    if not (found := find_start(lines)):
        if sum(map(bool, lines)) == 1 and re.fullmatch(r"[^{\0]*", lines[0]):
            raise NoTable(f"{file.name} has a heading but no rows of readings.")
        raise NoTable(
            f"{file.name} is not a table of readings: no column holds dates and times with values "
            "beside them. Coload reads CSV, TSV, Excel and Parquet tables, Green Button XML, and "
            "the UK-DALE, REDD and ECO layouts."
        )
    separator, header, first, rows = found
    if kept := columns_to_keep(header) if separator == "," else None:
        header, rows = header[:kept], [row[:kept] for row in rows]
    widths = Counter(map(len, rows))
    # The header's width stands if over a third of the rows have it.
    width = len(header) if 3 * widths[len(header)] > widths.total() else widths.most_common(1)[0][0]
    if any(header[width:]) or (any(header) and width > len(header) + 1):
        raise InputError(
            f"{file.name} has {len(header)} headings, but {width} cells in most rows. If numbers "
            "have commas in them, put them in quotes or separate the cells with semicolons."
        )
    header = (header + [""] * width)[:width]
    head = [row for row in rows if len(row) == width]
    frame = pl.DataFrame(head, {str(col): pl.String for col in range(width)}, orient="row")
    blocks = partial(_text_blocks, file, separator, width, first, bool(kept))
    return RawTable(file, header, frame, separator, blocks)


def _head_lines(file: File) -> list[str]:
    head = first_lines(file, _HEAD_BYTES)
    if len(head) >= _HEAD_BYTES and head.count(b"\n") < _MIN_HEAD_LINES:
        head = first_lines(file, _MIN_HEAD_LINES * len(head))
    return head.decode().split("\n", HEAD_ROWS)[:-1]


def _check_width(file: File, lines: list[str]) -> None:
    """Refuses a table that is far too wide, before time is spent on its cells."""
    separator = max("\t;,|", key=lines[-1].count)
    widths = {line.count(separator) + 1 for line in lines[-2:]}
    if len(lines) > 1 and len(widths) == 1 and "{" not in lines[-1]:
        # Spreadsheets pad rows with empty cells.
        filled = (line.rstrip(separator).count(separator) + 1 for line in lines[-2:])
        check_columns(file, max(filled))


def _text_blocks(
    file: File,
    separator: str,
    width: int,
    first: int,
    has_extra_cells: bool,
    numeric: Collection[int],
    sample: int | None,
) -> Iterator[RowBlock]:
    """The rows after the `first` lines. The last two arguments are those of `RawTable.blocks`."""
    types = [pl.Float64() if col in numeric else pl.String() for col in range(width)]
    line = 1
    with reporting_damage(file, "a table"):
        for raw in sampled_lines(file, sample) if sample else whole_lines(file, _BLOCK_BYTES):
            block = raw
            if line <= first:
                titles = list(islice(io.BytesIO(block), first + 1 - line))
                block, line = block[sum(map(len, titles)) :], line + len(titles)
            if separator == " ":
                block = re.sub(rb"(?m)^ +| +(?=[ \n])", b"", block)
            if has_extra_cells:
                block = re.sub(rb"(?m)^((?:[^,\n]*,){%d}[^,\n]*),.*" % (width - 1), rb"\1", block)
            lines = np.arange(_count(block, "\n")) + line
            frame, kept, ragged = _parse_lines(block, lines, separator, types)
            if frame is None or frame.height != len(kept):
                raise InputError(f"{file.name} has unmatched quotes after line {line}.")
            line += len(lines)
            yield RowBlock(frame, kept, ragged, len(raw))


def _count(block: bytes, character: str) -> int:
    # This is several times faster than bytes.count.
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(character)))


def _parse_lines(
    block: bytes, lines: NDArray[np.int64], separator: str, types: Sequence[pl.DataType]
) -> tuple[pl.DataFrame | None, NDArray[np.int64], NDArray[np.int64]]:
    """A block's rows, their line numbers, and those of lines with the wrong number of cells."""
    if _count(block, separator) == len(lines) * (len(types) - 1):
        frame = _read_csv(block, separator, types)
        if frame is not None and frame.height == len(lines):
            return frame, lines, NO_LINES
    block, is_whole, is_blank = _whole_rows(block, separator, len(types))
    return _read_csv(block, separator, types), lines[is_whole], lines[~is_whole & ~is_blank]


def _read_csv(block: bytes, separator: str, types: Sequence[pl.DataType]) -> pl.DataFrame | None:
    """The rows with these types, or failing that as text, or failing that None."""
    for attempt in (types, [pl.String()] * len(types)):
        schema = {str(col): each for col, each in enumerate(attempt)}
        with suppress(pl.exceptions.PolarsError):
            return pl.read_csv(
                block, has_header=False, separator=separator, schema=schema, raise_if_empty=False
            )
    return None


def _whole_rows(block: bytes, separator: str, width: int) -> tuple[bytes, Mask, Mask]:
    """The lines that have the right number of cells, which lines those are, and which are blank."""
    mark = re.escape(separator).replace("\\ ", " ").replace("\\\t", "\t")
    cell = rf'(?:"(?:[^"]|"")*"|[^"{mark}]*)'
    lines = pl.Series([block.decode()]).str.split("\n").explode()[:-1]
    is_blank = lines.str.contains(rf"^[\s{mark}]*$|^#[^{mark}]*$")
    bare = lines.str.replace_all(rf'(^|{mark})"(?:[^"]|"")*"', "$1") if b'"' in block else lines
    extra = bare.str.count_matches(separator, literal=True).cast(pl.Int64) - (width - 1)
    if (extra > 0).any():  # Empty cells at the end of a row do no harm.
        cut = lines.str.extract(rf"^({cell}(?:{mark}{cell}){{{width - 1}}})[\s{mark}]*$")
        lines, extra = cut.fill_null(""), cut.is_null().cast(pl.Int64)
    is_whole = (extra == 0) & ~is_blank
    if b'"' in block:
        is_whole &= lines.str.contains(rf"^{cell}(?:{mark}{cell})*$")
    kept = lines.filter(is_whole).str.join("\n").item()
    return kept.encode(), is_whole.to_numpy(), is_blank.to_numpy()
