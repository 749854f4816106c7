"""Queries on an upload of many houses: those that wait in its batches, and its report."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from sqlalchemy import Row, delete, exists, func, insert, literal, select, update
from sqlalchemy.orm import Session

from db.models import ArrivalRow, HouseReportRow, HouseRow, JobRow, Json


def add(session: Session, batch_id: str, arrivals: Mapping[str, bytes]) -> None:
    """Give a batch its houses, by what the files call them."""
    rows = [{"batch_id": batch_id, "name": name, "data": data} for name, data in arrivals.items()]
    session.connection().execute(insert(ArrivalRow), rows)


def arrivals(session: Session, batch_id: str) -> dict[str, bytes]:
    """A batch's houses, by what the files call them."""
    query = select(ArrivalRow.name, ArrivalRow.data).filter_by(batch_id=batch_id)
    return dict(session.execute(query.order_by(ArrivalRow.name)).all())


def names(session: Session, batch_id: str) -> Sequence[str]:
    """The names alone."""
    return session.scalars(select(ArrivalRow.name).filter_by(batch_id=batch_id)).all()


def move(session: Session, batch_id: str, which: Collection[str], to_batch_id: str) -> None:
    """Pass some of a batch's houses to another."""
    chosen = update(ArrivalRow).filter_by(batch_id=batch_id).where(ArrivalRow.name.in_(which))
    session.execute(chosen.values(batch_id=to_batch_id))


def empty(session: Session, batch_id: str) -> None:
    """Drop a batch's houses."""
    session.execute(delete(ArrivalRow).filter_by(batch_id=batch_id))


def dealt(session: Session, job_id: str) -> set[str]:
    """What the files call each house that is in a job's report, or in one of its batches."""
    waiting = select(ArrivalRow.name).join(JobRow).where(JobRow.parent_id == job_id)
    reported = select(HouseReportRow.source_id).filter_by(job_id=job_id)
    return set(session.scalars(waiting.union(reported)))  # in one query, as batches move houses


def report(session: Session, job_id: str, lines: Iterable[Json]) -> None:
    """Add lines to a job's report. One about a house that has been deleted names none."""
    rows = [{"job_id": job_id, **each} for each in lines]
    named = select(HouseRow.id).where(HouseRow.id.in_({row["house_id"] for row in rows}))
    stored = set(session.scalars(named.with_for_update(read=True, key_share=True)))
    if rows := [row if row["house_id"] in stored else row | {"house_id": None} for row in rows]:
        session.connection().execute(insert(HouseReportRow), rows)


def report_others(session: Session, job_id: str, outcome: str, detail: str) -> None:
    """Add a line for each stored house that the job's report lacks."""
    is_named = exists().where(
        HouseReportRow.job_id == job_id, HouseReportRow.house_id == HouseRow.id
    )
    lines = select(literal(job_id), literal(outcome), HouseRow.id, literal(detail))
    others = lines.where(~is_named).with_for_update(read=True, key_share=True)
    columns = ["job_id", "outcome", "house_id", "detail"]
    session.execute(insert(HouseReportRow).from_select(columns, others))


def counts(session: Session, job_id: str) -> Counter[str]:
    """How many houses a job's report has, by outcome."""
    query = select(HouseReportRow.outcome, func.count()).filter_by(job_id=job_id)
    return Counter(dict(session.execute(query.group_by(HouseReportRow.outcome)).all()))


def lines(
    session: Session, job_id: str, outcomes: Collection[str], limit: int | None = None
) -> Sequence[Row[str | None, str, str, str | None, str | None, str | None]]:
    """The source id, outcome, detail, house's id and name, and run of lines with these outcomes."""
    line = HouseReportRow
    source_id = func.coalesce(line.source_id, HouseRow.source_id).label("source_id")
    query = select(source_id, line.outcome, line.detail, line.house_id, HouseRow.name, line.run_id)
    chosen = query.outerjoin(HouseRow).where(line.job_id == job_id, line.outcome.in_(outcomes))
    return session.execute(chosen.order_by(source_id, line.id).limit(limit)).all()
