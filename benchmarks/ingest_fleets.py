"""Simulated files of many houses: a night's, and 90 days of new ones. It needs 10 GB of disk."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import get_args

from analytics.ingest import Choices, Earlier, Source, open_fleet, read, survey
from benchmarks.commands import coload, python
from benchmarks.timing import Table, timed
from benchmarks.watching import watching
from harness.fleets import Shape, write_fleet

DAYS, SEED = 90, 41
_TIMED_HOUSES = 500
_SHAPES = {"long": "Long", "circuits": "A column a circuit", "meters": "Whole-house meters"}
_PANDAS = "import sys; from benchmarks.ingest_peers import fleet_pandas; fleet_pandas(sys.argv[1])"


def night(folder: Path, houses: int, shape: Shape, by_time: bool) -> list[object]:
    """Every house is given the first one's stored channels."""
    path = write_fleet(folder / "night.csv", 1, range(DAYS), shape, seed=SEED)
    sources = [Source(path, path.name)]
    [first] = read(sources, Choices())
    earlier = Earlier(Choices(first.timezone), first.channels)
    write_fleet(path, houses, range(DAYS, DAYS + 1), shape, by_time, SEED)
    look = timed(partial(survey, sources, Choices()))
    with ExitStack() as stack:
        parse = timed(
            lambda: stack.enter_context(open_fleet(sources, Choices(), lambda _: earlier))
        )
        fleet = parse.result
        each = timed(lambda: list(map(fleet.read, fleet.houses[:_TIMED_HOUSES])))
    if len(fleet.houses) != houses:
        raise RuntimeError(f"{len(fleet.houses):,} of {houses:,} houses were found.")
    name, rows = f"{_SHAPES[shape]}, by {'time' if by_time else 'house'}", each.result[0].report
    return [name, houses, rows.rows_read, look.cpu, parse.cpu, 1000 * each.cpu / len(each.result)]


def new_houses(folder: Path, houses: int, by_time: bool, with_pandas: bool) -> list[object]:
    path = write_fleet(folder / "new.csv", houses, range(DAYS), "long", by_time, SEED)
    with watching() as ours:
        coload("import", path, "--house", "Fleet", COLOAD_HOME=str(folder / f"{houses}{by_time}"))
    theirs = python("-c", _PANDAS, path) if with_pandas else None
    peer = [theirs.cpu, theirs.peak_gb] if theirs else [None, None]
    return [f"{houses:,}, by {'time' if by_time else 'house'}", ours.cpu, ours.peak_gb, *peer]


def tables(folder: Path) -> Iterator[Table]:
    nights = [(10_000, shape, by_time) for shape in get_args(Shape) for by_time in (False, True)]
    yield Table(
        ["A night's file", "Houses", "Rows", "Survey, s", "Parsing, s", "Then each house, ms"],
        [night(folder, *each) for each in (*nights, (100_000, "meters", True))],
    )
    sizes = (200, False, True), (200, True, True), (2_000, True, False)
    yield Table(
        ["New houses", "CPU seconds", "Peak GB", "pandas: CPU seconds", "pandas: peak GB"],
        [new_houses(folder, *each) for each in sizes],
    )
