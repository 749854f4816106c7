"""Queries on houses and their runs."""

from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import ColumnElement, Row, bindparam, delete, func, or_, select, true, update
from sqlalchemy.orm import Session

from db import events, groups, tags, weather
from db.chunks import chunked
from db.models import ApplianceRow, CounterRow, HouseRow, Json, PrunedRunRow, RunRow, TagRow

NAMES_LOCK = "house names"
"""Held while a house gets a name, which must be its alone."""

_FACTS = select(RunRow.house_id, RunRow.number, RunRow.facts).filter_by(id=bindparam("id"))
_CONVENTIONS = select(RunRow.conventions).filter_by(id=bindparam("id"))
_LATEST_READING = (
    select(RunRow.id, RunRow.facts, RunRow.conventions)
    .join(HouseRow, HouseRow.latest_run_id == RunRow.id)
    .where(HouseRow.id == bindparam("id"))
)


def matching(text: str) -> ColumnElement[bool]:
    """A condition: the house's name, source id or a tag holds this plain text, in any case."""
    if not (wanted := " ".join(text.casefold().split())):
        return true()
    in_tag = TagRow.folded_name.contains(tags.folded(text), autoescape=True)
    return or_(
        HouseRow.folded_name.contains(wanted, autoescape=True),
        HouseRow.folded_source_id.contains(wanted, autoescape=True),
        HouseRow.id.in_(select(TagRow.house_id).where(in_tag)),
    )


def count(session: Session, text: str) -> int:
    """How many houses match a search."""
    return session.execute(select(func.count(HouseRow.id)).where(matching(text))).scalar_one()


def with_latest_runs(
    session: Session, text: str, rows: slice
) -> Sequence[Row[str, str, str | None, bool, RunRow]]:
    """Some matches by name: each one's id, name, source id, whether simulated, and latest run."""
    # Chosen first, so that no run is read for the houses of earlier pages.
    chosen = select(HouseRow.id).where(matching(text)).order_by(HouseRow.folded_name)
    query = select(HouseRow.id, HouseRow.name, HouseRow.source_id, HouseRow.is_simulated, RunRow)
    query = query.join(RunRow, RunRow.id == HouseRow.latest_run_id)
    query = query.where(HouseRow.id.in_(chosen.slice(rows.start, rows.stop).correlate(None)))
    return session.execute(query.order_by(HouseRow.folded_name)).all()


def names(session: Session, house_ids: Iterable[str]) -> dict[str, str]:
    """The names of those of these houses that exist, by id."""
    query = select(HouseRow.id, HouseRow.name)
    parts = (session.execute(query.where(HouseRow.id.in_(some))) for some in chunked(house_ids))
    return {id_: name for rows in parts for id_, name in rows}


def matching_names(session: Session, text: str, most: int) -> dict[str, str]:
    """The first names of the houses that match a search, in order, by id."""
    query = select(HouseRow.id, HouseRow.name).where(matching(text))
    return dict(session.execute(query.order_by(HouseRow.folded_name).limit(most)).all())


def identities(session: Session) -> Sequence[Row[str, str, str | None]]:
    """Each house's id, name in folded case, and source id."""
    return session.execute(select(HouseRow.id, HouseRow.folded_name, HouseRow.source_id)).all()


def id_named(session: Session, name: str) -> str | None:
    """The id of the house with this name, in any letter case."""
    return session.scalar(select(HouseRow.id).filter_by(folded_name=name.casefold()))


def appliances(session: Session, house_id: str) -> Sequence[ApplianceRow]:
    """The names of a house's appliances, on screen and in its files."""
    return session.scalars(select(ApplianceRow).filter_by(house_id=house_id)).all()


def appliances_by_house(
    session: Session, house_ids: Collection[str]
) -> dict[str, list[ApplianceRow]]:
    """The same for several houses, by id."""
    found: dict[str, list[ApplianceRow]] = {each: [] for each in house_ids}
    for row in session.scalars(select(ApplianceRow).where(ApplianceRow.house_id.in_(house_ids))):
        found[row.house_id].append(row)
    return found


