"""A simulated fleet's night: on SQLite by the command, and on Postgres by the API with two workers.

The night is killed part of the way through, and is measured with its recovery.
"""

import secrets
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import requests
from sqlalchemy import func, select

from benchmarks.fleet_copies import copy_houses
from benchmarks.timing import Table
from benchmarks.watching import Used, watching
from db.models import ACTIVE, HouseRow, JobRow, RunRow, now
from harness.fleets import write_fleet
from harness.stores import Postgres, using
from harness.workers import Command, Gunicorn, until
from services.access import tokens, users
from services.intake import commands
from services.jobs.records import get_job, list_jobs, live_workers
from services.results import summaries
from services.runtime.settings import store

IMPORTED = 250  # houses. The others are copies of them, which is a hundred times as quick.
LIMIT_SECONDS = 3600  # for any wait
_POLL_SECONDS = 1


def coload(folder: Path, *words: object) -> None:
    command = Command(folder, *words)
    if command.process.wait():
        raise RuntimeError(f"The command failed:\n{command.log.read_text()}")


def build(folder: Path, history: Path, houses: int) -> Used:
    with watching() as used:
        coload(folder, "import", history, "--house", "Home")
    copy_houses(houses)
    return used


def nights_had() -> dict[int, int]:
    """The number of houses that have had so many nights."""
    latest = select(RunRow.number - 1, func.count()).join(
        HouseRow, HouseRow.latest_run_id == RunRow.id
    )
    with store().reading() as session:
        return dict(session.execute(latest.group_by(RunRow.number)).all())


def await_middle(houses: int, is_going: Callable[[], bool]) -> None:
    def has_come() -> bool:
        time.sleep(_POLL_SECONDS)
        return not is_going() or nights_had().get(1, 0) >= houses // 8

    until(has_come, LIMIT_SECONDS)


def check_once(houses: int) -> None:
    """Each house has one run for the night, and a summary that needs no job."""
    if nights_had() != {1: houses} or summaries.missing() or list_jobs(state=ACTIVE):
        raise RuntimeError(f"Not every house had its night exactly once: {nights_had()}")


def store_bytes() -> int:
    """Without the room of Postgres's dead rows, which the next night uses again."""
    if store().is_sqlite:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    else:
        query = "SELECT pg_database_size(current_database())"
    with store().engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        if not store().is_sqlite:
            connection.exec_driver_sql("VACUUM (FULL, ANALYZE)")
        return int(connection.exec_driver_sql(query).scalar_one())


def by_command(folder: Path, houses: int, night: Path) -> tuple[int, Used]:
    """Returns the houses that were done at the kill, and what the whole night used."""
    with watching() as used:
        killed = Command(folder, "import", night, "--append")
        await_middle(houses, lambda: killed.process.poll() is None)
        killed.kill()
        done = nights_had().get(1, 0)
        with store().writing() as session:  # Or the next would wait a minute for a sign of life.
            for job in list_jobs(None, state=ACTIVE):
                session.get_one(JobRow, job.id).updated_at = now() - commands.SILENCE
        coload(folder, "import", night, "--append")
    return done, used


def by_workers(folder: Path, houses: int, night: Path, postgres: Postgres) -> tuple[int, Used]:
    """As `by_command`. A new worker takes the place of the one that is killed."""
    users.add_user("feed", "analyst", secrets.token_urlsafe())
    token = {"Authorization": f"Bearer {tokens.new_api_token('nights', 'feed')}"}

    def send() -> str:
        with night.open("rb") as file:
            answer = requests.post(
                f"{web.url}/api/v1/data", files={"file": file}, headers=token, timeout=600
            )
        answer.raise_for_status()
        return str(answer.json()["id"])

    server = int(Path(postgres.folder, "postmaster.pid").read_text().split()[0])
    with ExitStack() as stack:
        web, workers = Gunicorn(folder, 1), [Command(folder, "worker") for _ in range(2)]
        stack.callback(lambda: [each.kill() for each in (web, *workers)])
        until(lambda: live_workers() == 2)
        with watching(server) as used:
            job_id = send()
            await_middle(houses, lambda: get_job(job_id).is_active)
            reader = next(each for each in workers if each.says(f"job={job_id}"))
            reader.kill()  # The worst to lose: it has the file open, as well as batches.
            done = nights_had().get(1, 0)
            workers[workers.index(reader)] = Command(folder, "worker")
            until(lambda: time.sleep(_POLL_SECONDS) or not get_job(job_id).is_active, LIMIT_SECONDS)
    return done, used


def tables(folder: Path, houses: int, days: int) -> Iterator[Table]:
    history = write_fleet(folder / "history.parquet", min(houses, IMPORTED), range(days))
    night = write_fleet(folder / "night.csv", houses, range(days, days + 1), "circuits")
    postgres, columns = Postgres(), []
    try:
        for url in "", postgres.new_database():
            with using({"DATABASE_URL": url}):
                built, before = build(folder, history, houses), store_bytes()
                if url:
                    done, used = by_workers(folder, houses, night, postgres)
                else:
                    done, used = by_command(folder, houses, night)
                check_once(houses)
                columns.append(
                    {
                        "Houses × days of 8 circuits": f"{houses:,} × {days:,}",
                        "A new house, CPU ms": 1000 * built.cpu / min(houses, IMPORTED),
                        "A night, seconds": used.seconds,
                        "A house's night, CPU ms": 1000 * used.cpu / houses,
                        "Peak GB, all processes": used.peak_gb,
                        "Added to the store, kB a house": (store_bytes() - before) / houses / 1000,
                        "Done at the kill / had that night once": f"{done:,} / {houses:,}",
                    }
                )
                print(columns[-1], file=sys.stderr, flush=True)  # The next takes minutes more.
    finally:
        postgres.close()
    rows = [[name, *(each[name] for each in columns)] for name in columns[0]]
    yield Table(["A fleet", "SQLite, the command", "Postgres, two workers"], rows)
