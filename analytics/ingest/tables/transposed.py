"""Turns a table whose times run across its columns into a long table."""

import csv
import io
from functools import partial
from typing import NamedTuple

import polars as pl

from ...errors import InputError
from ...model.spelling import listed, numbered
from ..base import limits
from ..files.lines import whole_lines
from ..files.listing import File
from .raw import reporting_damage
from .times import is_date_text

_TITLE_LINES = 10  # The row of times is among the first so many.
_MIN_TIMES = 3  # Two could be the start and the end of an ordinary row.
_MAX_LABELS = 12  # columns before the first time
_BLOCK_BYTES = 16_000_000
_MAX_CELLS = limits.WORKBOOK_CELLS // 5  # Each becomes a whole row in memory.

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
    times: list[str]


def find_times_across(lines: list[str]) -> TimesAcross | None:
    """Return the row of times among a file's first lines, or None if they run down as usual."""
    for number, line in enumerate(lines[:_TITLE_LINES]):
        separator = max("\t;,|", key=line.count)
        tail = line.rstrip(f"{separator} ").rsplit(separator, _MIN_TIMES)[1:]
        if len(set(tail)) < _MIN_TIMES or not all(is_date_text(each.strip(' "')) for each in tail):
            continue
        cells = _cells(line, separator)
        first = next((n for n, each in enumerate(cells[:_MAX_LABELS]) if is_date_text(each)), 0)
        below = (_cells(each, separator) for each in lines[number + 1 : number + 2])
        if not first or any(row and is_date_text(row[-1]) for row in below):
            return None
        return TimesAcross(number, separator, cells[:first], cells[first:])
    return None


def as_long_table(file: File, across: TimesAcross) -> tuple[File, tuple[str, ...]]:
    """Return the file as CSV with a row for each reading, and sentences on what was changed."""
    labels = numbered([each.lower() or "name" for each in across.labels])
    keys = [f"label {each}" for each in labels]
    rows = _read_rows(file, across, keys)
    long = rows.unpivot(index=keys, variable_name="time").with_columns(
        pl.col("time").cast(pl.UInt32), pl.col("value").str.strip_chars()
    )
    notes: tuple[str, ...] = ()
    if labels == ["entity_id", "type", "unit"]:
        long, notes = _from_energy_dashboard(long.rename(dict(zip(keys, labels, strict=True))))
        labels = ["entity_id", "unit"]
    long = long.with_columns(time=pl.Series(across.times).gather(long["time"]))
    header = across.separator.join([*(f'"{each}"' for each in labels), "time", "value\n"])
    text = (header + long.write_csv(include_header=False, separator=across.separator)).encode()
    return File(file.path, len(text), partial(io.BytesIO, text), can_seek=True), notes


def _cells(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line.rstrip(f"{separator} ")], delimiter=separator), [])
    except csv.Error:
        return []
    return [each.strip() for each in cells]


def _read_rows(file: File, across: TimesAcross, keys: list[str]) -> pl.DataFrame:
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
    schema = dict.fromkeys([*keys, *map(str, range(len(across.times)))], pl.String)
    below = b"".join(blocks).split(b"\n", across.line + 1)[-1]
    with reporting_damage(file, "a table", csv.Error):
        rows = csv.reader(io.StringIO(below.decode()), delimiter=across.separator)
        filled = [(row + [""] * len(schema))[: len(schema)] for row in rows if any(row)]
    return pl.DataFrame(filled, schema, orient="row")


def _from_energy_dashboard(rows: pl.DataFrame) -> tuple[pl.DataFrame, tuple[str, ...]]:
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
    return long.sort("time", maintain_order=True), tuple(notes)
