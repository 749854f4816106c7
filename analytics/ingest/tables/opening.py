"""The tables in a file, whatever kind of file its first bytes show it to be."""

import io
import re
from collections import defaultdict
from dataclasses import replace
from functools import partial

from ..files import File
from .parquet import parquet_sheet
from .sheets import NoTable, Sheet
from .text import text_sheet
from .workbooks import tabs_of

_GREEND = re.compile(rb"timestamp,[0-9A-F]{16}[,\r\n]")


def sheets_in(file: File) -> list[Sheet]:
    file.refuse_foreign()
    magic = file.head(32)
    if magic.startswith(b"PAR1"):
        return [parquet_sheet(file)]
    is_workbook = magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    if not is_workbook and not _GREEND.match(magic):
        return [text_sheet(file)]
    sheets, faults = [], [NoTable(f"{file.name} is empty.")]
    for each in tabs_of(file) if is_workbook else _sections(file):
        try:
            sheets.append(replace(text_sheet(each), is_tab=is_workbook))
        except NoTable as fault:
            faults.append(fault)
    if not sheets:
        raise faults[-1]
    return sheets


def _sections(file: File) -> list[File]:
    """GREEND writes new headings whenever a plug joins. Each set of headings is one table."""

    def tables() -> dict[bytes, bytes]:
        rows = defaultdict(list)
        for section in file.whole().split(b"timestamp,")[1:]:
            header, _, below = (b"timestamp," + section).partition(b"\n")
            rows[header].append(below)
        return {header: b"\n".join([header, *below]) for header, below in rows.items()}

    def table(header: bytes) -> io.BytesIO:  # cut out afresh, as a building has hundreds of files
        return io.BytesIO(tables()[header])

    return [File(file.path, len(text), partial(table, key)) for key, text in tables().items()]
