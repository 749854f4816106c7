"""Tags: the analyst's own words for groups of houses, such as a feeder or a programme."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import db.houses
import db.tags
from analytics.errors import InputError
from db.houses import NAMES_LOCK
from services.errors import NotFound
from services.runtime.names import tidy_name
from services.runtime.settings import store


def tidy_tags(tags: Iterable[str]) -> list[str]:
    """The tags with single spaces, each once. Raises InputError if one is unfit."""
    tidy: dict[str, str] = {}
    for tag in tags:
        if "," in tag:
            raise InputError(f"A tag cannot hold a comma, as '{tag}' does. Give each tag apart.")
        name = tidy_name(tag, "tag")
        tidy.setdefault(db.tags.folded(name), name)
    return list(tidy.values())


def tag_counts() -> dict[str, int]:
    """Every tag in use, in order, with the number of houses that have it."""
    with store().reading() as session:
        return db.tags.counts(session)


def tags_of(house_id: str) -> list[str]:
    """A house's tags, in order."""
    with store().reading() as session:
        return db.tags.by_house(session, [house_id]).get(house_id, [])


def houses_tagged(tags: Iterable[str], is_simulated: bool | None = None) -> Sequence[str]:
    """The ids of the houses that have all these tags, in order of name. No tags gives every house.

    `is_simulated` keeps only the simulated ones, or only the real ones.
    """
    with store().reading() as session:
        return db.tags.house_ids(session, tags, is_simulated)


def chosen_houses(names: Collection[str], tagged: Collection[str]) -> set[str]:
    """The ids of the houses given by id, name or source id, and of those with all of `tagged`.

    Raises InputError if a name fits no house, or if no house is chosen.
    """
    with store().reading() as session:
        ids = set(db.tags.house_ids(session, tagged, None) if tagged else ())
        houses = db.houses.identities(session) if names else ()
    by_source: dict[str, set[str]] = defaultdict(set)
    for id_, _, source_id in houses:
        if source_id:
            by_source[source_id.casefold()].add(id_)
    known = by_source | {each: {id_} for id_, name, _ in houses for each in (name, id_)}
    for name in names:
        if not (found := known.get(tidy_name(name).casefold())):
            raise NotFound(f"There is no house '{name.strip()}', so no tag was changed.")
        ids |= found
    if not ids:
        raise InputError("No house is chosen. Name some, or give a tag that some have.")
    return ids


def change_tags(
    house_ids: Collection[str], add: Iterable[str] = (), remove: Iterable[str] = ()
) -> None:
    """Take some tags from these houses, and give them others. It makes no run."""
    add, remove = tidy_tags(add), tidy_tags(remove)
    with store().writing(NAMES_LOCK) as session:  # so that a new tag gets one spelling
        for tag in remove:
            db.tags.remove(session, house_ids, tag)
        for tag in add:
            db.tags.add(session, house_ids, tag)
