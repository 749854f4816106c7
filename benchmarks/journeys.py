"""Whole jobs, as an analyst meets them: python -m benchmarks.journeys"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import requests

from benchmarks import ingest_peers
from benchmarks.ingest import timed
from benchmarks.large_house import DAYS, TIMEZONE
from tests.files import write_large
from tests.real_data import FOLDER
from tests.servers import ROOT, Server


def command(*words: object, **environment: str) -> tuple[float, float]:
    """A command's seconds from start to exit, and its peak memory in GB."""
    line = [sys.executable, "-m", "services.cli", *map(str, words)]
    start = time.perf_counter()
    process = subprocess.Popen(
        line, cwd=ROOT, env=os.environ | environment, stdout=subprocess.DEVNULL
    )
    _, status, used = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"coload {words[0]} failed")
    return time.perf_counter() - start, used.ru_maxrss / 2**20


def main_job(folder: Path) -> Iterator[str]:
    path = FOLDER / "eco/02_plugs_csv.zip"
    peer, _ = timed(lambda: ingest_peers.eco_pandas(path))
    for run in ("first run, compiling", "later runs"):
        cache = str(folder / "compiled")
        seconds, gb = command(
            "analyze", path, "--out", folder, "--models", "spmm", NUMBA_CACHE_DIR=cache
        )
        yield (
            f"ECO 2, zip to rules, clusters and SPMM ({run}): {seconds:.1f} s in {gb:.2f} GB. "
            f"pandas takes {peer / seconds:.1f} times as long just to read and resample it."
        )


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


def appends(folder: Path) -> Iterator[str]:
    server = Server(folder)
    try:
        month, years = append(server, 31), append(server, DAYS)
    finally:
        server.stop()
    yield (
        f"Appending a day of 52 appliances, upload to fresh rules: {years:.2f} s on 4.3 years, "
        f"{years / month:.2f} times the {month:.2f} s on one month."
    )


def lines() -> Iterator[str]:
    for part in (main_job, appends):
        with tempfile.TemporaryDirectory() as folder:
            yield from part(Path(folder))


if __name__ == "__main__":
    for line in lines():
        print(line, flush=True)
