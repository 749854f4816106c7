"""Each run's summary for the portfolio: made unasked, and read for all houses at once."""

from dataclasses import dataclass
from threading import Lock

import db.jobs
import db.results
from analytics.model.house import House
from analytics.model.json_values import from_json
from analytics.portfolio import target
from analytics.portfolio.summary import HouseSummary
from analytics.progress import Progress
from db.models import ACTIVE, HouseRow, JobState, Queue
from db.store import Transaction
from services.results.kinds import Basis, ResultKind
from services.runs import RunSummary
from services.runtime.cache import remembered
from services.runtime.settings import store


@dataclass(frozen=True)
class Defaults:
    """A run has one summary, so there is nothing to set."""


def _compute(house: House, _: Defaults, progress: Progress) -> HouseSummary:
    from analytics.portfolio.summarising import summarise  # Reading summaries needs no numba.

    return summarise(house, progress)


SUMMARY = ResultKind("summary", 8, "Summary", Queue.MODELS, Defaults, _compute, HouseSummary.unpack)
RENEWAL = "renewal"  # the kind of job that queues houses' results after a change of events
_STORED_AS = SUMMARY.name, SUMMARY.key(Defaults())
_loading = Lock()  # A page's callbacks arrive together. One loads, and the rest wait for it.


@dataclass(frozen=True, eq=False)
class Summarised:
    """A house with its latest run's summary."""

    id: str
    name: str
    run_id: str
    record: RunSummary
    summary: HouseSummary


@dataclass(frozen=True)
class Missing:
    """A house whose latest run has no summary."""

    name: str
    is_coming: bool
    error: str | None


def queue(session: Transaction, house: HouseRow, earlier_run_id: str | None = None) -> None:
    """Queue the summary of a house's latest run, in place of the run before's."""
    if earlier_run_id:
        earlier = Basis.earlier(session, house, earlier_run_id)
        SUMMARY.withdraw(session, earlier, Defaults(), running=True)
    if not SUMMARY.exists(session, Basis.latest(house), Defaults()):
        SUMMARY.submit(session, house, Basis.latest(house), Defaults())


def queue_outdated() -> None:
    """Queue a summary for each house that lacks one and has no job for it, as after an upgrade."""
    with store().reading() as session:
        house_ids = [
            house.id
            for house in db.results.houses_without(session, *_STORED_AS)
            if not db.jobs.find(session, subject=SUMMARY.subject(Basis.latest(house), Defaults()))
        ]
    _queue_each(house_ids)


def queue_missing() -> None:
    """Queue a summary for each house that lacks one, as its job failed or was cancelled."""
    with store().reading() as session:
        house_ids = [house.id for house in db.results.houses_without(session, *_STORED_AS)]
    _queue_each(house_ids)


def _queue_each(house_ids: list[str]) -> None:
    for house_id in house_ids:
        with store().writing(house_id) as session:
            if house := session.get(HouseRow, house_id):
                queue(session, house)


def missing() -> list[Missing]:
    """The houses whose latest run has no summary, by name."""
    with store().reading() as session:
        unfinished = db.jobs.find(session, kind=SUMMARY.name, state=(*ACTIVE, JobState.FAILED))
        jobs = {job.params["run_id"]: (job.state in ACTIVE, job.error) for job in unfinished}
        is_renewing = bool(db.jobs.find(session, kind=RENEWAL, state=ACTIVE))
        return [
            Missing(house.name, *jobs.get(house.latest_run_id, (is_renewing, None)))
            for house in db.results.houses_without(session, *_STORED_AS)
        ]


def summarised() -> tuple[Summarised, ...]:
    """Every house whose latest run has its summary, by name."""
    with store().reading() as session:
        version = db.results.latest_version(session, *_STORED_AS)
    with _loading:
        return _load(version)


choose = remembered(4)(target.select)


@remembered(1)
def _load(_version: object) -> tuple[Summarised, ...]:
    with store().reading() as session:
        rows = db.results.of_latest_runs(session, *_STORED_AS)
    return tuple(
        Summarised(id_, name, run_id, from_json(RunSummary, record), HouseSummary.unpack(packed))
        for id_, name, run_id, record, packed in rows
    )
