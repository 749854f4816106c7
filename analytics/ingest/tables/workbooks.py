"""Converts each sheet of an Excel workbook to CSV, so that one reader serves both."""

import io
import re
import zipfile
from functools import partial

import polars as pl
lazy import fastexcel

from ...errors import InputError
from ..base import limits
from ..files.listing import DAMAGE, File
from .raw import reporting_damage

_EXCEL_COLUMNS = 16_384  # the most that a sheet can have


def workbook_tabs(file: File) -> list[File]:
    """Return a CSV file in memory for each sheet of a workbook that is not empty."""
    content = file.read_whole()
    with reporting_damage(file, "an Excel workbook", fastexcel.FastExcelError, *DAMAGE):
        if content.startswith(b"PK"):
            _check_workbook(file, zipfile.ZipFile(io.BytesIO(content)))
        book = fastexcel.read_excel(content)
        load = partial(book.load_sheet, header_row=None, skip_rows=0, dtypes="string")
        frames = {name: load(name).to_polars() for name in book.sheet_names}
    files = []
    for name, frame in frames.items():
        if frame.height:
            path = file.path / name.replace("/", " ") if len(frames) > 1 else file.path
            text = frame.write_csv(include_header=False)
            if '"' in text:  # A cell may hold a line break.
                frame = frame.select(pl.all().str.replace_all(r"[\r\n]+", " "))
                text = frame.write_csv(include_header=False)
            raw = text.encode()
            files.append(File(path, len(raw), partial(io.BytesIO, raw), can_seek=True))
    return files


def _check_workbook(file: File, archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as one rectangle, so a lone cell in a far corner could fill the memory."""
    file.check_whole_size(sum(member.file_size for member in archive.infolist()))
    for name in filter(re.compile(r".*worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
        text = archive.read(name)
        last = re.match(rb'row r="(\d{1,9})', text[text.rfind(b'row r="') :][:20])
        if (height := int(last[1]) if last else 0) * _EXCEL_COLUMNS > limits.WORKBOOK_CELLS:
            columns = set(re.findall(rb'c r="([A-Z]{2,3})\d', text))
            widest = max(columns, key=lambda letters: (len(letters), letters), default=b"Z")
            width = sum((letter - 64) * 26**place for place, letter in enumerate(widest[::-1]))
            if height * width > limits.WORKBOOK_CELLS:
                raise InputError(
                    f"{file.name} spans more than {limits.WORKBOOK_CELLS:,} cells, the limit. "
                    "Delete any stray cells, or save it as CSV."
                )
