"""Files to the stored minute grid, beside pandas and polars.

The peers stop at minute means in memory. Coload also finds the format, checks and reports on
the readings, and packs its blocks. Every peer's means must agree with Coload's.
"""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from analytics.ingest import Choices, Recording, Source, read
from analytics.model.blocks import read_minutes
from analytics.model.clock import MINUTES_A_DAY
from benchmarks import ingest_peers as peers
from benchmarks.timing import Table, timed
from harness.large_house import NAMES, START, large_upload, write_ukdale


@dataclass(frozen=True)
class Race:
    work: str
    rows: int
    seconds: float
    ratios: Mapping[str, float]  # each peer's time over Coload's


def imported(path: Path) -> Recording:
    [recording] = read([Source(path, path.name)], Choices())
    return recording


def race(work: str, path: Path, rivals: Mapping[str, peers.Peer], runs: int = 3) -> Race:
    took = timed(partial(imported, path), max(runs, 2))
    seconds, recording = took.seconds, took.result
    ours = [
        np.nanmean(read_minutes(recording.blocks, each.name, each.start, each.end), dtype=float)
        for each in recording.channels
    ]
    ratios = {}
    for name, peer in rivals.items():
        theirs = timed(partial(peer, path), runs)
        if (minutes := theirs.result) is not None:
            means = [np.nanmean(each, dtype=float) for each in minutes]
            np.testing.assert_allclose(sorted(means), sorted(ours), rtol=1e-4, err_msg=name)
        ratios[name] = theirs.seconds / seconds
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


def sheets(days: int = 730) -> Iterator[Race]:
    channels, blocks = large_upload(range(days))
    end = START + days * MINUTES_A_DAY
    time = pl.Series(np.arange(START, end) * 60_000).cast(pl.Datetime("ms"))
    columns = {each.name: read_minutes(blocks, each.name, START, end) for each in channels}
    wide = pl.DataFrame({"time": time, **columns}).fill_nan(None)
    long = wide[: len(wide) // 6].unpivot(index="time", variable_name="appliance").drop_nulls()
    short = wide[: len(wide) // 18].select("time", *NAMES[:20])
    # Twice the days, so that it is large enough to time.
    quarters = wide.gather_every(15)
    later = quarters.with_columns(pl.col("time") + pl.duration(days=days))
    as_csv = partial(pl.DataFrame.write_csv, datetime_format="%Y-%m-%d %H:%M:%S")
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, each) for each in ("w.csv", "l.csv", "w.parquet", "w.xlsx")]
        as_csv(wide, paths[0])
        as_csv(long.sort("time"), paths[1])
        wide.write_parquet(paths[2])
        short.write_excel(paths[3])
        yield race("Wide CSV", paths[0], {"pandas": peers.wide_pandas})
        as_csv(pl.concat([quarters, later]), paths[0])
        yield race("Wide CSV, 15-minute rows", paths[0], {"pandas": peers.wide_pandas})
        yield race("Long CSV", paths[1], {"pandas": peers.long_pandas})
        yield race("Parquet", paths[2], {"pandas": peers.parquet_pandas})
        yield race("Excel", paths[3], {"pandas": peers.excel_pandas})


def races() -> Iterator[Race]:
    from harness.real_data import FOLDER

    yield ukdale()
    yield ukdale(shuffled=True)
    if (path := FOLDER / "eco/02_plugs_csv.zip").exists():
        yield eco(path)
    yield from sheets()


def tables(_folder: Path) -> Iterator[Table]:
    rivals = ("pandas", "polars", "polars, parsing alone")
    yield Table(
        ["File", "Rows", "Seconds", *(f"× {each}" for each in rivals)],
        [[each.work, each.rows, each.seconds, *map(each.ratios.get, rivals)] for each in races()],
    )
