"""Queries on stored results. A result is named by its run, its kind and its key."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, Row, func, insert, literal, select
from sqlalchemy.orm import Session

from db.models import HouseRow, Json, ResultRow, RunRow


def packed(session: Session, run_id: str, kind: str, key: str) -> bytes | None:
    """The stored bytes of a result that was computed from this run, if there is one."""
    return session.scalar(select(ResultRow.data).filter_by(run_id=run_id, kind=kind, key=key))


def newest_first(
    session: Session, house_id: str, up_to: int, kind: str, key: str
) -> Sequence[Row[RunRow, str]]:
    """A house's runs up to a number that computed this result under any events, with its key."""
    is_it = (ResultRow.kind == kind) & ResultRow.key.startswith(key) & ResultRow.kept_from.is_(None)
    query = select(RunRow, ResultRow.key).join(ResultRow).where(is_it)
    query = query.where(RunRow.house_id == house_id, RunRow.number <= up_to)
    return session.execute(query.order_by(RunRow.number.desc())).all()


def of_runs(session: Session, run_ids: Collection[str]) -> Sequence[ResultRow]:
    """Every result of these runs."""
    return session.scalars(select(ResultRow).where(ResultRow.run_id.in_(run_ids))).all()


def share(session: Session, result: ResultRow, run_id: str, key: str) -> None:
    """Let a later run use a result, whose bytes stay with the run that it was computed from."""
    at = {"run_id": run_id, "kind": result.kind, "key": key}
    session.add(ResultRow(**at, settings=result.settings, kept_from=result.source_id, data=b""))


def copy(session: Session, from_run_id: str, to_run_id: str, kinds: Sequence[str] = ()) -> None:
    """Give a run the results of another with the same data and settings: all, or of some kinds."""
    kept = [each for each in ResultRow.__table__.columns if each.name != "run_id"]
    rows = select(literal(to_run_id), *kept).where(ResultRow.run_id == from_run_id)
    rows = rows.where(ResultRow.kind.in_(kinds)) if kinds else rows
    session.execute(insert(ResultRow).from_select(["run_id", *(each.name for each in kept)], rows))


def size(session: Session, run_ids: Sequence[str]) -> int:
    """The bytes that these runs' results take."""
    query = select(func.sum(func.length(ResultRow.data))).where(ResultRow.run_id.in_(run_ids))
    return session.scalar(query) or 0


def houses_without(session: Session, kind: str, key: str) -> Sequence[HouseRow]:
    """The houses whose latest run lacks this result, in order of name."""
    query = select(HouseRow).outerjoin(ResultRow, _of_latest_run(kind, key))
    lacking = query.where(ResultRow.run_id.is_(None))
    return session.scalars(lacking.order_by(HouseRow.folded_name)).all()


def latest_version(session: Session, kind: str, key: str) -> frozenset[object]:
    """A value that changes whenever `of_latest_runs` does, and costs far less."""
    query = select(HouseRow.latest_run_id, HouseRow.name, HouseRow.event_key)
    query = query.join(ResultRow, _of_latest_run(kind, key))
    return frozenset(map(tuple, session.execute(query)))


def of_latest_runs(
    session: Session, kind: str, key: str
) -> Sequence[Row[str, str, str, Json, bytes]]:
    """The id, name, latest run's id and summary, and this result, of each house that has it."""
    query = (
        select(HouseRow.id, HouseRow.name, RunRow.id, RunRow.summary, ResultRow.data)
        .join(RunRow, RunRow.id == HouseRow.latest_run_id)
        .join(ResultRow, _of_latest_run(kind, key))
    )
    return session.execute(query.order_by(HouseRow.folded_name)).all()


def _of_latest_run(kind: str, key: str) -> ColumnElement[bool]:
    is_it = (ResultRow.kind == kind) & (ResultRow.key == key + HouseRow.event_key)
    return is_it & (ResultRow.run_id == HouseRow.latest_run_id)
