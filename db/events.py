"""Queries on calendars of demand-response events, and on the houses that have them."""

from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import Row, delete, exists, insert, select, update
from sqlalchemy.orm import Session

from db.chunks import chunked
from db.models import CalendarRow, HouseCalendarRow, HouseRow, Json, RunRow

LOCK = "events"
"""Held while houses' events change, as one change may lock the rows of many houses."""


def by_house(session: Session, house_ids: Iterable[str] | None) -> dict[str, str]:
    """The id of the present calendar of these houses, or of all. One with no events has none."""
    query = select(HouseRow.id, HouseRow.calendar_id).where(HouseRow.calendar_id.is_not(None))
    parts = (query.where(HouseRow.id.in_(some)) for some in chunked(house_ids or ()))
    queries = [query] if house_ids is None else parts
    return {id_: str(calendar) for each in queries for id_, calendar in session.execute(each)}


def locked_houses(
    session: Session, house_ids: Sequence[str]
) -> list[Row[str, str, str | None, str, Json]]:
    """The id, name, calendar id, event key and latest run's summary of each that exists.

    None of them gets a new run until this transaction ends.
    """
    columns = HouseRow.id, HouseRow.name, HouseRow.calendar_id, HouseRow.event_key, RunRow.summary
    latest = select(*columns).join(RunRow, RunRow.id == HouseRow.latest_run_id)
    found: list[Row[str, str, str | None, str, Json]] = []
    for some in chunked(house_ids):
        is_chosen = HouseRow.id.in_(some)
        # A join that had waited for the lock would miss the run that it waited for.
        session.execute(
            select(HouseRow.id)
            .where(is_chosen)
            .order_by(HouseRow.id)
            .with_for_update(key_share=True)
        )
        found += session.execute(latest.where(is_chosen))
    return found


def give(
    session: Session, calendar_id: str | None, content: Json, event_keys: Mapping[str, str]
) -> None:
    """Give a calendar, or none, to the houses whose ids are those of `event_keys`."""
    rows = [
        {"id": house_id, "calendar_id": calendar_id, "event_key": key}
        for house_id, key in event_keys.items()
    ]
    session.execute(update(HouseRow), rows)
    if calendar_id is None:
        return
    if session.get(CalendarRow, calendar_id, with_for_update=True) is None:
        session.execute(insert(CalendarRow).values(id=calendar_id, content=content))
    had = session.scalars(select(HouseCalendarRow.house_id).filter_by(calendar_id=calendar_id))
    if new := event_keys.keys() - set(had):
        links = [{"house_id": each, "calendar_id": calendar_id} for each in new]
        session.execute(insert(HouseCalendarRow), links)


def remove_unused(session: Session) -> None:
    """Delete the calendars whose houses are all gone. One that is locked is being given to one."""
    is_unused = ~exists().where(HouseCalendarRow.calendar_id == CalendarRow.id)
    unused = select(CalendarRow.id).where(is_unused).with_for_update(skip_locked=True)
    ids = session.scalars(unused).all()
    session.execute(delete(CalendarRow).where(CalendarRow.id.in_(ids), is_unused))
