"""Opens the tables in a file, whose kind is told by its first bytes and not by its name."""

import io
import re
from collections import defaultdict
from dataclasses import replace
from functools import partial

from ..files.listing import File
from .parquet import parquet_table
from .raw import NoTable, RawTable
from .text import text_table
from .workbooks import workbook_tabs

_GREEND = re.compile(rb"timestamp,[0-9A-F]{16}[,\r\n]")


def open_tables(file: File) -> list[RawTable]:
    """Return the tables in a text, Excel or Parquet file, or raise NoTable if there are none."""
    file.refuse_unsupported()
    magic = file.head(32)
    if magic.startswith(b"PAR1"):
        return [parquet_table(file)]
    is_workbook = magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    if not is_workbook and not _GREEND.match(magic):
        return [text_table(file)]
    tables, errors = [], [NoTable(f"{file.name} is empty.")]
    for each in workbook_tabs(file) if is_workbook else _greend_tables(file):
        try:
            tables.append(replace(text_table(each), is_tab=is_workbook))
        except NoTable as error:
            errors.append(error)
    if not tables:
        raise errors[-1]
    return tables


def _greend_tables(file: File) -> list[File]:
    """GREEND writes new headings whenever a plug joins. Each set of headings is one table."""

    def tables() -> dict[bytes, bytes]:
        rows = defaultdict(list)
        for section in file.read_whole().split(b"timestamp,")[1:]:
            header, _, below = (b"timestamp," + section).partition(b"\n")
            rows[header].append(below)
        return {header: b"\n".join([header, *below]) for header, below in rows.items()}

    def table(header: bytes) -> io.BytesIO:  # cut out afresh, as a building has hundreds of files
        return io.BytesIO(tables()[header])

    return [File(file.path, len(text), partial(table, key)) for key, text in tables().items()]
