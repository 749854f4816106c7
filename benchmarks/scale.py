"""A shared server under load, on a Postgres of its own.

The analysts, the web processes, the workers and the database all share this computer.
"""

import random
import secrets
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import requests

from analytics.simulation import SAMPLE_NAME, SAMPLE_TIMEZONE, write_sample
from benchmarks.timing import Table
from db.models import ACTIVE
from harness.dash_client import DashClient, is_fault
from harness.files import four_appliances, write_large, write_table
from harness.large_house import TIMEZONE
from harness.stores import Postgres, import_file, using
from harness.workers import Command, Gunicorn, queue_import, until
from services.access import users
from services.houses.catalog import list_houses
from services.jobs.records import cancel, get_job, list_jobs, live_workers

ANALYSTS, PAGES_EACH, DAYS, HOUSES = 20, 10, 730, 200
THINKING_SECONDS = 5, 15
PAGES = ["overview", "rules", "rules", "rules", "clusters", "appliances", "data"]
LIMIT_SECONDS = 1800  # for any wait


class Analyst:
    """Signed in, with a connection of their own. Every answer is timed."""

    def __init__(self, url: str, name: str) -> None:
        password = secrets.token_urlsafe()
        users.add_user(name, "analyst", password)
        self._url, self._http = url, requests.Session()
        form = {"name": name, "password": password}
        answer = requests.post(f"{url}/login", form, allow_redirects=False, timeout=120)
        # A client sends a secure cookie only over HTTPS, which a proxy would add.
        self._http.headers["Cookie"] = answer.headers["Set-Cookie"].partition(";")[0]
        self.requests: list[float] = []
        self.pages: list[float] = []
        self.errors = 0
        self._dash = DashClient(self)
        self.requests.clear()

    def get(self, path: str) -> requests.Response:
        return self._ask("GET", path)

    def post(self, path: str, json: Any) -> requests.Response:
        return self._ask("POST", path, json)

    def _ask(self, method: str, path: str, body: Any = None) -> requests.Response:
        began = time.perf_counter()
        answer = self._http.request(method, self._url + path, json=body, timeout=60)
        self.requests.append(time.perf_counter() - began)
        self.errors += is_fault(answer)
        return answer

    def browse(self, seed: int, house_ids: list[str], pages: int) -> None:
        chance = random.Random(seed)
        time.sleep(chance.uniform(0, THINKING_SECONDS[1]))
        for left in reversed(range(pages)):
            page, began = chance.choice(PAGES), time.perf_counter()
            filters = f"?hour={chance.randrange(24)}&days={chance.choice(['weekdays', 'weekends'])}"
            path = f"/houses/{chance.choice(house_ids)}/{page}"
            try:
                self._dash.open(path, filters if page == "rules" else "")
            except requests.RequestException:
                self.errors += 1
            self.pages.append(time.perf_counter() - began)
            time.sleep(chance.uniform(*THINKING_SECONDS) if left else 0)


def browsing(folder: Path, stack: ExitStack) -> Iterator[tuple[str, object]]:
    web = Gunicorn(folder)
    stack.callback(web.kill)
    _start_workers(folder, stack, 1)
    write_sample(sample := folder / "sample.parquet")
    large = write_large(folder / "large.csv", range(DAYS))
    house_ids = [
        import_file(sample, SAMPLE_NAME, timezone=SAMPLE_TIMEZONE).house_id,
        import_file(large, "Large", timezone=TIMEZONE).house_id,
    ]
    analysts = [Analyst(web.url, f"analyst{number}") for number in range(ANALYSTS)]
    finished = threading.Event()

    def keep_importing() -> int:
        """One import is always under way, and the next is uploaded meanwhile."""
        jobs = [first]
        while not finished.is_set():
            jobs.append(queue_import(large, timezone=TIMEZONE))
            until(lambda: finished.wait(0.2) or not get_job(jobs[-2].id).is_active, LIMIT_SECONDS)
        states = Counter(get_job(job.id).state for job in jobs)
        if states["failed"]:
            raise RuntimeError("An import failed.")
        return states["done"]

    first = queue_import(large, timezone=TIMEZONE)
    until(lambda: get_job(first.id).stages, LIMIT_SECONDS)
    with ThreadPoolExecutor(len(analysts) + 1) as pool:
        importing = pool.submit(keep_importing)
        try:
            list(
                pool.map(
                    lambda n: analysts[n].browse(n, house_ids, PAGES_EACH), range(len(analysts))
                )
            )
        finally:
            finished.set()
    yield "Size of each import, MB", large.stat().st_size / 10**6
    yield "Imports that ended meanwhile", importing.result()
    yield "Errors", sum(each.errors for each in analysts)
    for label, seconds in {
        "Requests": [each for analyst in analysts for each in analyst.requests],
        "Whole pages, a request at a time": [
            each for analyst in analysts for each in analyst.pages
        ],
    }.items():
        figures = " / ".join(
            f"{1000 * each:,.0f}" for each in np.percentile(seconds, [50, 95, 100])
        )
        yield f"{label}: median / 95th percentile / slowest, ms", figures


def backlog(folder: Path, stack: ExitStack) -> Iterator[tuple[str, object]]:
    workers = _start_workers(folder, stack, 2)
    file, began = write_table(folder / "small.parquet", four_appliances()), time.perf_counter()
    ids = [queue_import(file, f"House {number}").id for number in range(HOUSES)]

    def all_ended() -> bool:
        time.sleep(0.5)
        active = list_jobs(state=ACTIVE, limit=10 * len(ids))
        for job in active:
            if job.kind != "import":  # Models are not what is measured here.
                cancel(job.id)
        return not any(job.kind == "import" for job in active)

    until(all_ended, LIMIT_SECONDS)
    seconds, logs = time.perf_counter() - began, [each.log.read_text() for each in workers]
    begun = np.array([[log.count(f"job={id_} kind=import") for id_ in ids] for log in logs])
    once = sum(
        get_job(id_).is_done and times == 1 for id_, times in zip(ids, begun.sum(0), strict=True)
    )
    runs = [house.latest.number for house in list_houses()]
    yield f"A backlog of {len(ids)} houses over two workers, seconds", seconds
    yield "Houses that each worker took", " and ".join(map(str, begun.sum(1)))
    yield "Mined exactly once / houses / runs", f"{once} / {len(runs)} / {sum(runs)}"


def _start_workers(folder: Path, stack: ExitStack, count: int) -> list[Command]:
    workers = [Command(folder, "worker") for _ in range(count)]
    for worker in workers:
        stack.callback(worker.kill)
    until(lambda: live_workers() == count)
    return workers


def tables(_folder: Path) -> Iterator[Table]:
    postgres, rows = Postgres(), list[tuple[str, object]]()
    try:
        for part in (browsing, backlog):
            with ExitStack() as stack:
                folder = stack.enter_context(tempfile.TemporaryDirectory())
                stack.enter_context(using({"DATABASE_URL": postgres.new_database()}))
                rows += part(Path(folder), stack)
    finally:
        postgres.close()
    yield Table([f"{ANALYSTS} analysts, {PAGES_EACH} pages each", "Result"], rows)
