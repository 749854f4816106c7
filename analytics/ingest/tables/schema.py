"""Infers what each column of a table holds: the time, house, appliance, unit or readings."""

import re
from dataclasses import dataclass, replace

from ...model.spelling import numbered
from ..base import names, unit_names
from ..base.api import Choices, Unit
from . import cells
from .homewizard import with_exports
from .preview import TablePreview
from .raw import RawTable, check_columns
from .time_columns import TimeColumns, check_not_side_by_side, find_time_columns
from .vendors import Vendor, value_headings, vendor_of

_MAX_HOUSES = 30  # More distinct small numbers under "house" are its power.
_ID_DIGITS = 5  # No house draws so many watts without a change.
_RANKED_CELLS = 60  # enough to meet an on or an off

_ID = "id|no|number|num|nr|code|#"
_HOUSE = re.compile(
    r"(data ?id|lclid|house(hold)?|hh|home|building|bldg|site|customer|dwelling|premises?|account|"
    rf"property|residence|apartment|flat|participant|user(?= ?id))( ?({_ID}|name))?"
)
_SUPPLY_POINT = re.compile(  # what utilities call the id of a house's connection
    rf"(mpan|nmi|esi ?id|icp|cups|prm|(service|usage|metering|supply) ?point)( ?({_ID}))?"
)
_NAME = re.compile(
    r"(appliance|device|entity|statistic|channel|circuit|sensor|plug|load|meter|variable|label|"
    r"series|item|name|friendly|equipment|socket|outlet|gerät|node|feed|topic)"
    rf"( ?({_ID}|name|label|type))?"
)
_NO_NAME = re.compile(
    r"status|estado|quality|flag|type|notes?|comments?|remarks?|source|tariff|unit.+"
)
_UNIT = re.compile(r"units?( of measure(ment)?)?|uom")
_MEASURE = re.compile(r"metric|field|measure(ment)?|quantity|attribute|parameter|variable|type")


@dataclass(frozen=True)
class ValueColumn:
    """A column of readings."""

    col: int  # its position
    name: str  # its heading, less any unit
    unit: Unit | None
    ignored: str | None  # why it is not read
    is_numeric: bool  # its first cells are plain numbers
    is_unnamed: bool = False  # its heading names no appliance, as with "Power"
    scale: float = 1  # from its numbers to `unit`, as for mW
    house: str | None = None  # if the column is one house's


@dataclass(frozen=True)
class TableSchema:
    """What each column of one table holds."""

    raw: RawTable
    vendor: Vendor
    time: TimeColumns
    house: int | None  # the position of the column that names each row's house,
    name: int | None  # its appliance (only a long table has one),
    unit: int | None  # and its unit
    values: list[ValueColumn]
    unused: list[str]  # the headings of the other columns that hold something
    is_named_by_file: bool = False  # its columns are all of the appliance that its path names

    @property
    def format(self) -> str:
        """The name of the format, as the analyst sees it."""
        return self.vendor.name or ("Wide table" if self.name is None else "Long table")

    @property
    def has_one_meter(self) -> bool:
        """Whether all of its columns of readings but one are temperatures."""
        return sum(each.ignored != names.TEMPERATURE for each in self.values) == 1

    @property
    def readable(self) -> list[ValueColumn]:
        """The columns of readings that are not ignored."""
        return [each for each in self.values if not each.ignored]


def infer_schema(raw: RawTable, choices: Choices) -> TableSchema:
    """Return a table's schema, from its headings, its first rows and the analyst's choices.

    Raises NoTable if it has no times, and InputError if it cannot be read as one table.
    """
    check_columns(raw.file, len(raw.header))
    table, vendor = TablePreview(raw), with_exports(vendor_of(raw.header, raw.file.path), raw)
    time = find_time_columns(table, choices, vendor.zone)
    rest = [col for col in table.positions if col not in time.all_columns]

    unit = _unit_column(table, rest)
    if choices.house_column:
        house: int | None = table.find(choices.house_column)
    else:
        house = _house_column(table, rest, time)
    rest = [col for col in rest if col not in (unit, house)]
    headings = _without(value_headings(raw.header, vendor), unit, house, *time.all_columns)
    if choices.name_column:
        name: int | None = table.find(choices.name_column)
    else:
        name = _name_column(table, rest, headings, time)
    values = _value_columns(table, _without(headings, name), is_long=name is not None)
    if name is None:
        check_not_side_by_side(table, time, [each.col for each in values if not each.ignored])
    used = {name, *(each.col for each in values)}
    unused = [table.labels[col] for col in rest if col not in used and table.cells[col]]
    return TableSchema(raw, vendor, time, house, name, unit, values, unused)


def _without(headings: dict[int, str], *positions: int | None) -> dict[int, str]:
    return {col: heading for col, heading in headings.items() if col not in positions}


def _unit_column(table: TablePreview, columns: list[int]) -> int | None:
    """The column that gives each row's unit, or else says whether it is power or voltage."""
    units = [col for col in columns if _UNIT.fullmatch(table.words[col])]
    units = [col for col in units if not _names_devices(table, col, columns)]
    named = [col for col in columns if _MEASURE.fullmatch(table.words[col])]
    measures = [col for col in named if not all(map(names.subject, table.cells[col]))]
    others = [col for col in columns if col not in measures and table.is_text(col)]
    return next(iter(units or (measures if others else ())), None)


def _names_devices(table: TablePreview, col: int, columns: list[int]) -> bool:
    """Whether a column called "unit" means a device: it has no units, and no other has names."""
    if not table.cells[col] or any(map(unit_names.is_any_unit, set(table.cells[col]))):
        return False
    return not any(_NAME.fullmatch(table.words[each]) for each in columns if each != col)


