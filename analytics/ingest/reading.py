"""An import from end to end: files, layouts, the spool, feeds, minutes, and then Recordings."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar, cast

from ..errors import InputError
from ..model import clock
from ..model.grid import LONGEST_YEARS, Channel
from ..model.spelling import chosen, listed
from ..progress import Progress, silent
from . import limits
from .api import Choices, Recording, Source, Unit
from .files import list_files
from .formats import find_layouts
from .gridding.assembly import assemble, check_appliances
from .gridding.minutes import Gridded, grid
from .meaning import Feed, is_included, sources_of, understand
from .notes import Notes
from .spool import Spool
from .stream import Column, Layout, Part

T = TypeVar("T")
_THREADS = 2  # Each may hold a spool, so more would cost memory.


@dataclass(frozen=True)
class GriddedHouse:
    """One house's columns, or those of them that one part holds."""

    name: str
    gridded: list[Gridded]
    ignored: dict[str, str]
    left_out: list[Feed]

    @property
    def names(self) -> list[str]:
        """All that a choice may call its channels."""
        feeds = [*(each.feed for each in self.gridded), *self.left_out]
        return [*(each.name for each in feeds), *self.ignored, *(f.column.source for f in feeds)]


def read(
    sources: Sequence[Source],
    choices: Choices,
    progress: Progress = silent,
    previous: Sequence[Channel] = (),
    is_typed: bool = True,
) -> Iterator[Recording]:
    """Each house of an upload. On an append, `previous` are the channels that the house has.

    Names in the choices that were typed, and not picked from a survey, may be misspelt.
    """
    notes = Notes(checked(choices), previous)
    refusals, count = [], 0
    named: list[str] = []
    with ExitStack() as stack:
        for layout, house in houses(sources, notes, stack, progress):
            count += 1
            feeds = [each.feed for each in house.gridded]
            named += house.names
            _check_names(() if previous else choices.only, house.names, house.name)
            try:
                if house.left_out and not feeds:
                    raise InputError(f"Every channel of the house '{house.name}' was left out.")
                check_appliances(house.name, feeds, house.ignored, notes)
            except InputError as refusal:  # One house with only mains does not stop the others.
                refusals.append(refusal)
                notes.assume(f"Left out: {refusal}")
            else:
                yield assemble(house.name, house.gridded, house.ignored, layout, notes)
    if refusals and (choices.houses or len(refusals) == count):
        raise refusals[0]
    if is_typed and not previous:  # One night's append need not hold every channel.
        typed = [*choices.leave_out, *choices.names, *choices.units]
        _check_names(typed, [*named, *notes.unused], "these files")


def checked(choices: Choices) -> Choices:
    zones = choices.timezone, choices.source_timezone
    shown, source = (clock.find_zone(zone) if zone else None for zone in zones)
    own = clock.find_zone(choices.own_timezone)
    return replace(choices, timezone=shown, source_timezone=source, own_timezone=own)


def houses(
    sources: Sequence[Source], notes: Notes, stack: ExitStack, progress: Progress = silent
) -> Iterator[tuple[Layout, GriddedHouse]]:
    """The houses that were asked for, one at a time. A survey gets them all."""
    progress("Reading files", 0)
    layouts = find_layouts(list_files(sources, stack), notes)
    seen = [each.house for each in layouts if each.house and not _is_wanted(each.house, notes)]
    layouts = [each for each in layouts if each.house not in seen]
    size = max(sum(each.size for each in layouts), 1)
    pool = ThreadPoolExecutor(_THREADS)
    stack.callback(pool.shutdown, cancel_futures=True)
    stack.callback(notes.stopped.set)

    def run(jobs: Sequence[Callable[[], T]]) -> list[T]:
        # Progress is told from the caller's own thread, where it may write to a store or raise.
        futures: list[Future[T]] = [pool.submit(job) for job in jobs]
        for future in futures:
            while wait([future], timeout=0.25).not_done:
                progress("Reading files", min(notes.bytes_read / size, 1))
            future.result()
        return [future.result() for future in futures]

    def found(layout: Layout, house: GriddedHouse) -> tuple[Layout, GriddedHouse]:
        if layout is layouts[-1]:  # The caller goes on to later stages before it asks for more.
            progress("Reading files", 1)
        return layout, house

    for layout in layouts:
        if layout.house:
            _check_count(len(layout.parts), limits.CHANNELS, "channels in a house")
            parts = run([partial(_whole_part, part, notes) for part in layout.parts])
            seen.append(layout.house)
            yield found(layout, _joined(layout.house, [house for part in parts for house in part]))
            continue
        spool = stack.enter_context(closing(Spool()))
        for name, columns in run([partial(_fill, spool, layout.parts[0], notes)])[0].items():
            seen.append(name)
            if _is_wanted(name, notes):
                yield found(layout, _house(name, columns, spool, notes, run))
    if not seen:
        raise InputError(f"{listed(layouts[0].files)} holds no readings.")
    known = {name.casefold() for name in seen}
    missing = [name for name in notes.choices.houses if name.strip().casefold() not in known]
    if missing and not notes.is_survey:
        raise InputError(f"There is no house '{missing[0]}' here, only {listed(seen, 20)}.")


