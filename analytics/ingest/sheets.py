"""CSV, Excel and Parquet as one thing: a header, and blocks of rows with their line numbers."""

import io
import re
import zipfile
from codecs import BOM_UTF8
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl
from charset_normalizer import from_bytes
from numpy.typing import NDArray

from analytics.errors import InputError
from analytics.ingest import limits
from analytics.ingest.files import DAMAGE, File, sampled_lines, seekable, whole_lines
from analytics.ingest.header import find_start

_HEAD_BYTES = 128_000
_HEAD_ROWS = 200
_BLOCK_BYTES = 16_000_000
_BLOCK_CELLS = 4_000_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_GREEND = re.compile(rb"timestamp,[0-9A-F]{16}[,\r\n]")
_NO_LINES = np.empty(0, np.int64)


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


def sheets_in(file: File) -> list[Sheet]:
    file.refuse_foreign()
    magic = file.head(32)
    if magic.startswith(b"PAR1"):
        return [_parquet(file)]
    is_workbook = magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    if not is_workbook and not _GREEND.match(magic):
        return [_text(file)]
    sheets, faults = [], [NoTable(f"{file.name} is empty.")]
    for each in _workbook(file) if is_workbook else _sections(file):
        try:
            sheets.append(replace(_text(each), is_tab=is_workbook))
        except NoTable as fault:
            faults.append(fault)
    if not sheets:
        raise faults[-1]
    return sheets


def _sections(file: File) -> list[File]:
    """GREEND writes new headings whenever a plug joins. Each set of headings is one table."""

    def tables() -> dict[bytes, bytes]:
        rows = defaultdict(list)
        for section in _whole(file).split(b"timestamp,")[1:]:
            header, _, below = (b"timestamp," + section).partition(b"\n")
            rows[header].append(below)
        return {header: b"\n".join([header, *below]) for header, below in rows.items()}

    def table(header: bytes) -> io.BytesIO:  # cut out afresh, as a building has hundreds of files
        return io.BytesIO(tables()[header])

    return [File(file.path, len(text), partial(table, key)) for key, text in tables().items()]


def _workbook(file: File) -> list[File]:
    """Each sheet as CSV, so that everything a typed table needs is written once."""
    import fastexcel

    content = _whole(file)
    with _readable(file, "an Excel workbook", fastexcel.FastExcelError, *DAMAGE):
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
    _check_whole(file, sum(member.file_size for member in archive.infolist()))
    for name in filter(re.compile(r".*worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
        text = archive.read(name)
        last = re.match(rb'row r="(\d{1,9})', text[text.rfind(b'row r="') :][:20])
        if (height := int(last[1]) if last else 0) * 16_384 > limits.WORKBOOK_CELLS:
            columns = set(re.findall(rb'c r="([A-Z]{2,3})\d', text))
            widest = max(columns, key=lambda letters: (len(letters), letters), default=b"Z")
            width = sum((letter - 64) * 26**at for at, letter in enumerate(widest[::-1]))
            if height * width > limits.WORKBOOK_CELLS:
                raise InputError(
                    f"{file.name} spans more than {limits.WORKBOOK_CELLS:,} cells, the limit. "
                    "Delete any stray cells, or save it as CSV."
                )


def _parquet(file: File) -> Sheet:
    def blocks(_: Collection[int], sample: int | None) -> Iterator[Rows]:
        with ExitStack() as stack, _readable(file, "Parquet"):
            table = pl.scan_parquet(seekable(file, stack)).select(header)
            size = (sample or _BLOCK_CELLS) // len(header) + 1
            ends = (table.head(size // 8 + 1), table.tail(size // 8 + 1))
            frames = pl.collect_all(ends) if sample else table.collect_batches(chunk_size=size)
            line = 1
            for frame in frames:
                share = file.size * frame.height // height
                yield Rows(frame, np.arange(frame.height) + line, _NO_LINES, share)
                line += frame.height

    with ExitStack() as stack, _readable(file, "Parquet"):
        table = pl.scan_parquet(seekable(file, stack))
        schema = table.collect_schema()
        header = [name for name, kind in schema.items() if not kind.is_nested()]
        header = [name for name in header if schema[name] not in (pl.Binary, pl.Duration)]
        height = table.select(pl.len()).collect().item()
        head = table.select(header).head(_HEAD_ROWS).collect().cast(pl.String)
    if not height or not header:
        raise NoTable(f"{file.name} has no rows.")
    if height * len(header) > limits.UNPACKED_BYTES // 8:
        raise InputError(f"Unpacked, {file.name} is over the limit on size.")
    zones = (kind.time_zone for kind in schema.values() if isinstance(kind, pl.Datetime))
    return Sheet(file, header, head, ",", blocks, next(zones, None))


def _text(file: File) -> Sheet:
    start = file.head(_HEAD_BYTES)
    start = start[: start.rfind(b"\n") // 2 * 2] or start  # so as to end on a whole character
    encoding = from_bytes(start, cp_isolation=_ENCODINGS, threshold=np.inf)[0].encoding
    file = replace(file, encoding=encoding)
    with file.open() as stream:
        text = stream.read(_HEAD_BYTES)
    lines = text.lstrip("\ufeff").split("\n")[: -1 if len(text) == _HEAD_BYTES else None]
    lines = lines[:_HEAD_ROWS]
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
    blocks = partial(_text_blocks, file, separator, width, first)
    return Sheet(file, header, frame, separator, blocks)


def _text_blocks(
    file: File,
    separator: str,
    width: int,
    first: int,
    numeric: Collection[int],
    sample: int | None,
) -> Iterator[Rows]:
    plain = {str(at): pl.String() for at in range(width)}
    typed = {str(at): pl.Float64() if at in numeric else pl.String() for at in range(width)}
    parse = partial(pl.read_csv, has_header=False, separator=separator, raise_if_empty=False)
    line = 1
    with file.open() as stream, _readable(file, "a table"):
        blocks = (
            sampled_lines(file, sample) if sample else whole_lines(stream, file.name, _BLOCK_BYTES)
        )
        for raw in blocks:
            block = raw.removeprefix(BOM_UTF8)
            if line <= first:
                cut = sum(map(len, titles := list(islice(io.BytesIO(block), first + 1 - line))))
                block, line = block[cut:], line + len(titles)
            if separator == " ":
                block = re.sub(rb"(?m)^ +| +(?=[ \r\n])", b"", block)
            text = np.frombuffer(block, np.uint8)
            count = int(np.count_nonzero(text == ord("\n")))
            lines, ragged, frame = np.arange(count) + line, _NO_LINES, None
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
    lines = pl.Series([block.decode()]).str.split("\n").explode()[:-1].str.strip_chars_end("\r")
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


def _whole(file: File) -> bytes:
    _check_whole(file, file.size)
    content = file.head(min(limits.WORKBOOK_BYTES + 1, 200 * file.size))
    _check_whole(file, len(content))
    return content


def _check_whole(file: File, size: int) -> None:
    if size > limits.WORKBOOK_BYTES:
        most = limits.WORKBOOK_BYTES / limits.GB
        raise InputError(f"{file.name} unpacks to over {most:g} GB. Save it as UTF-8 CSV instead.")


@contextmanager
def _readable(file: File, kind: str, *faults: type[Exception]) -> Iterator[None]:
    known: tuple[type[BaseException], ...]
    known = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, *faults)
    try:
        yield
    except known as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{file.name} is damaged or cut short: not {kind} ({cause}).") from None
