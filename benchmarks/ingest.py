"""Files to the stored minute grid, beside pandas and polars: python -m benchmarks.ingest

The peers stop at minute means in memory. Coload also finds the format, checks and reports on
the readings, and packs its blocks. Every peer's means must agree with Coload's.

With --billion, it instead times `coload import` of the whole simulated house, from the start of the
process to stored rules. That takes 14 GB of disk for a while.
"""

import os
import re
import resource
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter
from typing import TypeVar

import numpy as np
import polars as pl

from analytics.clock import MINUTES_A_DAY
from analytics.grid import read_minutes
from analytics.ingest import Choices, Recording, Source, read, survey
from benchmarks import ingest_peers as peers
from benchmarks.large_house import DAYS, NAMES, START, large_upload, write_ukdale

T = TypeVar("T")


@dataclass(frozen=True)
class Race:
    work: str
    rows: int
    seconds: float
    ratios: Mapping[str, float]  # each peer's time over Coload's


def imported(path: Path) -> Recording:
    [recording] = read([Source(path, path.name)], Choices())
    return recording


def timed(work: Callable[[], T], runs: int = 1) -> tuple[float, T]:
    """The best time of some runs, and the result."""
    times = []
    for _ in range(runs):
        start = perf_counter()
        result = work()
        times.append(perf_counter() - start)
    return min(times), result


def race(work: str, path: Path, rivals: Mapping[str, peers.Peer], runs: int = 3) -> Race:
    seconds, recording = timed(partial(imported, path), max(runs, 2))
    ours = [
        np.nanmean(read_minutes(recording.blocks, each.name, each.start, each.end), dtype=float)
        for each in recording.channels
    ]
    ratios = {}
    for name, peer in rivals.items():
        theirs, minutes = timed(partial(peer, path), runs)
        if minutes is not None:
            means = [np.nanmean(each, dtype=float) for each in minutes]
            np.testing.assert_allclose(sorted(means), sorted(ours), rtol=1e-4, err_msg=name)
        ratios[name] = theirs / seconds
    return Race(work, recording.report.rows_read, seconds, ratios)


def ukdale(days: int = 90, shuffled: bool = False) -> Race:
    rivals = {
        "pandas": peers.ukdale_pandas,
        "polars": peers.ukdale_polars,
        "polars, parsing alone": peers.ukdale_parsing,
    }
    with tempfile.TemporaryDirectory() as folder:
        write_ukdale(Path(folder), days, shuffled)
        return race("UK-DALE text" + ", shuffled" * shuffled, Path(folder), rivals)


def eco(path: Path) -> Race:
    rivals = {"pandas": peers.eco_pandas, "polars": peers.eco_polars}
    return race("ECO 2 zip", path, rivals, runs=1)


def tables(days: int = 180) -> Iterator[Race]:
    channels, blocks = large_upload(range(days))
    end = START + days * MINUTES_A_DAY
    time = pl.Series(np.arange(START, end) * 60_000).cast(pl.Datetime("ms"))
    columns = {each.name: read_minutes(blocks, each.name, START, end) for each in channels}
    wide = pl.DataFrame({"time": time, **columns}).fill_nan(None)
    long = wide[: len(wide) // 3].unpivot(index="time", variable_name="appliance").drop_nulls()
    short = wide[: len(wide) // 12].select("time", *NAMES[:20])
    as_csv = partial(pl.DataFrame.write_csv, datetime_format="%Y-%m-%d %H:%M:%S")
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, each) for each in ("w.csv", "l.csv", "w.parquet", "w.xlsx")]
        as_csv(wide, paths[0])
        as_csv(long.sort("time"), paths[1])
        wide.write_parquet(paths[2])
        short.write_excel(paths[3])
        yield race("Wide CSV", paths[0], {"pandas": peers.wide_pandas})
        yield race("Long CSV", paths[1], {"pandas": peers.long_pandas})
        yield race("Parquet", paths[2], {"pandas": peers.parquet_pandas})
        yield race("Excel", paths[3], {"pandas": peers.excel_pandas})


def _command(path: Path) -> tuple[float, float, float, str]:
    """An import into an empty store: its seconds, its CPU seconds, its peak GB and what it said."""
    command = [sys.executable, "-m", "services.cli", "import", str(path), "--house", "Large"]
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"COLOAD_HOME": home, "DATABASE_URL": ""}
        seconds, said = timed(partial(subprocess.check_output, command, env=env, text=True))
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return seconds, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e9, said


def billion(days: int = DAYS) -> Iterator[str]:
    def measured(work: str, path: Path) -> str:
        look = timed(partial(survey, [Source(path, path.name)], Choices()))[0]
        # A child starts with its parent's peak memory, so a small new process starts the command.
        with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
            seconds, cpu, peak, said = pool.submit(_command, path).result()
        rules = re.search(r"Rules: ([\d,]+), at", said)
        if not rules or f"Read {rows:,} rows; skipped 0;" not in said:
            raise RuntimeError(f"The import did not read {rows:,} rows and find rules:\n{said}")
        took = f"{seconds:.1f} s ({cpu:.1f} s of CPU) and {peak:.2f} GB"
        return f"{work}: {rows:,} rows to {rules[1]} stored rules in {took}; survey {look:.1f} s"

    with tempfile.TemporaryDirectory() as folder:
        house, packed = Path(folder, "house_1"), Path(folder, "house_1.zip")
        rows = write_ukdale(house, days, shuffled=True)
        yield measured("Shuffled", house)
        write_ukdale(house, days)
        yield measured("Sorted", house)
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for path in list(house.iterdir()):
                archive.write(path, path.name)
                path.unlink()
        yield measured("Zipped", packed)


def races() -> Iterator[Race]:
    from tests.real_data import FOLDER

    yield ukdale()
    yield ukdale(shuffled=True)
    if (path := FOLDER / "eco/02_plugs_csv.zip").exists():
        yield eco(path)
    yield from tables()


def described(each: Race) -> str:
    ratios = ", ".join(f"{ratio:.1f} × {name}" for name, ratio in each.ratios.items())
    return f"{each.work}: {each.rows:,} rows in {each.seconds:.2f} s; {ratios}"


if __name__ == "__main__":
    for line in billion() if "--billion" in sys.argv else map(described, races()):
        print(line, flush=True)
