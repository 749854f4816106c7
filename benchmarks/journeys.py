"""Whole jobs, as an analyst meets them."""

import time
from collections.abc import Iterator
from pathlib import Path

import requests

from benchmarks.commands import Ended, coload, python
from benchmarks.timing import Table
from harness.files import four_appliances, write_large, write_table
from harness.large_house import DAYS, TIMEZONE
from harness.real_data import FOLDER
from harness.servers import Server

_ANALYZE = "import services.cli.analyzing"


def _figures(ended: Ended) -> list[float]:
    return [ended.seconds, ended.cpu, ended.peak_gb]


def commands(folder: Path) -> Iterator[list[object]]:
    """Each analysis starts as after an install, with nothing compiled."""
    yield ["`coload --help`", None, *_figures(min(coload("--help") for _ in range(3)))]
    imports = min(python("-c", _ANALYZE) for _ in range(3))
    yield ["The imports of `analyze`", None, *_figures(imports)]
    cases = {
        f"`analyze --models none`, 4 appliances × {days} days": (
            write_table(folder / f"{days}.csv", four_appliances(days)),
            "none",
        )
        for days in (28, 280)
    }
    if (eco := FOLDER / "eco/02_plugs_csv.zip").exists():
        cases["`analyze --models spmm`, the ECO 2 zip"] = eco, "spmm"
    for name, (path, models) in cases.items():
        words = "analyze", path, "--out", folder, "--models", models
        compiled = str(folder / f"compiled {path.stem}")
        first, later = (coload(*words, NUMBA_CACHE_DIR=compiled) for _ in range(2))
        yield [name, first.seconds, *_figures(later)]


def append(server: Server, days: int) -> float:
    """The median seconds from posting a day's file to having the new run's rules."""
    path = write_large(server.folder / "house.parquet", range(days))
    run = server.add(path, f"{days} days", timezone=TIMEZONE)
    api, times = f"{server.url}/api/v1", []
    for day in range(days, days + 5):
        path = write_large(server.folder / "day.csv", range(day, day + 1))
        start = time.perf_counter()
        files = {"file": (path.name, path.read_bytes())}
        job = requests.post(f"{api}/houses/{run.house_id}/data", files=files).json()
        while job["state"] in ("queued", "running"):
            time.sleep(0.02)
            job = requests.get(f"{api}/jobs/{job['id']}").json()
        rules = requests.get(f"{api}/houses/{run.house_id}/rules?limit=500").json()
        if rules["run"] != job["runs"][0]["run"]:
            raise RuntimeError("The rules are not the new run's.")
        times.append(time.perf_counter() - start)
    return sorted(times)[len(times) // 2]


def tables(folder: Path) -> Iterator[Table]:
    yield Table(
        ["Command", "First run, s", "Later runs, s", "CPU seconds", "Peak GB"],
        list(commands(folder)),
    )
    server = Server(folder)
    try:
        rows = [[f"{days:,} days", append(server, days)] for days in (31, DAYS)]
    finally:
        server.stop()
    yield Table(["A day of 52 appliances, added to", "Upload to fresh rules, s"], rows)
