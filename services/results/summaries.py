"""Each run's summary for the portfolio: made unasked, and read for all houses at once."""

from dataclasses import dataclass
from threading import Lock

from sqlalchemy import select
from sqlalchemy.orm import Session

from analytics.model.house import House
from analytics.model.json_values import from_json
from analytics.portfolio import target
from analytics.portfolio.summary import HouseSummary
from analytics.progress import Progress
from db.models import ACTIVE, HouseRow, JobRow, ResultRow, RunRow
from services.jobs.records import Lane
from services.results.kinds import ResultKind
from services.runs import RunSummary
from services.runtime.memory import remembered
from services.runtime.settings import store


@dataclass(frozen=True)
class Defaults:
    """A run has one summary, so there is nothing to set."""


def _compute(house: House, _: Defaults, progress: Progress) -> HouseSummary:
    from analytics.portfolio.summarising import summarise  # Reading summaries needs no numba.

    return summarise(house, progress)


SUMMARY = ResultKind("summary", "Summary", Lane.MODELS, Defaults, _compute, HouseSummary.unpack)
_OF_LATEST_RUN = (ResultRow.run_id == HouseRow.latest_run_id) & (ResultRow.kind == SUMMARY.name)
_loading = Lock()  # A page's callbacks arrive together. One loads, and the rest wait for it.


@dataclass(frozen=True, eq=False)
class Summarised:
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


def queue(session: Session, house: HouseRow, earlier_run_id: str | None = None) -> None:
    if earlier_run_id:
        SUMMARY.withdraw(session, earlier_run_id, Defaults(), running=True)
    SUMMARY.submit(session, house, house.latest_run_id, Defaults(), asked=False)


def queue_missing() -> None:
    """For houses whose job failed or was cancelled."""
    query = select(HouseRow).outerjoin(ResultRow, _OF_LATEST_RUN).where(ResultRow.run_id.is_(None))
    with store().writing() as session:
        for house in session.scalars(query).all():
            queue(session, house)


def missing() -> list[Missing]:
    houses = (
        select(HouseRow.name, HouseRow.latest_run_id)
        .outerjoin(ResultRow, _OF_LATEST_RUN)
        .where(ResultRow.run_id.is_(None))
        .order_by(HouseRow.folded_name)
    )
    unfinished = select(JobRow.subject, JobRow.state, JobRow.error).where(
        JobRow.kind == SUMMARY.name, JobRow.state.in_(ACTIVE) | JobRow.error.is_not(None)
    )
    with store().reading() as session:
        jobs = {at: (state in ACTIVE, error) for at, state, error in session.execute(unfinished)}
        return [
            Missing(name, *jobs.get(SUMMARY.subject(run_id, Defaults()), (False, None)))
            for name, run_id in session.execute(houses)
        ]


def summarised() -> tuple[Summarised, ...]:
    """Every house whose latest run has its summary, by name."""
    query = select(HouseRow.latest_run_id, HouseRow.name).join(ResultRow, _OF_LATEST_RUN)
    with store().reading() as session:
        version = frozenset(map(tuple, session.execute(query)))
    with _loading:
        return _load(version)


choose = remembered(4)(target.select)


@remembered(1)
def _load(_version: object) -> tuple[Summarised, ...]:
    query = (
        select(HouseRow.id, HouseRow.name, RunRow.id, RunRow.summary, ResultRow.data)
        .join(RunRow, RunRow.id == HouseRow.latest_run_id)
        .join(ResultRow, _OF_LATEST_RUN)
        .order_by(HouseRow.folded_name)
    )
    with store().reading() as session:
        rows = session.execute(query).all()
    return tuple(
        Summarised(id_, name, run_id, from_json(RunSummary, record), HouseSummary.unpack(packed))
        for id_, name, run_id, record, packed in rows
    )
