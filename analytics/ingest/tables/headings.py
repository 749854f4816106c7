"""What each of a table's columns is for: the time, the house, the appliance's name, or readings."""

import re
from dataclasses import dataclass, replace

from ...errors import InputError
from ...model.spelling import numbered
from .. import limits, names
from ..api import Choices, Unit
from . import cells
from .columns import Columns
from .sheets import Sheet
from .time_columns import TimeColumns, check_one_clock, find_time
from .vendors import Vendor, in_plain_words, vendor_of

_ID = "id|no|number|num|nr|code|#"
_HOUSE = re.compile(
    r"(data ?id|lclid|house(hold)?|hh|home|building|site|customer|dwelling|premises?|account|"
    rf"property|residence|apartment|flat|participant|user(?= ?id))( ?({_ID}|name))?"
)
_NAME = re.compile(
    r"(appliance|device|entity|statistic|channel|circuit|sensor|plug|load|meter|variable|label|"
    r"series|item|name|friendly|equipment|socket|outlet|gerät|node|feed|topic)"
    rf"( ?({_ID}|name|label|type))?"
)
_NO_NAME = re.compile(r"status|estado|quality|flag|type|notes?|comments?|source|tariff|unit.*")
_UNIT = re.compile(r"units?( of measure(ment)?)?|uom")
_MEASURE = re.compile(r"metric|field|measure(ment)?|quantity|attribute|parameter|variable|type")


@dataclass(frozen=True)
class Heading:
    """A column of readings."""

    at: int
    name: str
    unit: Unit | None
    ignored: str | None
    is_plain: bool  # only numbers so far
    is_unnamed: bool = False


@dataclass(frozen=True)
class Plan:
    sheet: Sheet
    vendor: Vendor
    time: TimeColumns
    house: int | None
    name: int | None
    unit: int | None
    values: list[Heading]
    unused: list[str]

    @property
    def format(self) -> str:
        return self.vendor.name or ("Wide table" if self.name is None else "Long table")

    @property
    def read(self) -> list[Heading]:
        return [each for each in self.values if not each.ignored]


def plan(sheet: Sheet, choices: Choices) -> Plan:
    if len(sheet.header) > 2 * limits.CHANNELS:
        raise InputError(f"{sheet.file.name} has more than {limits.CHANNELS} channels, the limit.")
    table, vendor = Columns(sheet), vendor_of(sheet.header)
    time = find_time(table, choices, vendor.zone)
    rest = [at for at in table.every if at not in time.timelike]

    unit = _unit_column(table, rest)
    house = table.find(choices.house_column) if choices.house_column else _house_column(table, rest)
    rest = [at for at in rest if at not in (unit, house)]
    said = {at: each for at, each in in_plain_words(sheet.header, vendor).items() if at in rest}
    if choices.name_column:
        name: int | None = table.find(choices.name_column)
    else:
        name = _name_column(table, rest, said, time)
    values = _values(table, {at: said[at] for at in said if at != name}, is_long=name is not None)
    if name is None:
        check_one_clock(table, time, [each.at for each in values if not each.ignored])
    used = {name, *(each.at for each in values)}
    unused = [table.labels[at] for at in rest if at not in used and table.cells[at]]
    return Plan(sheet, vendor, time, house, name, unit, values, unused)


def _unit_column(table: Columns, columns: list[int]) -> int | None:
    """The column that gives each row's unit, or else says whether it is power or voltage."""
    units = [at for at in columns if _UNIT.fullmatch(table.words[at])]
    measures = [
        at
        for at in columns
        if _MEASURE.fullmatch(table.words[at]) and not all(map(names.subject, table.cells[at]))
    ]
    others = [at for at in columns if at not in measures and table.is_text(at)]
    return next(iter(units or (measures if others else ())), None)


def _house_column(table: Columns, columns: list[int]) -> int | None:
    """A column called "house" names houses, unless it looks like the whole house's power."""
    for at in columns:
        if match := _HOUSE.fullmatch(table.words[at]):
            ids = set(table.cells[at])
            is_few = all(re.fullmatch(r"\d{1,2}", each) for each in ids) and len(ids) <= 30
            if match[3] or match[1].endswith("id") or is_few or table.is_text(at):
                return at
    return None


def _name_column(
    table: Columns, columns: list[int], said: dict[int, str], time: TimeColumns
) -> int | None:
    """The column that names each row's appliance, if the table is a long one."""
    words, cells = table.words, table.cells
    named = {at for at in columns if _NAME.fullmatch(words[at])}
    texts = {at for at in columns if table.is_text(at) and not _NO_NAME.fullmatch(words[at])}
    varied = {at for at in columns if len(set(cells[at])) > 1}
    digits = {at for at in columns if cells[at] and all(map(str.isdigit, cells[at]))}
    keys = {at for at in (texts | digits) & varied if table.tells_apart(at, time.used)}
    ids = {at for at in named if re.fullmatch("(?!entity).*id", words[at])}

    def merit(at: int) -> tuple[bool, bool, bool, bool]:
        return at in texts, at in named, at in varied, at not in ids

    for at in sorted(sorted(texts | keys | digits & named), key=merit, reverse=True):
        others = _headings(table, {each: said[each] for each in said if each != at}, is_long=True)
        is_unnamed = [each.is_unnamed for each in others if not each.ignored]
        if is_unnamed and all(is_unnamed):
            return at
        if at in named & texts and (at in varied or is_unnamed.count(False) <= 1):
            return at
        if at in keys & texts and len(is_unnamed) == 1:
            return at
    return None


def _headings(table: Columns, said: dict[int, str], is_long: bool) -> list[Heading]:
    header, found = table.sheet.header, []
    split = {at: names.split_unit(each) for at, each in said.items()}
    for at, (name, unit) in split.items():
        if said[at] == "WH" and not is_long and any(u is None for _, u in split.values()):
            name, unit = said[at], None  # a water heater
        ignored = names.why_ignored(said[at])
        is_unnamed = not names.subject(name)
        if not header[at] and any(header):
            ignored, is_unnamed = "no heading", False
        elif table.is_text(at) and not (is_long and is_unnamed):
            ignored = ignored or names.TEXT
        is_plain = not re.search(r"[^-+\d.e]", "".join(table.cells[at]))
        found.append(Heading(at, name or table.labels[at], unit, ignored, is_plain, is_unnamed))
    # The same name in two units is one appliance; in the same unit, two.
    keys = numbered([f"{each.unit} {each.name}" for each in found])
    return [replace(h, name=key.partition(" ")[2]) for h, key in zip(found, keys, strict=True)]


def _values(table: Columns, said: dict[int, str], is_long: bool) -> list[Heading]:
    found = _headings(table, said, is_long)
    read = [each for each in found if not each.ignored]
    unnamed = [each for each in read if each.is_unnamed]
    is_one_thing = len(unnamed) == len(read) and any(table.sheet.header)
    if unnamed and (is_long or is_one_thing or len(read) == 1):
        # Of one thing's power, energy and state, the first says the most.
        return [min(unnamed, key=lambda each: _rank(each, table.cells[each.at][:60]))]
    return (is_long and read) or found


def _rank(heading: Heading, first: list[str]) -> int:
    kinds = [cells.read_cell(cell)[1] for cell in first]
    if cells.STATE in kinds or (first and all(map(cells.is_text, first))):
        return 3
    if "Wh" in (heading.unit or "") or names.says_energy(heading.name):
        return 2
    return 0 if heading.unit else 1
