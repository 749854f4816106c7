"""Every control, page, export and API call, on the large house and on a tenth of its days.

Times are the CPU that the Flask app spends on all the requests that one gesture sets off.
"""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np

from benchmarks.browser import crowded_pages, in_chromium
from benchmarks.commands import coload
from benchmarks.controls import Change, Changes, changes
from benchmarks.meter import Meter, local_app
from benchmarks.timing import Table
from db.models import JobState
from harness.dash_client import DashClient
from harness.files import write_crowded, write_large
from harness.large_house import DAYS, TIMEZONE
from harness.stores import import_file, run_jobs
from services.jobs.records import cancel, list_jobs
from services.results import summaries
from services.runs import Run
from services.runtime.cache import forget_everything, views
from services.runtime.settings import store
from services.views.query import as_text, house_path
from services.views.rules.query import DAY_FIELDS, PERIOD_FIELDS
from services.views.stored import follow_on_counts

_DAYS = {*DAY_FIELDS, *PERIOD_FIELDS}
_CALLS = (
    "",
    "/rules",
    "/rules?preset=paper&limit=100000",
    "/follow-on",
    "/clusters",
    "/scores",
    "/forecast",
    "/readings.csv?step=1d",
)


@dataclass(frozen=True)
class Visit:
    """One page of one run."""

    meter: Meter
    client: DashClient
    run: Run
    page: str

    def open(self, link: Change) -> None:
        search = urlencode({field: as_text(value) for field, value in link.items()})
        self.client.open(house_path(self.run.house_id, self.page), search and f"?{search}")

    def first_open(self) -> float:
        return min(
            self.meter.milliseconds(partial(self.open, {}), forget_everything) for _ in range(2)
        )

    def changes(self, link: Change, tried: list[Change], is_emptied: bool) -> Iterator[float]:
        """Each from the page as it opened. With `is_emptied`, what that cached is dropped."""
        forget_views()
        self.open(link)
        opened, store = self.client.components, f"{self.page}-view"
        for change in tried:
            self.client.components = deepcopy(opened)
            gesture = partial(self.client.change, f"{self.page}-change", data=change)
            yield self.meter.milliseconds(gesture, forget_views if is_emptied else None)
            if self.client.components[store] == opened[store]:
                raise RuntimeError(f"{change} changes nothing on {self.page}.")

    def exports(self, link: Change) -> dict[str, float]:
        self.open(link)
        buttons = [id_ for id_ in self.client.components if id_.endswith(("-csv", "-excel"))]
        return {
            id_: self.meter.milliseconds(partial(self.client.change, id_, n_clicks=1))
            for id_ in buttons
            if "readings" not in id_  # The large house is over the limit, at the usual step.
        }


def forget_views() -> None:
    views().clear()
    follow_on_counts.cache_clear()


def stored_house(folder: Path, days: int) -> Run:
    path = write_large(folder / "house.parquet", range(days))
    run = import_file(path, f"{days} days", models=True, timezone=TIMEZONE)
    run_jobs()
    run_jobs()  # The forecaster is queued once the SPMM is stored.
    return run


def _changes(run: Run) -> dict[str, Changes]:
    return changes(run.info.summary.first_day, run.info.summary.last_day)


def _controls(
    meter: Meter, client: DashClient, run: Run, is_emptied: bool = False
) -> dict[str, list[Any]]:
    rows = {}
    for page, links in _changes(run).items():
        visit = Visit(meter, client, run, page)
        for name, moves_days in (page.title(), False), (f"{page.title()}, other days", True):
            group = []
            for link, every in links:
                if tried := [each for each in every if _DAYS.isdisjoint(each) != moves_days]:
                    group += zip(visit.changes(link, tried, is_emptied), tried, strict=True)
            if group:
                slowest, change = max(group, key=lambda each: each[0])
                usual = np.percentile([ms for ms, _ in group], [50, 95])
                rows[name] = [len(group), *usual, f"{slowest:,.0f} (`{next(iter(change))}`)"]
    return rows


def _others(meter: Meter, client: DashClient, run: Run) -> dict[str, float]:
    times, exports = {}, {}
    for page, links in (_changes(run) | {"report": []}).items():
        visit = Visit(meter, client, run, page)
        times[f"First open of {page.title()}"] = visit.first_open()
        for link, _ in links:
            exports = visit.exports(link) | exports
    for kind in ("CSV", "Excel"):
        own = {id_: ms for id_, ms in exports.items() if id_.endswith(kind.lower())}
        times[f"Median {kind} export"] = float(np.median(list(own.values())))
        times[f"Slowest {kind} export"] = max(own.values())
    for call in _CALLS:
        ask = partial(meter.get, f"/api/v1/houses/{run.house_id}{call}")
        times[f"`GET /houses/ID{call}`"] = min(
            meter.milliseconds(ask, forget_views) for _ in range(2)
        )
    return times


def at_the_server(tenth: Run, whole: Run) -> Iterator[Table]:
    meter = local_app()
    client = DashClient(meter)
    small_work, large_work = (_others(meter, client, run) for run in (tenth, whole))
    small, large = (_controls(meter, client, run) for run in (tenth, whole))
    emptied = _controls(meter, client, whole, is_emptied=True)
    yield Table(
        [
            "Controls of",
            "Changes",
            "Median ms",
            "95th percentile",
            "Slowest",
            "95th, cache emptied",
            "95th, on a tenth",
        ],
        [[name, *row, emptied[name][2], small[name][2]] for name, row in large.items()],
    )
    yield Table(
        ["Request", "ms", "On a tenth", "Growth"],
        [[name, ms, small_work[name], ms / small_work[name]] for name, ms in large_work.items()],
    )


def tables(folder: Path) -> Iterator[Table]:
    store().migrate()
    tenth, whole = (stored_house(folder, days) for days in (DAYS // 10, DAYS))
    yield from at_the_server(tenth, whole)
    yield from in_chromium(folder, whole)
    yield from crowded(folder)


def crowded(folder: Path) -> Iterator[Table]:
    """A year of 500 channels, on the pages and by the command."""
    path = write_crowded(folder / "crowded.parquet", channels=500, days=365)
    run = import_file(path, "Crowded", models=True, timezone=TIMEZONE)
    run_jobs(summaries.KIND)
    for job in list_jobs(state=JobState.QUEUED):  # or the server would train while it is timed
        cancel(job.id)
    yield crowded_pages(folder, run)
    ended = coload("analyze", path, "--models", "none", "--out", folder / "crowded")
    row = ["`analyze --models none`", ended.seconds, ended.cpu, ended.peak_gb]
    yield Table(["With 500 channels", "Seconds", "CPU seconds", "Peak GB"], [row])
