"""A simulated fleet's night: on SQLite by the command, and on Postgres by the API with two workers.

Each store takes two nights. The first is killed in the middle, and the second is measured.
"""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import requests
from sqlalchemy import func, select

from benchmarks.fleet_copies import copy_houses
from benchmarks.timing import Table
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
_SAMPLE_SECONDS = 0.25


@dataclass
class Used:
    """What some processes and their descendants used."""

    seconds: float = 0
    cpu: float = 0
    peak_gb: float = 0  # together, with shared pages counted once


@contextmanager
def watching(*pids: int) -> Iterator[Used]:
    def sample() -> tuple[float, float]:
        cpu = size = 0.0
        for pid in pids:
            with suppress(psutil.Error):
                for each in [root := psutil.Process(pid), *root.children(recursive=True)]:
                    cpu += sum(each.cpu_times()[:4])  # with its children that have ended
                    size += each.memory_full_info().pss
        return cpu, size / 1e9

    def follow() -> None:
        while not ended.wait(_SAMPLE_SECONDS):
            cpu, size = sample()
            used.cpu, used.peak_gb = max(used.cpu, cpu - before), max(used.peak_gb, size)

    used, ended, began, (before, _) = Used(), threading.Event(), time.perf_counter(), sample()
    threading.Thread(target=follow, daemon=True).start()
    yield used
    used.seconds = time.perf_counter() - began
    ended.set()


def coload(folder: Path, *words: object) -> Used:
    command = Command(folder, *words)
    with watching(command.process.pid) as used:
        if command.process.wait():
            raise RuntimeError(f"The command failed:\n{command.log.read_text()}")
    return used


def build(folder: Path, houses: int, days: int) -> Used:
    file = write_fleet(folder / "history.parquet", min(houses, IMPORTED), range(days))
    used = coload(folder, "import", file, "--house", "Home")
    copy_houses(houses)
    return used


def nights_had() -> dict[int, int]:
    """The number of houses that have had so many nights."""
    latest = select(RunRow.number - 1, func.count()).join(
        HouseRow, HouseRow.latest_run_id == RunRow.id
    )
    with store().reading() as session:
        return dict(session.execute(latest.group_by(RunRow.number)).all())


def await_middle(houses: int) -> None:
    until(lambda: time.sleep(0.1) or nights_had().get(1, 0) >= houses // 8, LIMIT_SECONDS)


def check_once(houses: int, nights: int) -> None:
    """Each house has one run for each night, and a summary that needs no job."""
    if nights_had() != {nights: houses} or summaries.missing() or list_jobs(state=ACTIVE):
        raise RuntimeError(f"Not every house had {nights} nights, and no more: {nights_had()}")


def store_bytes() -> int:
    """With Postgres's dead rows cleared, as its autovacuum would have by the next night."""
    if store().is_sqlite:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    else:
        query = "SELECT pg_database_size(current_database())"
    with store().engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        if not store().is_sqlite:
            connection.exec_driver_sql("VACUUM")
        return int(connection.exec_driver_sql(query).scalar_one())


def by_command(folder: Path, houses: int, nights: list[Path]) -> tuple[int, Used, int]:
    """Returns the houses that were done at the kill, and the second night's use and bytes."""
    killed = Command(folder, "import", nights[0], "--append")
    await_middle(houses)
    killed.kill()
    done = nights_had().get(1, 0)
    with store().writing() as session:  # The next command would wait a minute for a sign of life.
        for job in list_jobs(None, state=ACTIVE):
            session.get_one(JobRow, job.id).updated_at = now() - commands.SILENCE
    coload(folder, "import", nights[0], "--append")
    check_once(houses, 1)
    before = store_bytes()
    return done, coload(folder, "import", nights[1], "--append"), before


def by_workers(
    folder: Path, houses: int, nights: list[Path], postgres: Postgres
) -> tuple[int, Used, int]:
    users.add_user("feed", "analyst", secrets.token_urlsafe())
    token = {"Authorization": f"Bearer {tokens.new_api_token('nights', 'feed')}"}

    def send(night: Path) -> str:
        with night.open("rb") as file:
            answer = requests.post(
                f"{web.url}/api/v1/data", files={"file": file}, headers=token, timeout=600
            )
        answer.raise_for_status()
        return str(answer.json()["id"])

    def await_end(job_id: str) -> None:
        until(lambda: time.sleep(0.2) or not get_job(job_id).is_active, LIMIT_SECONDS)

    with ExitStack() as stack:
        web, workers = Gunicorn(folder, 1), [Command(folder, "worker") for _ in range(2)]
        stack.callback(lambda: [each.kill() for each in (web, *workers)])
        until(lambda: live_workers() == 2)
        job_id = send(nights[0])
        await_middle(houses)
        reader = next(each for each in workers if each.says(f"job={job_id}"))
        reader.kill()  # The worst to lose: it has the file open, as well as batches.
        done = nights_had().get(1, 0)
        workers[workers.index(reader)] = Command(folder, "worker")
        await_end(job_id)
        check_once(houses, 1)
        before, server = store_bytes(), Path(postgres.folder, "postmaster.pid").read_text()
        pids = int(server.split()[0]), *(each.process.pid for each in (web, *workers))
        with watching(*pids) as used:
            await_end(send(nights[1]))
    return done, used, before


def tables(folder: Path, houses: int, days: int) -> Iterator[Table]:
    nights = [
        write_fleet(folder / f"night{day}.csv", houses, range(day, day + 1), "circuits")
        for day in (days, days + 1)
    ]
    postgres, columns = Postgres(), []
    try:
        for url in "", postgres.new_database():
            with using({"DATABASE_URL": url}):
                built = build(folder, houses, days)
                if url:
                    done, used, before = by_workers(folder, houses, nights, postgres)
                else:
                    done, used, before = by_command(folder, houses, nights)
                check_once(houses, 2)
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
    finally:
        postgres.close()
    rows = [[name, *(each[name] for each in columns)] for name in columns[0]]
    yield Table(["A fleet", "SQLite, the command", "Postgres, two workers"], rows)