def display_names(session: Session, house_id: str) -> dict[str, str]:
    """The names on screen alone, by key. Every request reads these."""
    query = select(ApplianceRow.key, ApplianceRow.display_name).filter_by(house_id=house_id)
    return dict(session.execute(query).all())


def runs(session: Session, house_id: str) -> Sequence[RunRow]:
    """A house's runs, oldest first."""
    query = select(RunRow).filter_by(house_id=house_id).order_by(RunRow.number)
    return session.scalars(query).all()


def run_numbered(session: Session, house_id: str, number: int) -> RunRow | None:
    """A house's run with this number, unless there is none or it was pruned."""
    return session.scalar(select(RunRow).filter_by(house_id=house_id, number=number))


def run_before(session: Session, run_id: str) -> str | None:
    """The id of the run just before this one, unless there is none or it was pruned."""
    run = session.get_one(RunRow, run_id)
    query = select(RunRow.id).filter_by(house_id=run.house_id, number=run.number - 1)
    return session.scalar(query)


def facts(session: Session, run_id: str) -> Row[str, int, Json] | None:
    """A run's `house_id`, `number` and `facts`, or None if there is no such run."""
    return session.connection().execute(_FACTS, {"id": run_id}).first()


def conventions(session: Session, run_id: str) -> Json:
    """How a run's files were read."""
    return session.connection().execute(_CONVENTIONS, {"id": run_id}).scalar_one()


def in_zone(session: Session, zone: str) -> Sequence[str]:
    """The ids of the houses that show their hours in a time zone."""
    query = select(HouseRow.id).join(RunRow, RunRow.id == HouseRow.latest_run_id)
    return session.scalars(query.where(RunRow.summary["timezone"].as_string() == zone)).all()


def source_ids(session: Session) -> Sequence[Row[str, str | None, str]]:
    """Each house's id, source id and name."""
    return session.execute(select(HouseRow.id, HouseRow.source_id, HouseRow.name)).all()


def latest_reading(session: Session, house_id: str) -> Row[str, Json, Json] | None:
    """The `id`, `facts` and `conventions` of a house's latest run."""
    return session.connection().execute(_LATEST_READING, {"id": house_id}).first()


def first_runs(session: Session, source_id: str | None) -> Sequence[RunRow]:
    """The first run of each house that has this source id."""
    query = select(RunRow).filter_by(number=1).join(HouseRow).filter_by(source_id=source_id)
    return session.scalars(query).all() if source_id else []


def locked(session: Session, house_ids: Collection[str]) -> dict[str, HouseRow]:
    """Those of these houses that exist, by id, once any change of their events has ended."""
    query = select(HouseRow).where(HouseRow.id.in_(house_ids)).order_by(HouseRow.id)
    fresh = query.with_for_update(key_share=True).execution_options(populate_existing=True)
    return {row.id: row for row in session.scalars(fresh)}


def remove_house(session: Session, house_id: str) -> None:
    """Delete a house with its runs, results and links. Its blobs are left for `blobs.sweep`."""
    groups.remove_studies(session, house_id)
    session.execute(delete(HouseRow).filter_by(id=house_id))
    weather.remove_unused(session)
    events.remove_unused(session)
    _count_removal(session)


def prune_runs(session: Session, run_ids: Sequence[str]) -> None:
    """Delete runs with their results, and remember that they were pruned."""
    session.execute(delete(RunRow).where(RunRow.id.in_(run_ids)))
    session.add_all(PrunedRunRow(id=each) for each in run_ids)
    weather.remove_unused(session)
    _count_removal(session)


def removals(session: Session) -> int:
    """A number that rises whenever a house is deleted or runs are pruned."""
    return session.get_one(CounterRow, "removals").value


def _count_removal(session: Session) -> None:
    session.execute(
        update(CounterRow).filter_by(name="removals").values(value=CounterRow.value + 1)
    )
