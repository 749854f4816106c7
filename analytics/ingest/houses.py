"""Runs the stages that an import and a survey share, from files to each house's gridded sensors."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import TypeVar

from ..errors import InputError
from ..model import clock
from ..model.grid import LONGEST_YEARS
from ..model.spelling import chosen, listed
from ..progress import Progress, silent
from . import limits
from .api import Choices, Source
from .files.listing import list_files
from .formats import find_datasets
from .gridding.minutes import Gridded, grid
from .meaning import Feed, infer_sensors, is_included, unchanged_sensors
from .notes import Notes
from .spool import Spool
from .stream import Layout, RawSeries, Reader

T = TypeVar("T")
_THREADS = 2  # Each may hold a buffer, so more would cost memory.
_PROGRESS_SECONDS = 0.25


@dataclass(frozen=True)
class GriddedHouse:
    """One house's sensors on the time grid, before they are summed into channels."""

    name: str
    gridded: list[Gridded]
    ignored: dict[str, str]  # why each of these sources is not read
    left_out: list[Feed]  # by the analyst's choice

    @property
    def names(self) -> list[str]:
        """Every name by which `Choices` may refer to one of its series."""
        feeds = [*(each.feed for each in self.gridded), *self.left_out]
        sources = [feed.column.source for feed in feeds]
        return [*(feed.name for feed in feeds), *self.ignored, *sources]


def with_valid_zones(choices: Choices) -> Choices:
    """Return the choices with their zones spelt as IANA does, or raise InputError for a bad one."""
    zones = choices.timezone, choices.source_timezone
    shown, source = (clock.find_zone(zone) if zone else None for zone in zones)
    own = clock.find_zone(choices.own_timezone)
    return replace(choices, timezone=shown, source_timezone=source, own_timezone=own)


def gridded_houses(
    sources: Sequence[Source], notes: Notes, stack: ExitStack, progress: Progress = silent
) -> Iterator[tuple[Layout, GriddedHouse]]:
    """Yield each house that was asked for, with the dataset that it is in. A survey gets them all.

    Archives, threads and temporary files stay open until `stack` closes.
    """
    progress("Reading files", 0)
    layouts = find_datasets(list_files(sources, stack), notes)
    seen = [each.house for each in layouts if each.house and not _is_wanted(each.house, notes)]
    layouts = [each for each in layouts if each.house not in seen]
    size = max(sum(each.size for each in layouts), 1)
    threads = _Threads(lambda: progress("Reading files", min(notes.bytes_read / size, 1)))
    stack.callback(threads.pool.shutdown, cancel_futures=True)
    stack.callback(notes.stopped.set)

    for layout in layouts:
        if layout.house:
            seen.append(layout.house)
            houses: Iterable[GriddedHouse] = [_one_house(layout.house, layout, notes, threads)]
        else:
            spool = stack.enter_context(closing(Spool()))
            [by_house] = threads.run([partial(_fill, spool, layout.readers[0], notes)])
            seen += by_house
            houses = (
                _grid_house(name, own, spool, notes, threads.run)
                for name, own in by_house.items()
                if _is_wanted(name, notes)
            )
        for house in houses:
            if layout is layouts[-1]:  # The caller goes on to later stages before it asks for more.
                progress("Reading files", 1)
            yield layout, house
    if not seen:
        raise InputError(f"{listed(layouts[0].files)} holds no readings.")
    known = {name.casefold() for name in seen}
    missing = [name for name in notes.choices.houses if name.strip().casefold() not in known]
    if missing and not notes.is_survey:
        raise InputError(f"There is no house '{missing[0]}' here, only {listed(seen, 20)}.")


class _Threads:
    """Runs jobs while the caller's thread reports progress, where that may write or raise."""

    def __init__(self, report: Callable[[], None]) -> None:
        self.pool, self._report = ThreadPoolExecutor(_THREADS), report

    def run(self, jobs: Sequence[Callable[[], T]]) -> list[T]:
        futures = [self.pool.submit(job) for job in jobs]
        for future in futures:
            while wait([future], _PROGRESS_SECONDS).not_done:
                self._report()
            future.result()  # A failure does not wait for the later jobs.
        return [future.result() for future in futures]


