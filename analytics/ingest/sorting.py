"""Tells an upload's weather files from its meter files, by their headings and first rows."""

import re
from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np

from ..errors import InputError
from ..model.end_uses import end_use_of
from .base import names
from .base.api import Choices, Source
from .files.listing import list_files
from .tables import cells
from .tables.opening import open_tables
from .tables.paths import HOUSE_IN_PATH
from .tables.schema import TableSchema, ValueColumn, infer_schema

_WEATHER = re.compile(r"(?i)weather|wetter|m[eé]t[eé]o|climate|outdoor|outside")
_ROOM_RANGE = 3  # degrees, within which the first rows of an indoor thermometer stay
_ROOMS = ((16, 27), (61, 81))  # in °C and in °F


def split_weather(sources: Sequence[Source]) -> tuple[list[Source], list[Source]]:
    """Return the sources of meter readings, and those that hold only weather.

    Where several houses each come with their own weather, it stays among their readings.
    """
    weather = [each for each in sources if _is_weather(each)]
    if len({tuple(HOUSE_IN_PATH.findall(each.name)) for each in weather}) > 1:
        weather = []
    return [each for each in sources if each not in weather], weather


def _is_weather(source: Source) -> bool:
    with ExitStack() as stack:
        try:
            files = list_files([source], stack)
            return all(
                any(_is_table_of_weather(infer_schema(raw, Choices())) for raw in open_tables(file))
                for file in files
            )
        except InputError:  # The readers of meter files will say what is wrong.
            return False


def _is_table_of_weather(table: TableSchema) -> bool:
    """Whether it has the outdoor temperature and no load. Its name may vouch for odd columns."""
    is_named = bool(_WEATHER.search(table.raw.file.path.name))
    others = table.readable
    if others and (not is_named or any(each.unit or end_use_of(each.name) for each in others)):
        return False
    if is_named and len(table.values) == 1 and "weather" in names.words(table.raw.file.path.name):
        return table.name is None  # One column of any heading, such as T2M
    temperatures = [each for each in table.values if each.ignored == names.TEMPERATURE]
    return any(is_named or _is_outdoors(each, table) for each in temperatures)


def _is_outdoors(column: ValueColumn, table: TableSchema) -> bool:
    if names.is_outdoors(column.name) or names.names_a_place(column.name):
        return names.is_outdoors(column.name)
    values = cells.parse_cells(table.raw.head[:, column.col], False).in_one_unit(None, 1)[0]
    values = values[np.isfinite(values)]
    is_mild = any(((low <= values) & (values <= high)).all() for low, high in _ROOMS)
    return bool(len(values)) and not (is_mild and np.ptp(values) < _ROOM_RANGE)
