"""Green Button XML, in which North American utilities hand out meter data.

Each electric UsagePoint is a house. Its MeterReadings each have a ReadingType, which gives the
unit and the direction, and IntervalBlocks, which hold the readings.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...model.channels import Gaps
from ...model.spelling import listed
from ..base import limits
from ..base.api import Unit
from ..base.context import ImportContext
from ..base.series import EARLIEST, LATEST, SAMPLE_BYTES, SECOND, Dataset, RawSeries, Readings
from ..files.listing import File
from .espi import Entry, entries

# The codes of ESPI's schema.
_UNITS: dict[int, Unit] = {72: "Wh", 38: "W"}  # UnitSymbolKind, the better one first
_ELECTRICITY = 0  # ServiceKind
_ELECTRIC_COMMODITIES = (0, 1, 2)  # CommodityKind: not stated, secondary and primary metered
_FORWARD, _NET, _REVERSE = 1, 4, 19  # FlowDirectionKind
_POWERS_OF_TEN = range(-12, 13)
_NO_DST = "FFFFFFFF"

_HEAD_BYTES = 20_000
_MIN_ID_LENGTH = 5  # A shorter id, such as 01, is unique only within its customer.
_JULY = 7

_Rows = NDArray[np.float64]  # a row for each reading: its start and duration in seconds, its value


class _Register(NamedTuple):
    """What some of a house's readings measure."""

    unit: Unit
    direction: int


_Houses = dict[str, dict[_Register, list[_Rows]]]


def find(files: Sequence[File], context: ImportContext) -> list[Dataset]:
    """Return one dataset of all the Green Button files, or none if there are none."""
    candidates = [file for file in files if file.path.suffix.lower() == ".xml" or len(files) == 1]
    own = [file for file in candidates if _is_espi(file)]
    if not own:
        return []
    names, size = [file.name for file in own], sum(file.size for file in own)
    if others := sorted({file.name for file in files} - set(names)):
        context.assume(f"Left out (not Green Button XML): {listed(others)}.")
    readers, stems = [partial(_read, own, context)], {file.path.stem for file in own}
    return [Dataset("Green Button", None, readers, names, size, fallback_names=stems)]


def _is_espi(file: File) -> bool:
    head = file.head(_HEAD_BYTES).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return head.startswith(b"<") and bool(re.search(rb"naesb\.org/espi|[<:]UsagePoint\b", head))


