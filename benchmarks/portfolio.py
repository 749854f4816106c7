"""The Portfolio page, for 10,000 simulated houses.

The server's CPU time for everything that the browser asks of it to draw a page. Only the houses
that a sample reads have readings. The rest have a summary and nothing else, as they need no more.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np

from analytics.analyses.programme_settings import SizingSettings
from analytics.ingest import Source
from analytics.portfolio.shapes import SHAPES
from analytics.portfolio.summary import Details, Figures, HouseSummary, TypedLink
from analytics.progress import silent
from benchmarks.meter import local_app
from benchmarks.timing import Table
from db.models import HouseRow, RunRow, new_id
from harness.dash_client import DashClient
from harness.fleets import write_fleet
from harness.stores import run_jobs
from services.houses import groups, studies
from services.intake.imports import import_now
from services.intake.plans import ImportPlan
from services.results import summaries
from services.runtime.cache import forget_everything
from services.runtime.settings import store
from services.views.groups import MOST_HOUSES

HOUSES, DAYS = 10_000, 90
_TYPES = ("TV", "light", "kettle", "toaster", "cooker", "computer", "dryer", "washing machine")


def simulated_summary(rng: np.random.Generator, **figures: float) -> HouseSummary:
    """A summary with these figures, and random others."""
    types, kw = [each for each in _TYPES if rng.random() < 0.8], rng.gamma(2, 0.2)
    links = [
        TypedLink(x, y, False, int(rng.integers(16)) << 18, rng.uniform(1, 4), 1.5, False)
        for x, y in combinations(types, 2)
        if rng.random() < 0.4
    ]
    record = date(2024, 1, 1), date(2024, 3, 30), "UTC", rng.uniform(0.8, 1), len(types)
    shape = SHAPES[rng.integers(len(SHAPES))]
    drawn = Figures(*record, len(links), shape, 20, kw, kw / 3, 2 * kw, "dryer", rng.random(), 83)
    details = Details(rng.random(24).round(4).tolist(), types, links)
    return HouseSummary(replace(drawn, **figures), details)  # type: ignore[arg-type]


def store_summaries(houses: dict[str, HouseSummary]) -> None:
    """Store houses with no readings. Their ids come last, so that no sample takes them."""
    ids = {name: f"zzz{new_id()}" for name in houses}
    empty = {"number": 1, "cause": "Made up", "summary": {}, "facts": {}, "conventions": {}}
    with store().writing() as session:
        session.add_all(
            HouseRow(id=id_, name=name, folded_name=name.casefold(), latest_run_id=id_)
            for name, id_ in ids.items()
        )
        session.flush()
        session.add_all(RunRow(id=id_, house_id=id_, **empty) for id_ in ids.values())
        session.add_all(summaries.row_of(id_, houses[name]) for name, id_ in ids.items())


def tables(folder: Path) -> Iterator[Table]:
    store().migrate()
    fleet = write_fleet(folder / "fleet.parquet", MOST_HOUSES, range(DAYS))
    import_now([Source(fleet, fleet.name)], ImportPlan(), silent)
    run_jobs("summary")
    studies.request(groups.members(groups.GroupChoice()), SizingSettings())
    start = time.process_time()
    run_jobs("study")
    study_ms = 1000 * (time.process_time() - start) / MOST_HOUSES
    rng = np.random.default_rng(0)
    store_summaries({f"House {n}": simulated_summary(rng) for n in range(HOUSES - MOST_HOUSES)})
    client = DashClient(meter := local_app())

    def visit(search: str, is_cold: bool = False) -> float:
        clear = forget_everything if is_cold else lambda: None
        opening = partial(client.open, "/portfolio", search)
        return min(meter.milliseconds(opening, clear) for _ in range(2 if is_cold else 4))

    def new_setting() -> float:
        openings = (partial(client.open, "/portfolio", f"?peak={hour}") for hour in (15, 16, 18))
        return min(meter.milliseconds(each, lambda: None) for each in openings)

    rows = [
        (f"Programme, from a sample of {MOST_HOUSES} not yet replayed", visit("", is_cold=True)),
        ("Programme, with a new setting", new_setting()),
        ("Programme", visit("")),
        ("Load shape", visit("?tab=load")),
        ("Tomorrow", visit("?tab=tomorrow")),
        ("Targeting", visit("?tab=targeting&target=5")),
        ("Houses, page 50 by predictability", visit("?tab=houses&sort=-predictability&page=50")),
        ("Houses, searched by name", visit("?tab=houses&name=123")),
        ("Recurring links", visit("?tab=links")),
        (f"The job for a whole group, for each house of 8 circuits and {DAYS} days", study_ms),
    ]
    yield Table([f"With {HOUSES:,} houses", "ms"], rows)
