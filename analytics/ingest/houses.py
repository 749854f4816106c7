"""Runs the stages that an import and a survey share, from files to each house's gridded sensors."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain
from typing import Any

from ..errors import InputError
from ..model import clock
from ..model.channels import LONGEST_YEARS, Kind
from ..model.end_uses import end_use_of
from ..model.records import changed
from ..model.spelling import listed
from ..progress import Progress, silent
from .base import limits
from .base.api import Source
from .base.buffer import ReadingBuffer
from .base.context import ImportContext
from .base.series import Dataset, RawSeries, Reader, Readings
from .files.listing import list_files
from .formats import find_datasets
from .gridding.assembly import GriddedHouse
from .gridding.gridder import Gridded, grid_readings
from .gridding.statistics import move_statistics
from .inference.sensor import Sensor
from .inference.sensors import infer_sensors, is_included, logged_spans, unchanged_sensors
from .inference.switches import with_switches

_THREADS = 2  # Each may hold a buffer, so more would cost memory.
_THREADED_READINGS = 50_000  # in a series. With fewer, threads only wait for each other.
_PROGRESS_SECONDS = 0.25


@dataclass(frozen=True)
class FoundHouse:
    """A house in an upload, whose readings are yet to be gridded."""

    name: str
    dataset: Dataset
    grid: Callable[[ImportContext], GriddedHouse]  # given the house's own context
    series: Sequence[RawSeries] = ()  # if they are known before it is gridded


def find_houses(
    sources: Sequence[Source],
    context: ImportContext,
    stack: ExitStack,
    progress: Progress = silent,
    is_wanted: Callable[[str], bool] = lambda _: True,
) -> list[FoundHouse]:
    """Return all of an upload's houses. Only those that pass `is_wanted` can then be gridded.

    Archives, threads and temporary files stay open until `stack` closes.
    """
    progress("Reading files", 0)
    datasets = find_datasets(list_files(sources, stack), context)
    size = max(sum(each.size for each in datasets if not each.house or is_wanted(each.house)), 1)
    threads = _Threads(lambda: progress("Reading files", min(context.bytes_read / size, 1)))
    stack.callback(threads.pool.shutdown, cancel_futures=True)
    stack.callback(context.stopped.set)

    found = []
    for dataset in datasets:
        if name := dataset.house:
            found.append(FoundHouse(name, dataset, partial(_one_house, name, dataset, threads)))
            continue
        buffer = stack.enter_context(closing(ReadingBuffer()))
        fill = partial(_fill, buffer, context=context, is_wanted=is_wanted)
        [by_house] = threads.map(fill, dataset.readers)
        found += [
            FoundHouse(name, dataset, partial(_grid_house, name, own, buffer, threads=threads), own)
            for name, own in by_house.items()
        ]
    if not found:
        raise InputError(f"{listed(datasets[0].files)} holds no readings.")
    return found


def first_houses(sources: Sequence[Source], context: ImportContext, count: int) -> list[str]:
    """Return the names of an upload's first few houses, from a sample and without any question."""
    context, names = replace(context, is_survey=True, most_houses=count), dict[str, None]()
    with ExitStack() as stack:
        for dataset in find_datasets(list_files(sources, stack), context):
            batches = (each for reader in dataset.readers for each in reader())
            read = (series.house for each in batches for series in each.values)
            for name in [dataset.house] if dataset.house else read:
                names[name] = None
                if len(names) == count:
                    return list(names)
    return list(names)


def of_house(name: str, refusal: InputError) -> InputError:
    """Return the refusal, made to say which house it is of."""
    return refusal if f"'{name}'" in str(refusal) else InputError(f"House '{name}': {refusal}")


class _Threads:
    """Runs jobs while the caller's thread reports progress, where that may write or raise."""

    def __init__(self, report: Callable[[], None]) -> None:
        self.pool, self._report = ThreadPoolExecutor(_THREADS), report

    def map[T](self, function: Callable[[Any], T], items: Iterable[object]) -> list[T]:
        futures = [self.pool.submit(copy_context().run, function, each) for each in items]
        for future in futures:
            while wait([future], _PROGRESS_SECONDS).not_done:
                self._report()
            future.result()  # A failure does not wait for the later jobs.
        return [future.result() for future in futures]


def _one_house(
    name: str, dataset: Dataset, threads: _Threads, context: ImportContext
) -> GriddedHouse:
    """Grids a dataset of one house a reader at a time, so that few readings are held at once."""

    def read(reader: Reader) -> list[GriddedHouse]:
        with closing(ReadingBuffer()) as buffer:
            by_house = _fill(buffer, reader, context, lambda _: True)
            return [_grid_house(house, own, buffer, context) for house, own in by_house.items()]

    limits.check_channels(len(dataset.readers))
    parts = list(chain(*threads.map(read, dataset.readers)))
    return GriddedHouse(
        name,
        [each for part in parts for each in part.gridded],
        {source: why for part in parts for source, why in part.ignored.items()},
        [each for part in parts for each in part.left_out],
    )


