"""What each of a table's columns is for: the time, the house, the appliance's name, or readings."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import takewhile

from analytics import clock
from analytics.errors import InputError
from analytics.ingest import cells, limits, names, times
from analytics.ingest.api import Choices, Unit
from analytics.ingest.sheets import NoTable, Sheet
from analytics.ingest.stream import HOUR, listed, numbered

_TIME = re.compile(
    r"time|date|epoch|unix|stamp|^ts$|^t$|^dt$|utc|zeit|datum|start|local|changed|^$"
)
_END = re.compile(r"\b(end|ending|until|to|stop|bis)\b")
_HOUSE = re.compile(
    r"(data ?id|house(hold)?|home|building|site|customer|dwelling|premises?|account|property)"
    r"( ?(id|name|no|number|nr))?"
)
_NAME = re.compile(
    r"(appliance|device|entity|statistic|channel|circuit|sensor|plug|load|meter|variable|label|"
    r"series|item|name|friendly|equipment|socket|outlet|gerät)( ?(id|name|label|type))?"
)
_NO_NAME = re.compile(r"status|estado|quality|flag|type|notes?|comments?|source|tariff|unit.*")
_UNIT = re.compile(r"units?( of measure(ment)?)?|uom")
_MEASURE = re.compile(r"metric|field|measure(ment)?|quantity|attribute|parameter|variable|type")
_PARTS = ("year|yr|yyyy", "month|mo", "day( of month)?|dy", "hour( ending| of day)?|hr")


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
    format: str
    time: tuple[int, ...]  # one column, or the date's and the time of day's
    time_columns: tuple[str, ...]
    zone: str | None  # of times that carry none, where the file says
    time_is_end: bool
    house: int | None
    name: int | None
    unit: int | None
    values: list[Heading]
    unused: list[str]


def plan(sheet: Sheet, choices: Choices) -> Plan:
    if len(sheet.header) > 2 * limits.CHANNELS:
        raise InputError(f"{sheet.file.name} has more than {limits.CHANNELS} channels, the limit.")
    table = _Table(sheet)
    if sum(bool(times.TIME_OF_DAY.fullmatch(each)) for each in sheet.header) >= 24:
        raise InputError(
            f"{sheet.file.name} has a row for each day and a column for each time of day. "
            "Export it with a row for each time instead."
        )
    kind = _format(table.words)
    candidates = table.time_columns(prefer_exact=bool(choices.timezone) and kind != "REFIT")
    labels = {" + ".join(table.labels[at] for at in each): each for each in candidates}
    if choices.time_column:
        time = labels.get(choices.time_column) or (table.find(choices.time_column),)
    elif candidates:
        time = candidates[0]
    else:
        raise NoTable(
            f"{sheet.file.name} has no column of dates and times: {listed(table.labels)}."
        )
    rest = [at for at in range(len(table.labels)) if at not in {*time, *table.timelike}]

    unit = table.unit(rest)
    house = table.find(choices.house_column) if choices.house_column else table.house(rest)
    rest = [at for at in rest if at not in (unit, house)]
    name = table.find(choices.name_column) if choices.name_column else table.name(rest)
    rest = [at for at in rest if at != name]
    values = table.values(rest, is_long=name is not None)
    used = {each.at for each in values}
    heading = " ".join(sheet.header[at] for at in time)
    return Plan(
        sheet,
        kind or ("Wide table" if name is None else "Long table"),
        time,
        tuple(sorted(labels, key=lambda label: labels[label] != time)),
        "Europe/London" if kind == "REFIT" else _zone_in(heading) or table.zone(time[-1]),
        bool(_END.search(" ".join(names.words(heading)))) or table.reaches_24(time),
        house,
        name,
        unit,
        values,
        [table.labels[at] for at in rest if at not in used and table.cells[at]],
    )


def _format(words: list[str]) -> str | None:
    if {"time", "unix", "aggregate"} <= set(words):
        return "REFIT"
    if "entity id" in words and {"last changed", "last updated"} & set(words):
        return "Home Assistant"
    if "dataid" in words:
        return "Pecan Street"
    if {"device id", "avg wattage"} <= set(words):
        return "Sense"
    if words[0].startswith("time bucket"):
        return "Emporia"
    return (
        "eGauge"
        if words[0] == "date time" and {"use kw", "gen kw", "use kwh"} & set(words)
        else None
    )


def _zone_in(heading: str) -> str | None:
    for word in re.findall(r"[A-Za-z]+/[\w/+-]+", heading):
        if zone := clock.zone_names().get(word.lower()):
            return zone
    if match := re.search(r"(?<![a-z])(?:utc|gmt)([+-][\d:]+)?(?![a-z])", heading.lower()):
        hours, rest = divmod(times.offset_in(match[1] or "z") or 0, HOUR)
        return clock.zone_names().get(f"etc/gmt{-hours:+}") if hours or rest else "UTC"
    return None


class _Table:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.labels = [each or f"column {at + 1}" for at, each in enumerate(sheet.header)]
        self.words = [" ".join(names.words(each)) for each in sheet.header]
        self.cells = [list(filter(None, column.to_list())) for column in sheet.head]
        self.said = names.in_plain_words(sheet.header)
        self.timelike: set[int] = set()

    def find(self, heading: str) -> int:
        for at, label in enumerate(self.labels):
            if label.casefold() == heading.strip().casefold():
                return at
        raise InputError(
            f"{self.sheet.file.name} has no column '{heading}', only {listed(self.labels, 20)}."
        )

    def mostly(self, at: int, test: Callable[[str], object]) -> bool:
        some = Counter(self.cells[at][:20])
        return 2 * sum(count for cell, count in some.items() if test(cell)) > some.total()

    def is_text(self, at: int) -> bool:
        return self.mostly(at, cells.is_text)

    def time_columns(self, prefer_exact: bool) -> list[tuple[int, ...]]:
        every = range(len(self.labels))
        named = [at for at in every if _TIME.search(self.words[at]) and (at == 0 or self.words[at])]
        clocks = [at for at in every if self.mostly(at, times.TIME_OF_DAY.fullmatch)]
        stamps = [at for at in every if at not in clocks and self.mostly(at, times.is_stamp)]
        epochs = [
            at for at in (named if stamps else named or [0]) if self.mostly(at, times.is_epoch)
        ]
        serials = [at for at in named if self.words[at] and self.mostly(at, times.is_serial)]
        self.timelike = {*clocks, *stamps, *epochs, *serials}

        def is_date(at: int) -> bool:
            return not any(
                re.search(r"[ T_]\d\d?[:.]\d", re.sub(" 00:00:00$", "", c)) for c in self.cells[at]
            )

        def rank(columns: tuple[int, ...]) -> tuple[bool, ...]:
            at, first = columns[-1], self.cells[columns[-1]][0]
            is_fixed = len(columns) == 1 and len(set(self.cells[at])) == 1
            is_exact = at in epochs or bool(re.search(r":\d\d(\.\d+)? ?(Z|[+-][\d:]+)$", first))
            is_vague = len(columns) == 1 and at in stamps and is_date(at)
            is_end = bool(_END.search(self.words[at]))
            return is_vague, is_fixed, prefer_exact and not is_exact, is_end

        *date, hour = map(self.headed, _PARTS)
        dates = [sum(date, ())] if all(date) else []
        dates[:0] = [(day,) for day in stamps + serials if is_date(day)]
        minute = "minute" if "max" in self.words else "minute|min"
        finer = sum(takewhile(bool, map(self.headed, (minute, "second|sec"))), ())
        pairs = [(*day, at) for day in dates for at in clocks]
        parts = [day + hour + finer for day in dates if hour and not clocks]
        self.timelike |= {at for each in pairs + parts for at in each}
        singles = [(at,) for at in stamps + epochs + serials]
        return sorted([*pairs, *singles, *parts], key=rank)

    def headed(self, pattern: str) -> tuple[int, ...]:
        """The first column with such a heading and something below it, if there is one."""
        found = (at for at, words in enumerate(self.words) if re.fullmatch(pattern, words))
        return tuple(at for at in found if self.cells[at])[:1]

    def reaches_24(self, time: tuple[int, ...]) -> bool:
        hour = [at for at in self.headed(_PARTS[-1]) if at in time] or time[-1:]
        return any(re.search(r"(^|[ T])24:00|^24$", cell) for cell in self.cells[hour[0]])

    def zone(self, time: int) -> str | None:
        """The zone that a column of its own names, or that follows each time."""
        zones = {cell for at in self.headed("time ?zone|tz") for cell in self.cells[at]}
        suffixes = (re.search(times.ZONE_SUFFIX, cell) for cell in self.cells[time])
        zones |= {each[0].strip(" []") for each in suffixes if each}
        return clock.zone_names().get(zones.pop().lower()) if len(zones) == 1 else None

    def unit(self, columns: list[int]) -> int | None:
        """The column that gives each row's unit, or else says whether it is power or voltage."""
        units = [at for at in columns if _UNIT.fullmatch(self.words[at])]
        measures = [
            at
            for at in columns
            if _MEASURE.fullmatch(self.words[at]) and not all(map(names.subject, self.cells[at]))
        ]
        others = [at for at in columns if at not in measures and self.is_text(at)]
        return next(iter(units or (measures if others else ())), None)

    def house(self, columns: list[int]) -> int | None:
        """A column called "house" names houses, unless it looks like the whole house's power."""
        for at in columns:
            if match := _HOUSE.fullmatch(self.words[at]):
                ids = set(self.cells[at])
                is_few = all(re.fullmatch(r"\d{1,2}", each) for each in ids) and len(ids) <= 30
                if match[3] or match[1].startswith("data") or is_few or self.is_text(at):
                    return at
        return None

    def name(self, columns: list[int]) -> int | None:
        """The column that names each row's appliance, if the table is a long one."""
        named = {at for at in columns if _NAME.fullmatch(self.words[at])}
        texts = {
            at for at in columns if self.is_text(at) and not _NO_NAME.fullmatch(self.words[at])
        }
        numbers = {at for at in named if all(map(str.isdigit, self.cells[at]))}
        varied = {at for at in columns if len(set(self.cells[at])) > 1}
        ids = {at for at in named if re.fullmatch("(?!entity).*id", self.words[at])}

        def merit(at: int) -> tuple[bool, bool, bool, bool]:
            return at in texts, at in named, at in varied, at not in ids

        for at in sorted(sorted(texts | numbers), key=merit, reverse=True):
            others = self.headings([each for each in columns if each != at], is_long=True)
            is_unnamed = [each.is_unnamed for each in others if not each.ignored]
            if is_unnamed and all(is_unnamed):
                return at
            if at in named & texts and (at in varied or is_unnamed.count(False) <= 1):
                return at
        return None

    def headings(self, columns: list[int], is_long: bool) -> list[Heading]:
        split = {at: names.split_unit(self.said[at]) for at in columns if at in self.said}
        is_bare = not any(self.sheet.header)
        found = []
        for at, (name, unit) in split.items():
            ignored = names.why_ignored(self.said[at])
            is_unnamed = not names.subject(name)
            if not self.sheet.header[at] and not is_bare:
                ignored, is_unnamed = "no heading", False
            elif self.is_text(at) and not (is_long and is_unnamed):
                ignored = ignored or names.TEXT
            is_plain = not re.search(r"[^-+\d.e]", "".join(self.cells[at]))
            found.append(Heading(at, name or self.labels[at], unit, ignored, is_plain, is_unnamed))
        # The same name in two units is one appliance; in the same unit, two.
        keys = numbered([f"{each.unit} {each.name}" for each in found])
        return [replace(h, name=key.partition(" ")[2]) for h, key in zip(found, keys, strict=True)]

    def values(self, columns: list[int], is_long: bool) -> list[Heading]:
        found = self.headings(columns, is_long)
        read = [each for each in found if not each.ignored]
        unnamed = [each for each in read if each.is_unnamed]
        is_one_thing = len(unnamed) == len(read) and any(self.sheet.header)
        if unnamed and (is_long or is_one_thing or len(read) == 1):
            # Of one thing's power, energy and state, the first says the most.
            return [min(unnamed, key=lambda each: _rank(each, self.cells[each.at]))]
        return (is_long and read) or found


def _rank(heading: Heading, first: list[str]) -> int:
    kinds = [cells.read_cell(cell)[1] for cell in first[:60]]
    if cells.UNITS.index("state") in kinds or (first and all(map(cells.is_text, first[:60]))):
        return 3
    if "Wh" in (heading.unit or "") or names.says_energy(heading.name):
        return 2
    return 0 if heading.unit else 1