def _read(files: Sequence[File], context: ImportContext) -> Iterator[Readings]:
    houses: _Houses = defaultdict(lambda: defaultdict(list))
    left_out: dict[str, None] = {}
    for file in files:
        feed = _parse(file, SAMPLE_BYTES // len(files), context)
        for block, point, kind in _linked_blocks(feed):
            house = _house_name(point) or file.path.stem
            if reason := _why_left_out(point, kind):
                left_out[f"{house} ({reason})"] = None
            elif len(rows := _scaled_rows(block, kind, file, context)):
                direction = kind.number("flowDirection") or _FORWARD
                houses[house][_Register(_UNITS[kind.number("uom")], direction)].append(rows)
                if not context.offsets:
                    context.offsets |= _offsets(feed, rows[0, 0])
        context.check_skipped(file.name)
    if not houses:
        found = f" Found: {listed(list(left_out))}." if left_out else ""
        raise InputError(f"{files[0].name} has no interval readings of electricity.{found}")
    if left_out:
        context.assume(f"Left out: {listed(list(left_out))}.")
    while houses:
        house = next(iter(houses))
        yield from _house_readings(house, houses.pop(house), context)


def _parse(file: File, sample: int, context: ImportContext) -> list[Entry]:
    """A file's entries. A survey stops after `sample` bytes, once it has something to show."""
    feed: list[Entry] = []
    resources, total = set[str](), 0
    for found, size in entries(file):
        feed += found
        resources |= {each.resource for each in found}
        context.count_rows(file.name, 0, size)
        if context.stopped.is_set():
            break
        total += size
        if context.is_survey and total > sample and {"ReadingType", "IntervalBlock"} <= resources:
            context.is_sample = True
            break
    return feed


def _linked_blocks(feed: Sequence[Entry]) -> Iterator[tuple[Entry, Entry, Entry]]:
    """Each IntervalBlock with its UsagePoint and its ReadingType. A missing one is empty.

    Links come first. Some utilities' lead nowhere, and then the order of the entries tells.
    """
    owners: dict[tuple[str, str], Entry] = {}
    for entry in feed:
        for link in filter(None, [entry.address, *entry.links["related"]]):
            owners.setdefault((entry.resource, link), entry)
    nearest = {each.resource: each for each in reversed(feed)}

    def owner(resource: str, child: Entry) -> Entry | None:
        for link in [*child.links["up"], child.address]:
            while link and (resource, link) not in owners:
                link = link.rpartition("/")[0]
            if link:
                return owners[resource, link]
        return None

    for entry in feed:
        nearest[entry.resource] = entry
        if entry.resource == "IntervalBlock":
            reading = owner("MeterReading", entry) or nearest.get("MeterReading", entry)
            point = owner("UsagePoint", reading) or nearest.get("UsagePoint", Entry())
            kinds = (owners.get(("ReadingType", link)) for link in reading.links["related"])
            yield entry, point, next(filter(None, kinds), nearest.get("ReadingType", Entry()))


def _house_name(point: Entry) -> str:
    """The UsagePoint's id. Its title is often the same for all of a utility's customers."""
    if match := re.search(r"(?:([^/]+)/)?UsagePoint/([^/]+)$", point.address):
        customer, own = match.groups()
        return f"{customer}-{own}" if customer and len(own) < _MIN_ID_LENGTH else own
    return point.fields.get("id", "").removeprefix("urn:uuid:")


def _why_left_out(point: Entry, kind: Entry) -> str | None:
    is_electric = point.number("kind") == _ELECTRICITY
    if not is_electric or kind.number("commodity") not in _ELECTRIC_COMMODITIES:
        return "not electricity"
    if (
        kind.number("uom") not in _UNITS
        or kind.number("powerOfTenMultiplier") not in _POWERS_OF_TEN
    ):
        return "readings that are not in W or Wh"
    if kind.number("flowDirection") not in (0, _FORWARD, _NET, _REVERSE):
        return "readings that are neither delivered, received nor net"
    return None


def _scaled_rows(block: Entry, kind: Entry, file: File, context: ImportContext) -> _Rows:
    """A block's readings in W or Wh, less those that are skipped and reported."""
    rows = np.frombuffer(block.readings).reshape(-1, 4)
    starts, seconds, values, lines = rows.T
    seconds[np.isnan(seconds)] = kind.number("intervalLength")
    has_time = (starts > EARLIEST / SECOND) & (starts < LATEST / SECOND)
    has_time &= (seconds >= 1) & (seconds < LATEST / SECOND)
    has_value = np.isfinite(values)
    context.count_rows(file.name, len(rows), 0)
    context.skip(file.name, "no plausible start and duration", lines[~has_time].astype(int))
    context.skip(file.name, "a value that is no number", lines[has_time & ~has_value].astype(int))
    return rows[has_time & has_value, :3] * [1, 1, 10.0 ** kind.number("powerOfTenMultiplier")]


def _offsets(feed: Sequence[Entry], start: float) -> dict[int, int]:
    """The offset from UTC in January and in July of the year of `start`, all in milliseconds."""
    clock = next((each for each in feed if each.resource == "LocalTimeParameters"), Entry())
    rule = clock.fields.get("dstStartRule", "").upper()
    summer = 0 if rule == _NO_DST else clock.number("dstOffset")
    # A rule's first hexadecimal digit is its month, which is after July south of the equator.
    summer_month = 1 if rule[:1] in tuple("89ABC") else _JULY
    year, standard = datetime.fromtimestamp(start, UTC).year, clock.number("tzOffset")
    return {
        int(datetime(year, month, 15, tzinfo=UTC).timestamp()) * SECOND: offset * SECOND
        for month in (1, _JULY)
        if "tzOffset" in clock.fields
        for offset in [standard + summer * (month == summer_month)]
    }


def _house_readings(
    house: str, registers: dict[_Register, list[_Rows]], context: ImportContext
) -> Iterator[Readings]:
    """A house's total: as the meter nets it, or else what was delivered less what was received."""
    joined = {register: np.concatenate(rows) for register, rows in registers.items()}
    fine = {key: rows[rows[:, 1] <= limits.STEP_SECONDS] for key, rows in joined.items()}
    # Daily and monthly readings are passed on only if there are no others, to be refused.
    joined = {key: rows for key, rows in fine.items() if len(rows)} or joined
    unit = next(each for each in _UNITS.values() if any(key.unit == each for key in joined))
    net, delivered, received = (
        joined.get(_Register(unit, each)) for each in (_NET, _FORWARD, _REVERSE)
    )
    name = "total" if net is not None or delivered is not None else "generation"
    rows = next(each for each in (net, delivered, received) if each is not None)
    if rows is received:
        rows = np.abs(rows)
    elif rows is delivered and received is not None:
        context.assume("The total is net: what the grid delivered, less what it received.")
        rows[:, 2] -= _during(rows, received, unit)
    for seconds in np.unique(rows[:, 1]).tolist():
        own = rows[rows[:, 1] == seconds]
        series = RawSeries(
            house,
            name,
            variant=f"{unit} {seconds}",
            unit=unit,
            is_mains=True,
            gaps=Gaps.EXACT,
            change_only=False,
            step_seconds=seconds,
        )
        yield Readings((own[:, 0] * SECOND).astype(np.int64), {series: own[:, 2]})


def _during(rows: _Rows, other: _Rows, unit: Unit) -> NDArray[np.float64]:
    """The magnitude of `other` over the interval of each of `rows`, whose steps may differ."""
    starts, seconds, values = other[np.unique(other[:, 0], return_index=True)[1]].T
    amounts = np.abs(values) * (seconds if unit == "W" else 1)
    after = amounts.cumsum()
    edges = np.column_stack([starts, np.minimum(starts + seconds, np.append(starts[1:], np.inf))])
    so_far = partial(
        np.interp, xp=edges.ravel(), fp=np.column_stack([after - amounts, after]).ravel()
    )
    during = so_far(rows[:, 0] + rows[:, 1]) - so_far(rows[:, 0])
    return np.asarray(during / (rows[:, 1] if unit == "W" else 1)).round(6)
