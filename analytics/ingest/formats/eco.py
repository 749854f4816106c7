"""The ECO data set: HOUSE/PLUG/YYYY-MM-DD.csv, with watts for each second of the Swiss clock."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial

import numpy as np

from ...errors import InputError
from ...model import clock
from ..base.context import ImportContext
from ..base.faults import Fault
from ..base.series import DAY, EARLIEST, LATEST, MINUTE, Dataset, RawSeries, Readings
from ..base.zones import to_utc
from ..files.listing import File
lazy from .scanners import minute_sums

ZONE = "Europe/Zurich"
_PLUGS = {
    1: "fridge dryer coffee_machine kettle washing_machine pc freezer",
    2: "tablet dishwasher air_exhaust fridge entertainment freezer kettle lamp laptops stove tv "
    "stereo",
    3: "tablet freezer coffee_machine pc fridge kettle entertainment",
    4: "fridge kitchen_appliances lamp stereo_and_laptop freezer tablet entertainment microwave",
    5: "tablet coffee_machine fountain microwave fridge entertainment pc kettle",
    6: "lamp laptop router coffee_machine entertainment fridge kettle",
}
_PART_OF = {(2, "tv"): "entertainment", (2, "stereo"): "entertainment"}
_PATH = re.compile(r"(?:(?:^|/)(\d\d)(?:_plugs[^/]*)?)?/(\d\d)/(\d{4}-\d\d-\d\d)\.csv$")
_NUMBER_LINE = re.compile(rb"\s*-?[\d.]+([eE][+-]?\d+)? *[\r\n]")
_SECONDS_A_DAY = DAY // 1000
_LINE_BYTES = 40  # more than any one number takes

_Days = dict[int, File]  # one plug's files, by days since 1970


def find(files: Sequence[File], context: ImportContext) -> list[Dataset]:
    """Return a dataset for each ECO house among the files, with a reader for each plug."""
    folders: dict[tuple[int, int], _Days] = defaultdict(dict)
    for file in files:
        if (match := _PATH.search(str(file.path))) and (day := _day(match[3])):
            folders[int(match[1] or 0), int(match[2])][day] = file
    houses: dict[int, dict[int, _Days]] = defaultdict(dict)
    for (house, plug), days in folders.items():
        if any(_NUMBER_LINE.match(file.head(_LINE_BYTES)) for file in days.values()):
            houses[house][plug] = days
    if not houses:
        return []
    context.assume(f"Each row is one second of the wall clock in {_zone(context)}, in watts.")
    context.assume("Plugs are named as ECO's documentation lists them.")
    return [_house_dataset(number, plugs, context) for number, plugs in sorted(houses.items())]


def _day(text: str) -> int | None:
    try:
        day = clock.to_day(date.fromisoformat(text))
    except ValueError:
        return None
    return day if EARLIEST < day * DAY < LATEST - DAY else None


def _zone(context: ImportContext) -> str:
    return context.choices.source_timezone or ZONE


def _house_dataset(number: int, plugs: dict[int, _Days], context: ImportContext) -> Dataset:
    house = f"ECO {number}" if number else "ECO"
    names = dict(enumerate(_PLUGS.get(number, "").split(), 1))
    readers = []
    for plug, days in sorted(plugs.items()):
        name = names.get(plug, f"plug_{plug:02}")
        whole = _PART_OF.get((number, name))
        series = RawSeries(house, name, unit="W", change_only=False, step_seconds=1, part_of=whole)
        readers.append(partial(_read, series, days, context))
    files = [file for days in plugs.values() for file in days.values()]
    size = sum(file.size for file in files)
    paths = [file.name for file in files]
    return Dataset("ECO", ZONE, readers, paths, size, house, fallback_names=["ECO"])


def _read(series: RawSeries, files: _Days, context: ImportContext) -> Iterator[Readings]:
    """One plug's mean watts in each minute."""
    days = sorted(files)
    if context.is_survey and len(days) > 4:
        days, context.is_sample = [days[0], *days[len(days) // 2 :][:2], days[-1]], True
    minutes = []
    for file in map(files.__getitem__, days):
        raw = file.head(_LINE_BYTES * _SECONDS_A_DAY).rstrip()
        text = np.frombuffer((raw if b"\n" in raw else raw.replace(b"\r", b"\n")) + b"\n", np.uint8)
        *sums_and_counts, bad, lines = minute_sums(text, clock.MINUTES_A_DAY)
        if lines > _SECONDS_A_DAY:
            raise InputError(
                f"{file.name} has more than {_SECONDS_A_DAY:,} rows, one for each second."
            )
        if lines < _SECONDS_A_DAY:
            context.assume(f"{file.name} is cut short, so the rest of its day is unknown.")
        context.count_rows(file.name, lines, file.size)
        context.skip(file.name, "no number", bad + 1)
        context.check_skipped(file.name)
        context.dropped[series][Fault.NOT_A_NUMBER] += len(bad)
        missing = lines - len(bad) - int(sums_and_counts[1].sum())
        context.dropped[series][Fault.MISSING_CODE] += missing
        minutes.append(sums_and_counts)
    wall = (np.array(days)[:, None] * DAY + np.arange(0, DAY, MINUTE)).ravel()
    times, _, exists = to_utc(wall, _zone(context))
    sums, counts = np.concatenate(minutes, axis=1)
    context.totals[series] = int(counts.sum()), float(sums.sum()) / 3600
    known = exists & (counts > 0)
    yield Readings(times[known], {series: sums[known] / counts[known]})