def _house_column(table: TablePreview, columns: list[int], time: TimeColumns) -> int | None:
    """A column called "house" names houses, unless it looks like the whole house's power."""
    for col in columns:
        if _SUPPLY_POINT.fullmatch(table.words[col]) and table.cells[col]:
            return col
        if match := _HOUSE.fullmatch(table.words[col]):
            ids = set(table.cells[col])
            is_few = len(ids) <= _MAX_HOUSES and all(re.fullmatch(r"\d\d?", each) for each in ids)
            is_named_id = match[3] or match[1].endswith("id")
            if is_named_id or is_few or table.is_text(col) or _are_ids(table, col, time):
                return col
    return None


def _are_ids(table: TablePreview, col: int, time: TimeColumns) -> bool:
    """Whether it has whole numbers that cannot be power: several at a time, or one for long."""
    head, ids = table.raw.head, {each.removesuffix(".0") for each in table.cells[col]}
    if not ids or not all(map(str.isdigit, ids)):
        return False
    times = head[:, list(time.used)].n_unique()
    if len(ids) == 1:
        return 2 * times <= head.height or len(min(ids)) >= _ID_DIGITS
    return head[:, [*time.used, col]].n_unique() >= 2 * times


def _name_column(
    table: TablePreview, columns: list[int], headings: dict[int, str], time: TimeColumns
) -> int | None:
    """The column that names each row's appliance, if the table is a long one."""
    words, cells = table.words, table.cells
    named = {col for col in columns if _NAME.fullmatch(words[col]) or words[col] == "unit"}
    texts = {col for col in columns if table.is_text(col) and not _NO_NAME.fullmatch(words[col])}
    varied = {col for col in columns if len(set(cells[col])) > 1}
    digits = {col for col in columns if cells[col] and all(map(str.isdigit, cells[col]))}
    keys = {col for col in (texts | digits) & varied if table.is_row_key(col, time.used)}
    ids = {col for col in named if re.fullmatch("(?!entity).*id", words[col])}

    def score(col: int) -> tuple[bool, bool, bool, bool]:
        return col in texts, col in named, col in varied, col not in ids

    # Each candidate is tried, best first, by what the other columns would then be.
    for col in sorted(sorted(texts | keys | digits & named), key=score, reverse=True):
        others = _as_values(table, _without(headings, col), is_long=True)
        is_unnamed = [each.is_unnamed for each in others if not each.ignored and cells[each.col]]
        is_unnamed = is_unnamed or [each.is_unnamed for each in others if not each.ignored]
        if is_unnamed and all(is_unnamed):  # No heading names an appliance, so this column must.
            return col
        if col in named & texts and (col in varied or is_unnamed.count(False) <= 1):
            return col
        if col in keys & texts and len(is_unnamed) == 1:
            return col
    return None


def _as_values(table: TablePreview, headings: dict[int, str], is_long: bool) -> list[ValueColumn]:
    """A ValueColumn for each of these headings, which are keyed by position."""
    header, found = table.raw.header, []
    split = {col: unit_names.split_unit(each) for col, each in headings.items()}
    for col, (name, unit) in split.items():
        if headings[col] == "WH" and not is_long and any(u is None for _, u in split.values()):
            name, unit = headings[col], None  # a water heater
        ignored = names.why_ignored(headings[col])
        is_unnamed = not names.subject(name)
        if not header[col] and any(header):
            ignored, is_unnamed = "no heading", False
        elif table.is_text(col) and not (is_long and is_unnamed):
            ignored = ignored or names.TEXT
        is_numeric = not re.search(r"[^-+\d.e]", "".join(table.cells[col]))
        name = name or table.labels[col]
        scale = unit_names.scale_of(unit_names.split_spelled_unit(headings[col])[1])
        found.append(ValueColumn(col, name, unit, ignored, is_numeric, is_unnamed, scale))
    # The same name in two units is one appliance; in the same unit, two.
    keys = numbered([f"{each.unit} {each.name}" for each in found])
    return [replace(h, name=key.partition(" ")[2]) for h, key in zip(found, keys, strict=True)]


def _value_columns(
    table: TablePreview, headings: dict[int, str], is_long: bool
) -> list[ValueColumn]:
    """The columns of readings. A wide table's include the ignored ones, to be reported."""
    found = _as_values(table, headings, is_long)
    wanted = [each for each in found if not each.ignored]
    unnamed = [each for each in wanted if each.is_unnamed]
    is_one_thing = len(unnamed) == len(wanted) and any(table.raw.header)
    if unnamed and (is_long or is_one_thing or len(wanted) == 1):
        # These are one appliance's power, energy and state, of which one is enough.
        best = min(unnamed, key=lambda each: _preference(each, table))
        # Beside a plug's power, a temperature is the plug's own unless it says otherwise.
        weather = [each for each in found if each.ignored == names.TEMPERATURE and not is_long]
        is_meter = "Wh" in (best.unit or "")
        return [best, *(each for each in weather if is_meter or names.is_outdoors(each.name))]
    return (is_long and wanted) or found


def _preference(column: ValueColumn, table: TablePreview) -> int:
    """Lower is better: power with a unit, then power without, then energy, then states."""
    first = table.cells[column.col][:_RANKED_CELLS]
    kinds = [cells.parse_cell(cell)[1] for cell in first]
    if cells.STATE in kinds or (first and all(map(cells.is_text, first))):
        return 3
    if "Wh" in (column.unit or "") or names.suggests_energy(column.name):
        return 2
    return 0 if column.unit else 1