def _is_wanted(house: str, notes: Notes) -> bool:
    wanted = dict.fromkeys(notes.choices.houses, True)
    return bool(notes.is_survey or not wanted or chosen(wanted, house))


def _one_house(name: str, layout: Layout, notes: Notes, threads: _Threads) -> GriddedHouse:
    """Grids a dataset of one house a reader at a time, so that few readings are held at once."""

    def read(reader: Reader) -> list[GriddedHouse]:
        with closing(Spool()) as spool:
            return [
                _grid_house(house, own, spool, notes, lambda jobs: [job() for job in jobs])
                for house, own in _fill(spool, reader, notes).items()
            ]

    _check_count(len(layout.readers), limits.CHANNELS, "channels in a house")
    parts = list(chain(*threads.run([partial(read, each) for each in layout.readers])))
    return GriddedHouse(
        name,
        [each for part in parts for each in part.gridded],
        {source: why for part in parts for source, why in part.ignored.items()},
        [each for part in parts for each in part.left_out],
    )


def _fill(spool: Spool, reader: Reader, notes: Notes) -> dict[str, list[RawSeries]]:
    """Puts all of a reader's readings in the buffer, and returns the series of each house."""
    sources: dict[str, set[str]] = defaultdict(set)
    for readings in reader():
        if notes.stopped.is_set():
            raise CancelledError
        for series in readings.values:
            sources[series.house].add(series.source)
            _check_count(len(sources[series.house]), limits.CHANNELS, "channels in a house")
        _check_count(len(sources), limits.HOUSES, "houses")
        if all(_is_wanted(series.house, notes) for series in readings.values):
            spool.add(readings)
    spool.drop_strays()
    if spool.strays:
        notes.assume("A few readings dated over a year from all the others were dropped.")
    by_house: dict[str, list[RawSeries]] = {house: [] for house in sources}
    for series in spool.columns.values():
        by_house[series.house].append(series)
    return by_house


def _grid_house(
    name: str,
    all_series: Sequence[RawSeries],
    spool: Spool,
    notes: Notes,
    run: Callable[[Sequence[Callable[[], Gridded]]], list[Gridded]],
) -> GriddedHouse:
    """Infers the sensors among a house's series, and grids the chosen ones through `run`."""
    _check_years([month for series in all_series for month in spool.months(series)], notes)
    feeds, ignored = infer_sensors(all_series, spool, notes)
    if any(feed.change_only for feed in feeds) and not notes.is_survey:
        feeds += unchanged_sensors(name, feeds, notes.previous)
    sources = Counter(name for name, _ in {(feed.name, feed.column.source) for feed in feeds})
    feeds = [replace(feed, is_summed=sources[feed.name] > 1) for feed in feeds]
    kept = [feed for feed in feeds if notes.is_survey or is_included(feed, notes.choices)]
    gridded = run([partial(grid, feed, spool) for feed in kept])
    for channel in (each.feed.name for each in gridded if each.sign == -1):
        notes.assume(f"{channel} is negative under load, so its sign was turned round.")
    return GriddedHouse(name, gridded, ignored, [feed for feed in feeds if feed not in kept])


def _check_years(months: list[int], notes: Notes) -> None:
    """Refuses new months that would make the house, with what it has, span too many years."""
    if not months:
        return
    ends = [clock.month_of(minute) for each in notes.previous for minute in (each.start, each.end)]
    first, last = min(months + ends), max(months + ends)
    if last - first > 12 * LONGEST_YEARS:
        raise InputError(
            f"The readings run from {1970 + first // 12} to {1970 + last // 12}, and the limit "
            f"is {LONGEST_YEARS} years. Check the dates."
        )


def _check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"The upload has more than {limit:,} {what}, the limit.")
