"""Queries that choose houses, and on the pinned groups that they make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Row, Select, delete, func, insert, select
from sqlalchemy.orm import Session

from db import summaries, tags
from db.models import (
    GroupMemberRow,
    GroupRow,
    HouseRow,
    RunRow,
    RunWeatherRow,
    StudyRow,
    SummaryRow,
    WeatherRow,
    now,
)

LOCK = "groups"


@dataclass(frozen=True)
class Filter:
    """Which houses to take: a pinned group's, or else those that pass all the rest."""

    version: int  # of the summaries that can be read
    group_id: str | None = None
    tags: Sequence[str] = ()
    name: str = ""  # that the house's contains
    is_simulated: bool | None = None
    shape: str | None = None
    least: Mapping[str, float] = field(default_factory=dict)  # by column of the summary
    house_ids: Sequence[str] | None = None


def _chosen(which: Filter, *columns: Any, summarised: bool = True) -> Select[*tuple[Any, ...]]:
    """Select from the houses, each with any summary, unless no column or filter needs that."""
    query = select(*columns).select_from(HouseRow)
    if which.house_ids is not None:
        query = query.where(HouseRow.id.in_(which.house_ids))
    if which.group_id:
        is_its = SummaryRow.id == GroupMemberRow.summary_id
        query = query.join(GroupMemberRow).where(GroupMemberRow.group_id == which.group_id)
        is_its &= SummaryRow.version == which.version
        return query.outerjoin(SummaryRow, is_its) if summarised else query
    conditions = [tags.has_all(which.tags)]
    conditions += [getattr(SummaryRow, name) >= least for name, least in which.least.items()]
    if which.name:
        conditions.append(HouseRow.folded_name.contains(which.name.casefold(), autoescape=True))
    if which.shape:
        conditions.append(SummaryRow.shape == which.shape)
    if which.is_simulated is not None:
        conditions.append(HouseRow.is_simulated == which.is_simulated)
    if summarised or which.shape or which.least:
        query = query.outerjoin(SummaryRow, summaries.is_latest(which.version))
    return query.where(*conditions)


def counts(session: Session, which: Filter) -> tuple[int, int]:
    """How many real and how many simulated houses are chosen."""
    columns = func.count(), func.count().filter(HouseRow.is_simulated)
    every, simulated = session.execute(_chosen(which, *columns, summarised=False)).one()
    return every - simulated, simulated


def latest_members(
    session: Session, which: Filter, most: int | None
) -> Sequence[Row[*tuple[Any, ...]]]:
    """Each house's id, name, summary's id and latest run's id, and what its pin needs.

    That is the version of its weather then and now, and the id of its calendar then and now.
    """
    house = HouseRow.id, HouseRow.name, SummaryRow.id, RunRow.id
    weather = RunWeatherRow.version, WeatherRow.version
    query = (
        _chosen(which, *house, *weather, RunRow.calendar_id, HouseRow.calendar_id)
        .join(RunRow, RunRow.id == HouseRow.latest_run_id)
        .outerjoin(RunWeatherRow, RunWeatherRow.run_id == RunRow.id)
        .outerjoin(WeatherRow, WeatherRow.id == RunWeatherRow.weather_id)
    )
    return _some(session, query, most)


def pinned_members(
    session: Session, which: Filter, most: int | None
) -> Sequence[Row[*tuple[Any, ...]]]:
    """The id, name, summary's id, run's id and pin of each house of a pinned group."""
    member = GroupMemberRow.summary_id, GroupMemberRow.run_id, GroupMemberRow.pin
    query = _chosen(which, HouseRow.id, HouseRow.name, *member)
    return _some(session, query, most)


def _some(
    session: Session, query: Select[*tuple[Any, ...]], most: int | None
) -> Sequence[Row[*tuple[Any, ...]]]:
    """All rows by name, or the first so many by the house's id, which is random."""
    order = HouseRow.id if most else HouseRow.folded_name
    return session.connection().execute(query.order_by(order).limit(most)).all()


def listed(
    session: Session, which: Filter, figures: Sequence[str], sort: str, rows: slice
) -> Sequence[Row[*tuple[Any, ...]]]:
    """Some houses' ids, names, and summaries' ids and figures. Any that lack the `sort` come last.

    `sort` is "name" or one of the figures, with a minus sign for the largest first.
    """
    name = sort.lstrip("-")
    column = HouseRow.folded_name if name == "name" else getattr(SummaryRow, name)
    order = (column.asc() if name == sort else column.desc()).nulls_last()
    columns = (getattr(SummaryRow, each) for each in figures)
    query = _chosen(which, HouseRow.id, HouseRow.name, SummaryRow.id, *columns)
    query = query.order_by(order, HouseRow.folded_name).slice(rows.start, rows.stop)
    return session.connection().execute(query).all()


def one_of_each_calendar(session: Session, which: Filter) -> Sequence[str]:
    """For each calendar of events that the chosen houses have, the id of one that has it."""
    query = _chosen(which, func.min(HouseRow.id), summarised=False)
    query = query.where(HouseRow.calendar_id.is_not(None))
    return session.scalars(query.group_by(HouseRow.calendar_id)).all()


def any_has(session: Session, size: int, house_id: str, pin: str) -> bool:
    """Whether a stored group of this size has this house at this pin."""
    query = select(GroupMemberRow.group_id).filter_by(house_id=house_id, pin=pin).join(GroupRow)
    return session.scalar(query.where(GroupRow.size == size).limit(1)) is not None


def add(session: Session, row: GroupRow, members: Sequence[Mapping[str, Any]]) -> None:
    """Store a group. Each member has the columns of GroupMemberRow, but for the group's id."""
    session.add(row)
    session.flush()
    present = set(session.scalars(select(HouseRow.id)))  # One may have been deleted just now.
    if kept := [{**each, "group_id": row.id} for each in members if each["house_id"] in present]:
        session.connection().execute(insert(GroupMemberRow), kept)


def run_ids(session: Session, house_id: str) -> Sequence[str]:
    """The runs of a house that groups name."""
    return session.scalars(select(GroupMemberRow.run_id).filter_by(house_id=house_id)).all()


def kept(session: Session, house_id: str) -> Sequence[Row[str, int, int]]:
    """The id and size of each kept group that a house is in, and the number of its run there."""
    member = GroupMemberRow
    query = select(GroupRow.id, GroupRow.size, RunRow.number).select_from(GroupRow).join(member)
    own = query.join(RunRow, RunRow.id == member.run_id).where(member.house_id == house_id)
    newest_first = own.order_by(RunRow.number.desc(), GroupRow.id)
    return session.execute(newest_first.where(GroupRow.expires_at.is_(None))).all()


def remove_studies(session: Session, house_id: str) -> None:
    """Delete the studies that a house is in, so that its figures do not outlive it."""
    groups = select(GroupMemberRow.group_id).filter_by(house_id=house_id)
    session.execute(delete(StudyRow).where(StudyRow.group_id.in_(groups)))


def remove_expired(session: Session) -> None:
    """Delete the groups whose links were never handed out, and summaries that only they named."""
    session.execute(delete(GroupRow).where(GroupRow.expires_at < now()))
    summaries.remove_replaced(session)
