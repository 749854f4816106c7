"""Queries on stored results. A result is named by its run, its kind and its key."""

from collections.abc import Collection, Sequence

from sqlalchemy import Row, delete, func, insert, literal, select
from sqlalchemy.orm import Session

from db.models import HouseRow, ResultRow, RunRow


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


def of_house(session: Session, house_id: str, kind: str, key: str) -> bytes | None:
    """The bytes that `replace_of_house` stored, unless their run has been pruned."""
    query = select(ResultRow.data).filter_by(kind=kind, key=key).join(RunRow)
    return session.scalar(query.where(RunRow.house_id == house_id).limit(1))


def replace_of_house(session: Session, house_id: str, kind: str, key: str, data: bytes) -> None:
    """Store, with a house's latest run, a result of which the house keeps only one."""
    runs = select(RunRow.id).filter_by(house_id=house_id)
    session.execute(delete(ResultRow).where(ResultRow.kind == kind, ResultRow.run_id.in_(runs)))
    run_id = session.get_one(HouseRow, house_id).latest_run_id
    session.add(ResultRow(run_id=run_id, kind=kind, key=key, settings={}, data=data))


def of_runs(session: Session, run_ids: Collection[str]) -> Sequence[ResultRow]:
    """Every result of these runs."""
    return session.scalars(select(ResultRow).where(ResultRow.run_id.in_(run_ids))).all()


def by_run(session: Session, house_id: str, kind: str, key: str) -> dict[str, list[ResultRow]]:
    """The id of each of a house's runs, oldest first, with this result of it under any events."""
    is_it = (ResultRow.run_id == RunRow.id) & (ResultRow.kind == kind)
    query = select(RunRow.id, ResultRow).outerjoin(ResultRow, is_it & ResultRow.key.startswith(key))
    found: dict[str, list[ResultRow]] = {}
    for id_, row in session.execute(
        query.where(RunRow.house_id == house_id).order_by(RunRow.number)
    ):
        found.setdefault(id_, []).extend([row] if row else [])
    return found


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
