"""Queries on houses' tags."""

import unicodedata
from collections.abc import Iterable, Sequence

from sqlalchemy import ColumnElement, and_, delete, func, insert, select, true
from sqlalchemy.orm import Session

from db.chunks import chunked
from db.models import HouseRow, TagRow


def folded(tag: str) -> str:
    """What is left of a tag without its case and spaces. Tags that agree in it are one tag."""
    return "".join(unicodedata.normalize("NFKC", tag).casefold().split())


def has_all(tags: Iterable[str]) -> ColumnElement[bool]:
    """A condition on `HouseRow`: the house has every one of these tags. None admits all."""
    holders = (select(TagRow.house_id).filter_by(folded_name=folded(tag)) for tag in tags)
    return and_(true(), *map(HouseRow.id.in_, holders))


def house_ids(session: Session, tags: Iterable[str], is_simulated: bool | None) -> Sequence[str]:
    """The houses with all these tags, in order of name. None admits real and simulated ones."""
    query = select(HouseRow.id).where(has_all(tags)).order_by(HouseRow.folded_name)
    if is_simulated is not None:
        query = query.filter_by(is_simulated=is_simulated)
    return session.scalars(query).all()


def counts(session: Session) -> dict[str, int]:
    """The number of houses with each tag, in order of tag."""
    query = select(func.min(TagRow.name), func.count()).group_by(TagRow.folded_name)
    return dict(session.execute(query.order_by(TagRow.folded_name)).all())


def by_house(session: Session, ids: Iterable[str]) -> dict[str, list[str]]:
    """The tags of these houses, by id. A house with none is left out."""
    query = select(TagRow.house_id, TagRow.name).order_by(TagRow.folded_name)
    tags: dict[str, list[str]] = {}
    for some in chunked(ids):
        for id_, name in session.execute(query.where(TagRow.house_id.in_(some))):
            tags.setdefault(id_, []).append(name)
    return tags


def add(session: Session, ids: Iterable[str], tag: str) -> None:
    """Give a tag to those of these houses that exist and lack it, spelt as on any other house."""
    key = folded(tag)
    name = session.scalar(select(TagRow.name).filter_by(folded_name=key).limit(1)) or tag
    for some in chunked(ids):
        has_it = select(TagRow).filter_by(house_id=HouseRow.id, folded_name=key).exists()
        lacking = session.scalars(select(HouseRow.id).where(HouseRow.id.in_(some), ~has_it))
        if rows := [{"house_id": id_, "folded_name": key, "name": name} for id_ in lacking]:
            session.execute(insert(TagRow), rows)


def remove(session: Session, ids: Iterable[str], tag: str) -> None:
    """Take a tag from those of these houses that have it."""
    rows = delete(TagRow).filter_by(folded_name=folded(tag))
    for some in chunked(ids):
        session.execute(rows.where(TagRow.house_id.in_(some)))