def _fill(
    buffer: ReadingBuffer, reader: Reader, context: ImportContext, is_wanted: Callable[[str], bool]
) -> dict[str, list[RawSeries]]:
    """Puts a reader's wanted readings in the buffer, and returns the series of each house."""
    sources: dict[str, set[str]] = defaultdict(set)
    is_wanted = cache(is_wanted)
    for readings in reader():
        if context.stopped.is_set():
            raise CancelledError
        kept = {}
        for series, values in readings.values.items():
            own = sources[series.house]
            # One channel too many is enough for that house to be refused.
            if is_wanted(series.house) and len(own) <= limits.CHANNELS:
                own.add(series.source)
                kept[series] = values
        limits.check_houses(len(sources))
        buffer.add(Readings(readings.times, kept))
    buffer.drop_strays()
    by_house: dict[str, list[RawSeries]] = {house: [] for house in sources}
    for series in buffer.all_series.values():
        by_house[series.house].append(series)
    return by_house


def _grid_house(
    name: str,
    all_series: Sequence[RawSeries],
    buffer: ReadingBuffer,
    context: ImportContext,
    threads: _Threads | None = None,
) -> GriddedHouse:
    """Infers the sensors among a house's series, and grids the chosen ones."""
    limits.check_channels(len({series.source for series in all_series}))
    buffer = buffer.only(all_series)
    _check_years([month for series in all_series for month in buffer.months(series)], context)
    sensors, ignored = infer_sensors(all_series, buffer, context)
    move_statistics(sensors, buffer, context)
    is_log = any(each.change_only or (each.stored and each.stored.logged) for each in sensors)
    logged = logged_spans(buffer.spans(name), context.previous) if is_log else ()
    if is_log and not context.is_survey:
        sensors += unchanged_sensors(name, sensors, context.previous)
    if len(logged) > 1 and not context.is_sample and len(buffer.spans(name)) > 1:
        context.assume(
            "Where no channel has a row for over a day, the time is unknown, unless everything "
            "was off and the log is a quiet one."
        )
    sensors = with_switches(sensors, all_series, ignored, buffer)
    sources = Counter(name for name, _ in {(each.name, each.series.source) for each in sensors})
    sensors = [changed(each, is_summed=sources[each.name] > 1, logged=logged) for each in sensors]
    kept = [each for each in sensors if context.is_survey or is_included(each, context.choices)]
    grid = partial(_grid, buffer=buffer, context=context)
    is_large = buffer.size() > _THREADED_READINGS * len(all_series)
    gridded = threads.map(grid, kept) if threads and is_large else list(map(grid, kept))
    for each in gridded:
        if each.sensor.direction == -1:
            context.assume(f"{each.sensor.name} is export, so it is a net total's negative part.")
        elif each.sign == -1:
            when = "as it generates" if each.sensor.direction else "under load"
            context.assume(f"{each.sensor.name} is negative {when}, so its sign was turned round.")
    return GriddedHouse(name, gridded, ignored, [each for each in sensors if each not in kept])


def _grid(sensor: Sensor, buffer: ReadingBuffer, context: ImportContext) -> Gridded:
    """Grids a sensor, as a net total if it flows both ways. A winter's sample may not show that."""
    gridded = grid_readings(sensor, buffer)
    if not sensor.is_kind_open or not gridded.flows.are_net(gridded.readings):
        return gridded
    if sensor.kind not in (Kind.LOAD, Kind.TOTAL) or (
        not sensor.is_mains and end_use_of(sensor.name)
    ):
        return gridded
    context.assume(f"{sensor.name} goes below zero and back, so it is a total net of generation.")
    net = replace(sensor, kind=Kind.NET_TOTAL)
    if sensor.is_mains:
        return replace(gridded, sensor=net)
    return grid_readings(net, buffer)  # A load's negative readings were dropped.


def _check_years(months: list[int], context: ImportContext) -> None:
    """Refuses new months that would make the house, with what it has, span too many years."""
    if not months:
        return
    ends = [clock.month_of(at) for each in context.previous for at in (each.start, each.end)]
    first, last = min(months + ends), max(months + ends)
    if last - first > 12 * LONGEST_YEARS:
        raise InputError(
            f"The readings run from {1970 + first // 12} to {1970 + last // 12}, and the limit "
            f"is {LONGEST_YEARS} years. Check the dates."
        )
