"""Houses by name: list, find, rename and delete them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import db.blobs
import db.houses
import db.jobs
import db.tags
import db.uploads
from analytics.model.house import Appliance
from analytics.model.json_values import from_json
from analytics.prepare.conventions import Conventions, known_zone
from db.houses import NAMES_LOCK, id_named
from db.models import HouseRow
from db.store import Transaction
from services.access import audit
from services.errors import Conflict, NotFound
from services.runs import Facts, Run, RunInfo
from services.runtime.cache import forget_everything
from services.runtime.names import MAX_NAME, numbered, tidy_name
from services.runtime.settings import store


@dataclass(frozen=True)
class Listed:
    """A house as lists show it."""

    id: str
    name: str
    source_id: str | None  # what its files call it, such as a meter number
    is_simulated: bool
    tags: list[str]
    latest: RunInfo


def list_houses(search: str = "", rows: slice = slice(None)) -> list[Listed]:
    """These rows, in order of name, of the houses whose name, source id or a tag holds a text."""
    with store().reading() as session:
        found = db.houses.with_latest_runs(session, search, rows)
        tags = db.tags.by_house(session, [each.id for each in found])
        return [
            Listed(id_, name, source_id, is_simulated, tags.get(id_, []), RunInfo.of(run))
            for id_, name, source_id, is_simulated, run in found
        ]


def count_houses(search: str = "") -> int:
    """How many houses `list_houses` finds."""
    with store().reading() as session:
        return db.houses.count(session, search)


def house_names(house_ids: Iterable[str]) -> dict[str, str]:
    """The names of those of these houses that exist, by id."""
    with store().reading() as session:
        return db.houses.names(session, house_ids)


def find_house(name: str) -> str:
    """The id of the house with this name, in any letter case."""
    with store().reading() as session:
        if found := id_named(session, tidy_name(name)):
            return found
    raise NotFound(f"There is no house called '{name}'.")


def free_name(session: Transaction, name: str, own_id: str | None = None) -> str:
    """The name, tidied, provided that no other house has it."""
    name = tidy_name(name)
    if id_named(session, name) not in (None, own_id):
        raise Conflict(f"A house called '{name}' exists. Choose another name, or append to it.")
    return name


def numbered_name(session: Transaction, name: str) -> str:
    """A name taken from files, numbered if a house has it already."""
    name = tidy_name(name[: MAX_NAME - 8].strip() or "House")
    return next(each for each in numbered(name) if id_named(session, each) is None)


def suggest_name(name: str) -> str:
    """A name for a new house, from what its files call it."""
    with store().reading() as session:
        return numbered_name(session, name)


def rename_house(run: Run, name: str) -> None:
    """Change a house's name. Raises Conflict if another has it."""
    with store().writing(NAMES_LOCK) as session:
        house = session.get_one(HouseRow, run.house_id)
        house.name = free_name(session, name, house.id)
        house.folded_name = house.name.casefold()


def write_names(session: Transaction, house_id: str, appliances: Sequence[Appliance]) -> None:
    """Show the names that a new latest run's appliances have. The caller holds the house's lock."""
    rows = {row.key: row for row in db.houses.appliances(session, house_id)}
    first = {key: row.first_name or row.display_name for key, row in rows.items()}
    keys = [each.key for each in appliances]
    given = {each.key: each.given_name for each in appliances if each.given_name}
    wanted = {key: row.display_name for key, row in rows.items()}
    wanted |= {key: first[key] for key in keys if first[key] not in given.values()}
    shown = renamed(keys, wanted | given)
    for key, row in rows.items():
        if shown[key] != row.display_name:
            row.first_name, row.display_name = first[key], shown[key]


def renamed(keys: Collection[str], wanted: Mapping[str, str]) -> dict[str, str]:
    """Every display name by key. Raises Conflict if two of a run's `keys` want the same.

    A channel that the run lacks gives up its name, and takes a numbered one.
    """
    names, shown = dict(wanted), [wanted[key] for key in keys]
    if twice := [name for name in shown if shown.count(name) > 1]:
        raise Conflict(f"Two appliances would be called '{twice[0]}'.")
    for key in names.keys() - keys:
        if names[key] in shown:
            names[key] = next(each for each in numbered(names[key]) if each not in names.values())
    return names


def delete_house(run: Run) -> None:
    """Remove the house with all that it owns. Its running jobs find their rows gone, and stop."""
    with store().writing(run.house_id) as session:
        jobs = db.jobs.find(session, house_id=run.house_id)
        db.jobs.remove(session, jobs)
        db.uploads.discard(session, [each for job in jobs for each in job.upload_ids])
        db.houses.remove_house(session, run.house_id)
        audit.record(session, "deleted", run.house_name)
    forget_everything()
    db.blobs.sweep(store(), house_id=run.house_id)


def any_without_zone(house_ids: Iterable[str]) -> bool:
    """Whether any of these houses has only the hours that its files wrote, and no time zone."""
    with store().reading() as session:
        in_utc = set(db.houses.in_zone(session, "UTC")).intersection(house_ids)
        rows = filter(None, (db.houses.latest_reading(session, each) for each in in_utc))
        return not all(
            known_zone(from_json(Facts, row.facts), from_json(Conventions, row.conventions))
            for row in rows
        )
