"""A table of text with separators: its header, and its rows parsed a block at a time."""

import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...errors import InputError
from ..files import File
from ..lines import first_lines, sampled_lines, whole_lines
from .header import find_start
from .sheets import HEAD_ROWS, NO_LINES, NoTable, Rows, Sheet, readable
from .vendors import own_width

_HEAD_BYTES = 128_000
_BLOCK_BYTES = 16_000_000


def text_sheet(file: File) -> Sheet:
    lines = first_lines(file, _HEAD_BYTES).decode().split("\n", HEAD_ROWS)[:-1]
    if not any(line.strip() for line in lines):
        raise NoTable(f"{file.name} is empty.")

    if not (found := find_start(lines)):
        if sum(map(bool, lines)) == 1 and re.fullmatch(r"[^{\0]*", lines[0]):
            raise NoTable(f"{file.name} has a heading but no rows of readings.")
        raise NoTable(
            f"{file.name} is not a table of readings: no column holds dates and times with values "
            "beside them. Coload reads CSV, TSV, Excel and Parquet tables, and the UK-DALE, REDD "
            "and ECO layouts."
        )
    separator, header, first, rows = found
    if kept := own_width(header) if separator == "," else None:
        header, rows = header[:kept], [row[:kept] for row in rows]
    widths = Counter(map(len, rows))
    width = len(header) if 3 * widths[len(header)] > widths.total() else widths.most_common(1)[0][0]
    if any(header[width:]) or (any(header) and width > len(header) + 1):
        raise InputError(
            f"{file.name} has {len(header)} headings, but {width} cells in most rows. If numbers "
            "have commas in them, put them in quotes or separate the cells with semicolons."
        )
    header = (header + [""] * width)[:width]
    head = [row for row in rows if len(row) == width]
    frame = pl.DataFrame(head, {str(at): pl.String for at in range(width)}, orient="row")
    blocks = partial(_text_blocks, file, separator, width, first, bool(kept))
    return Sheet(file, header, frame, separator, blocks)


def _text_blocks(
    file: File,
    separator: str,
    width: int,
    first: int,
    has_more: bool,
    numeric: Collection[int],
    sample: int | None,
) -> Iterator[Rows]:
    plain = {str(at): pl.String() for at in range(width)}
    typed = {str(at): pl.Float64() if at in numeric else pl.String() for at in range(width)}
    parse = partial(pl.read_csv, has_header=False, separator=separator, raise_if_empty=False)
    line = 1
    with readable(file, "a table"):
        blocks = sampled_lines(file, sample) if sample else whole_lines(file, _BLOCK_BYTES)
        for raw in blocks:
            block = raw
            if line <= first:
                cut = sum(map(len, titles := list(islice(io.BytesIO(block), first + 1 - line))))
                block, line = block[cut:], line + len(titles)
            if separator == " ":
                block = re.sub(rb"(?m)^ +| +(?=[ \n])", b"", block)
            if has_more:
                block = re.sub(rb"(?m)^((?:[^,\n]*,){%d}[^,\n]*),.*" % (width - 1), rb"\1", block)
            text = np.frombuffer(block, np.uint8)
            count = int(np.count_nonzero(text == ord("\n")))
            lines, ragged, frame = np.arange(count) + line, NO_LINES, None
            line += count
            if np.count_nonzero(text == ord(separator)) == count * (width - 1):
                frame = _parsed(partial(parse, block), typed, plain)
            if frame is None or frame.height != count:
                block, is_whole, is_blank = _whole_rows(block, separator, width)
                lines, ragged = lines[is_whole], lines[~is_whole & ~is_blank]
                frame = _parsed(partial(parse, block), typed, plain)
            if frame is None or frame.height != len(lines):
                raise InputError(f"{file.name} has unmatched quotes after line {line - count}.")
            yield Rows(frame, lines, ragged, len(raw))


def _parsed(parse: Callable[..., pl.DataFrame], *schemas: object) -> pl.DataFrame | None:
    for schema in schemas:
        try:
            return parse(schema=schema)
        except pl.exceptions.PolarsError:
            continue
    return None


def _whole_rows(
    block: bytes, separator: str, width: int
) -> tuple[bytes, NDArray[np.bool_], NDArray[np.bool_]]:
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
