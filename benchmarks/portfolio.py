"""The Portfolio page, for 1,000 houses with simulated summaries.

The server's CPU time for everything that the browser asks of it to draw a page.
"""

from collections.abc import Iterator
from datetime import date
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np

from analytics.flexibility.dependable import dependable
from analytics.model.clock import to_date, to_day
from analytics.model.json_values import to_json
from analytics.portfolio.summary import HouseSummary, RecentHours, TypedLink
from benchmarks.meter import local_app
from benchmarks.timing import Table
from db.models import HouseRow, ResultRow, RunRow, new_id
from harness.dash_client import DashClient
from services.results import summaries
from services.runs import RunSummary
from services.runtime.cache import forget_everything
from services.runtime.settings import store

HOUSES, DAYS = 1000, 365
FIRST_DAY = to_day(date(2025, 1, 1))
_TYPES = ("TV", "light", "kettle", "toaster", "cooker", "computer", "dryer", "washing machine")


def simulated_summary(rng: np.random.Generator, days: int = DAYS, late: int = 60) -> HouseSummary:
    """A house that joins up to `late` days late, shifts on some days, and may have an outage."""
    joins = int(rng.integers(late + 1))
    kw = rng.gamma(3, rng.uniform(0.05, 0.5), days - joins)
    kw *= rng.random(len(kw)) < rng.uniform(0.3, 1)
    kw[rng.integers(1, len(kw)) :][: int(rng.exponential(1.5))] = np.nan
    types = [each for each in _TYPES if rng.random() < 0.8]
    known = kw[~np.isnan(kw)]
    return HouseSummary(
        first_day=FIRST_DAY + joins,
        reduction_kw=kw,
        use_kw=2 * kw,
        celsius=np.full_like(kw, np.nan),
        dependable_kw=dependable(known),
        mean_kw=float(known.mean()),
        window_kw=float(known.mean()) + 0.4,
        rebound_kw=rng.random(),
        saving_a_day=float(known.mean()) * 0.5,
        moved=["dryer", "washing machine"],
        predictability=rng.random(),
        predicted_days=len(known),
        profile_kw=rng.random(24).round(4).tolist(),
        types=types,
        links=[
            TypedLink(x, y, False, int(rng.integers(16)) << 18, rng.uniform(1, 4), 1.5, False)
            for x, y in combinations(types, 2)
            if rng.random() < 0.4
        ],
        recent=RecentHours(FIRST_DAY + joins, rng.gamma(2, 0.3, (len(kw), 24)), np.zeros((0, 24))),
    )


def store_summaries(houses: dict[str, HouseSummary], zone: str = "UTC") -> None:
    """Houses that have a summary and no data at all, as the page must need none."""
    with store().writing() as session:
        for name, summary in houses.items():
            id_, run_id = new_id(), new_id()
            span = (
                to_date(summary.first_day),
                to_date(summary.first_day + len(summary.reduction_kw)),
            )
            coverage = summary.days / max(len(summary.reduction_kw), 1)
            record = to_json(RunSummary(zone, *span, 12, coverage, len(summary.links), None))
            for row in (
                HouseRow(id=id_, name=name, folded_name=name.casefold(), latest_run_id=run_id),
                RunRow(
                    id=run_id,
                    house_id=id_,
                    number=1,
                    cause="Made up",
                    summary=record,
                    facts={},
                    conventions={},
                ),
                ResultRow(
                    run_id=run_id,
                    kind="summary",
                    key=summaries.SUMMARY.key(summaries.Defaults()),
                    settings={},
                    data=summary.pack(),
                ),
            ):
                session.add(row)
                session.flush()


def tables(_folder: Path) -> Iterator[Table]:
    rng = np.random.default_rng(0)
    store().migrate()
    store_summaries({f"House {number}": simulated_summary(rng) for number in range(HOUSES)})
    client = DashClient(meter := local_app())

    def visit(path: str, search: str = "", is_cold: bool = False) -> float:
        clear = forget_everything if is_cold else summaries.choose.cache_clear
        return min(meter.milliseconds(partial(client.open, path, search), clear) for _ in range(5))

    rows = [
        ("Portfolio, summaries not yet read", visit("/portfolio", is_cold=True)),
        ("Portfolio", visit("/portfolio")),
        *(
            (f"Portfolio, with a target of {kw} kW", visit("/portfolio", f"?target={kw}"))
            for kw in (5, 50, 200)
        ),
        ("Houses, with the house switcher", visit("/")),
    ]
    yield Table([f"With {HOUSES:,} houses", "ms"], rows)