def _is_wanted(house: str, notes: Notes) -> bool:
    wanted = dict.fromkeys(notes.choices.houses, True)
    return bool(notes.is_survey or not wanted or chosen(wanted, house))


def _fill(spool: Spool, part: Part, notes: Notes) -> dict[str, list[Column]]:
    """Read a part to its end, and give each house's columns."""
    sources: dict[str, set[str]] = defaultdict(set)
    for readings in part():
        if notes.stopped.is_set():
            raise CancelledError
        for column in readings.values:
            sources[column.house].add(column.source)
            _check_count(len(sources[column.house]), limits.CHANNELS, "channels in a house")
        _check_count(len(sources), limits.HOUSES, "houses")
        if all(_is_wanted(column.house, notes) for column in readings.values):
            spool.add(readings)
    spool.drop_strays()
    if spool.strays:
        notes.assume("A few readings dated over a year from all the others were dropped.")
    columns: dict[str, list[Column]] = {house: [] for house in sources}
    for column in spool.columns.values():
        columns[column.house].append(column)
    return columns


def _whole_part(part: Part, notes: Notes) -> list[GriddedHouse]:
    with closing(Spool()) as spool:
        return [
            _house(name, columns, spool, notes, lambda jobs: [job() for job in jobs])
            for name, columns in _fill(spool, part, notes).items()
        ]


def _house(
    name: str,
    columns: Sequence[Column],
    spool: Spool,
    notes: Notes,
    run: Callable[[Sequence[Callable[[], Gridded]]], list[Gridded]],
) -> GriddedHouse:
    months = [month for column in columns for month in spool.months(column)]
    if months:
        months += [clock.month_of(at) for each in notes.previous for at in (each.start, each.end)]
        _check_span(min(months), max(months))
    feeds, ignored = understand(columns, spool, notes)
    if any(feed.change_only for feed in feeds) and not notes.is_survey:
        feeds += _unchanged(name, feeds, notes.previous)
    sources = Counter(name for name, _ in {(feed.name, feed.column.source) for feed in feeds})
    feeds = [replace(feed, is_summed=sources[feed.name] > 1) for feed in feeds]
    kept = [feed for feed in feeds if notes.is_survey or is_included(feed, notes.choices)]
    gridded = run([partial(grid, feed, spool) for feed in kept])
    for each in gridded:
        if each.sign == -1:
            notes.assume(f"{each.feed.name} is negative under load, so its sign was turned round.")
    return GriddedHouse(name, gridded, ignored, [feed for feed in feeds if feed not in kept])


def _check_span(first: int, last: int) -> None:
    if last - first > 12 * LONGEST_YEARS:
        raise InputError(
            f"The readings run from {1970 + first // 12} to {1970 + last // 12}, and the limit "
            f"is {LONGEST_YEARS} years. Check the dates."
        )


def _unchanged(house: str, feeds: Sequence[Feed], previous: Sequence[Channel]) -> list[Feed]:
    """A change-only channel with no row in an append still holds its last value."""
    present = {feed.before.name for feed in feeds if feed.before}
    return [
        Feed(
            Column(house, each.name),
            channel.name,
            cast(Unit, each.unit or "W"),
            row_seconds=60,
            change_only=True,
            is_mains=channel.is_mains,
            before=each,
            is_unit_open=not each.unit,
        )
        for channel in previous
        for each in sources_of(channel)
        if each.change_only and each.name not in present
    ]


def _joined(name: str, parts: Sequence[GriddedHouse]) -> GriddedHouse:
    return GriddedHouse(
        name,
        [each for part in parts for each in part.gridded],
        {source: why for part in parts for source, why in part.ignored.items()},
        [each for part in parts for each in part.left_out],
    )


def _check_names(given: Sequence[str], names: Sequence[str], where: str) -> None:
    """A misspelt name must not pass for a choice that was followed."""
    known = dict.fromkeys(names, True)
    for name in given:
        if not chosen(known, name.strip()):
            only = listed(list(known), 60)
            raise InputError(f"There is no channel '{name}' in {where}, only {only}.")


def _check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"The upload has more than {limit:,} {what}, the limit.")
