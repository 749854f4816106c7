"""Turns a table whose times run across its columns into a long table."""

import csv
import io
import re
from functools import partial
from itertools import takewhile
from typing import NamedTuple

import polars as pl

from ...errors import InputError
from ...model.spelling import listed, numbered
from ..base import limits
from ..base.names import words
from ..files.lines import whole_lines
from ..files.listing import File
from .times import TIME_OF_DAY, is_date_text

_TITLE_LINES = 10  # The row of times is among the first so many.
_MIN_TIMES = 3  # Two could be the start and the end of an ordinary row.
_HOURS = 24  # A day has at least so many times.
_MAX_LABELS = 12  # columns beside the times
_BLOCK_BYTES = 16_000_000
_MAX_CELLS = limits.WORKBOOK_CELLS // 5  # Each becomes a whole row in memory.
_MIDNIGHT = re.compile(r"(0?0|24):00(:00)?|12(:00)? ?am", re.IGNORECASE)
_KEY = re.compile(
    r"id\b|\b(no|number|name|date|day|month|year)\b|meter|customer|account|house|home|mpan|nmi|"
    r"channel|circuit|device"
)

# The types of row in Home Assistant's energy.csv that add up to a house's use, and their signs.
_SUPPLY = {
    "grid_consumption": 1,
    "grid_return": -1,
    "solar_production": 1,
    "battery_out": 1,
    "battery_in": -1,
}


class TimesAcross(NamedTuple):
    """Where the row of times is."""

    line: int  # counted from 0
    separator: str
    labels: list[str]  # the headings before the first time
    times: list[str]  # dates and times, or times of day for rows that each have a date


def find_times_across(lines: list[str]) -> TimesAcross | None:
    """Return the row of times among a file's first lines, or None if they run down as usual."""
    for number, line in enumerate(lines[:_TITLE_LINES]):
        separator = max("\t;,|", key=line.count)
        cells = _cells(line, separator) if line.count(separator) >= _MIN_TIMES else []
        for is_time, fewest in ((is_date_text, _MIN_TIMES), (TIME_OF_DAY.fullmatch, _HOURS)):
            labels = list(takewhile(lambda each: not is_time(each), cells[:_MAX_LABELS]))  # noqa: B023
            run = list(takewhile(is_time, cells[len(labels) :]))
            if labels and len(set(run)) >= fewest and len(cells) - len(run) < _MAX_LABELS:
                below = [each for row in lines[number + 1 :][:1] for each in _cells(row, separator)]
                if not any(map(is_time, below[len(labels) :])):
                    return TimesAcross(number, separator, labels, run)
    return None


def as_long_table(file: File, across: TimesAcross) -> tuple[File, list[str]]:
    """Return the file as CSV with a row for each reading, and sentences on what was changed."""
    labels = numbered([" ".join(words(each)) or "name" for each in across.labels])
    labels = [f"{each} of row" if each in ("time", "value") else each for each in labels]
    rows = _read_rows(file, across, labels)
    # A day's total or a rating would pass for readings, once it stood in every row.
    figures = [each for each in labels if _is_figure(rows[each])]
    notes = [f"Columns not read: {listed(figures)}."] if figures else []
    labels = [each for each in labels if each not in figures]
    long = (
        rows.drop(figures)
        .with_row_index("#row")
        .unpivot(index=["#row", *labels], variable_name="time")
    )
    long = long.with_columns(pl.col("time").str.strip_prefix("#").cast(pl.UInt32))
    times, heading = across.times, "time"
    if TIME_OF_DAY.fullmatch(times[0]):
        long = long.sort("#row", maintain_order=True)
        if _MIDNIGHT.fullmatch(times[-1]):
            times, heading = [*times[:-1], "24:00"], "end time"
    elif labels == ["entity id", "type", "unit"]:
        long, notes = _from_energy_dashboard(long.rename({"entity id": "entity_id"}))
    long = long.drop("#row", strict=False).with_columns(time=pl.Series(times).gather(long["time"]))
    text = (
        long.rename({"time": heading}, strict=False).write_csv(separator=across.separator).encode()
    )
    return File(file.path, len(text), partial(io.BytesIO, text), can_seek=True), notes


def _is_figure(column: pl.Series) -> bool:
    """Whether a column holds numbers, and its heading is not that of an id or a date."""
    return not _KEY.search(column.name) and bool(column.str.contains(r"^-?\d*[.,]?\d+$").any())


def _cells(line: str, separator: str) -> list[str]:
    try:
        rows = csv.reader(
            [line.rstrip(f"{separator} ")], delimiter=separator, skipinitialspace=True
        )
        return [each.strip() for each in next(rows, [])]
    except csv.Error:
        return []


def _read_rows(file: File, across: TimesAcross, labels: list[str]) -> pl.DataFrame:
    """The rows below the times, as text. Each time's column is named by its index."""
    blocks, cells = [], 0
    for block in whole_lines(file, _BLOCK_BYTES):
        blocks.append(block)
        file.check_whole_size(sum(map(len, blocks)))
        if (cells := cells + block.count(b"\n") * len(across.times)) > _MAX_CELLS:
            raise InputError(
                f"{file.name} has its times across the columns, and more than {_MAX_CELLS:,} "
                "cells, the limit for that layout. Export it with a row for each time."
            )
    schema = dict.fromkeys([*labels, *(f"#{n}" for n in range(len(across.times)))], pl.String)
    below = b"".join(blocks).decode().split("\n")[across.line + 1 :]
    rows = (_cells(line, across.separator) for line in below)
    filled = [(row + [""] * len(schema))[: len(schema)] for row in rows if any(row)]
    return pl.DataFrame(filled, schema, orient="row")


def _from_energy_dashboard(rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Keeps Home Assistant's devices, and sums its sources to a total and solar generation."""
    kind = pl.col("type")
    kwh = pl.col("value").str.replace(",", ".").cast(pl.Float64, strict=False)

    def summed(name: str, signs: dict[str, int]) -> pl.DataFrame:
        own = rows.filter(kind.is_in(list(signs)) & kwh.is_not_null())
        value = (kwh * kind.replace_strict(signs, default=0)).sum().round(6).cast(pl.String)
        return own.group_by("time").agg(pl.col("unit").first(), value, entity_id=pl.lit(name))

    parts = [rows.filter(kind == "device_consumption"), summed("Solar", {"solar_production": 1})]
    is_used = kind.is_in(["device_consumption", "solar_production"])
    notes = []
    if (rows["type"] == "grid_consumption").any():
        parts.append(summed("Total use", _SUPPLY))
        is_used |= kind.is_in(list(_SUPPLY))
        notes.append(
            "Total use is what came from the grid, solar and battery, less what went back."
        )
    unused = rows.filter(~is_used & ~kind.str.starts_with("calculated_"))["entity_id"]
    if len(unused):
        notes.append(f"Left out (no use of electricity): {listed(sorted(set(unused)))}.")
    long = pl.concat(each.select("entity_id", "unit", "time", "value") for each in parts)
    return long.sort("time", maintain_order=True), notes
