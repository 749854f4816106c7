"""The lists of a fleet's houses and jobs. Each simulated house has a tag and a job.

The CPU time of the app and of Postgres, and the bytes, for all that the browser asks to draw one.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import psutil
from sqlalchemy import text

from analytics.ingest import Source
from analytics.progress import silent
from benchmarks.fleet_copies import copy_houses
from benchmarks.meter import Meter, local_app
from benchmarks.timing import Table
from harness.dash_client import DashClient
from harness.fleets import house_id, write_fleet
from harness.many_jobs import add_summary_jobs
from harness.stores import Postgres, run_jobs, using
from harness.workers import staged
from services.houses.catalog import find_house
from services.houses.tags import change_tags, houses_tagged
from services.intake.imports import import_now, request_survey
from services.intake.plans import ImportPlan
from services.runtime.settings import store

ORIGINALS, DAYS, FEEDERS, REVIEWED = 21, 30, 50, 2_000
TRIES = 5

_Gesture = Callable[[], list[Any]]


def tables(folder: Path, houses: int) -> Iterator[Table]:
    fleet = write_fleet(folder / "fleet.parquet", ORIGINALS, range(DAYS))
    night = write_fleet(folder / "night.parquet", REVIEWED, range(DAYS, DAYS + 1), "meters")
    postgres, columns = Postgres(), []
    try:
        for url in ("", postgres.new_database()):
            with using({"DATABASE_URL": url}):
                _fill(fleet, houses)
                gestures = _gestures(DashClient(meter := local_app()), night)
                columns.append([_measured(each, meter, postgres) for each in gestures.values()])
    finally:
        postgres.close()
    found = zip(gestures, *columns, strict=True)
    rows = [(name, on_sqlite, ms, kb) for name, (on_sqlite, _), (ms, kb) in found]
    yield Table([f"Lists of {houses:,} houses", "SQLite, ms", "Postgres, ms", "kB"], rows)


def _fill(fleet: Path, houses: int) -> None:
    import_now([Source(fleet, fleet.name)], ImportPlan(), silent)
    copy_houses(houses, is_whole=False)
    ids = houses_tagged(())
    for feeder in range(FEEDERS):
        change_tags(ids[feeder::FEEDERS], [f"Feeder {feeder}"])
    add_summary_jobs(["done"] * 8 + ["queued", "failed"])
    if not store().is_sqlite:
        with store().writing() as session:
            session.execute(text("ANALYZE"))  # as autovacuum soon would


def _gestures(client: DashClient, night: Path) -> dict[str, _Gesture]:
    survey = request_survey([staged(night)], ImportPlan())
    run_jobs("survey")
    house, visit = find_house(house_id(0)), partial(partial, client.open)
    api = "/api/v1/houses?limit=100&offset=9000"
    return {
        "Houses": visit("/"),
        "Houses, page 400": visit("/", "?page=400"),
        "Houses, searched": visit("/", "?name=feeder+7"),
        "Typing in the switcher": partial(client.change, "house-search", data="109"),
        "Jobs": visit("/jobs"),
        "Jobs, searched and on page 3": visit("/jobs", "?find=109&ended=3"),
        f"The review of a night's file of {REVIEWED:,} houses": visit(f"/imports/{survey.id}"),
        "A house's Data page": visit(f"/houses/{house}/data"),
        "The Portfolio's houses, page 50": visit("/portfolio", "?tab=houses&page=50"),
        "`GET /houses`, 100 from the 9,000th": lambda: [client.http.get(api)],
    }


def _measured(gesture: _Gesture, meter: Meter, postgres: Postgres) -> tuple[float, float]:
    """The mean milliseconds of a few tries after the first, and the kB."""
    size, before = sum(len(each.data) for each in gesture()), _cpu_seconds(postgres)
    in_app = sum(meter.milliseconds(gesture) for _ in range(TRIES))
    return (in_app + 1000 * (_cpu_seconds(postgres) - before)) / TRIES, size / 1000


def _cpu_seconds(postgres: Postgres) -> float:
    """Of the connections, and of the processes for parallel queries, which have ended."""
    server = psutil.Process(int(Path(postgres.folder, "postmaster.pid").read_text().split()[0]))
    clients = (each for each in server.children() if "test_" in " ".join(each.cmdline()))
    return sum(sum(each.cpu_times()[:4]) for each in (server, *clients))
