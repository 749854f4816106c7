"""Houses by name: list, find, rename and delete them."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from db.models import ApplianceRow, BlobRow, HouseRow, JobRow, RunRow
from services.access import audit
from services.errors import Conflict, NotFound
from services.intake import uploads
from services.runs import Run, RunInfo
from services.runtime.memory import forget_everything
from services.runtime.names import MAX_NAME, numbered, tidy_name
from services.runtime.settings import store


@dataclass(frozen=True)
class Listed:
    id: str
    name: str
    latest: RunInfo


def list_houses() -> list[Listed]:
    query = (
        select(HouseRow.id, HouseRow.name, RunRow)
        .join(RunRow, RunRow.id == HouseRow.latest_run_id)
        .order_by(HouseRow.folded_name)
    )
    with store().reading() as session:
        return [Listed(id_, name, RunInfo.of(run)) for id_, name, run in session.execute(query)]


def house_names() -> dict[str, str]:
    """Names by id, in order."""
    query = select(HouseRow.id, HouseRow.name).order_by(HouseRow.folded_name)
    with store().reading() as session:
        return dict(session.execute(query).all())


def find_house(name: str) -> str:
    """The id of the house with this name, in any letter case."""
    with store().reading() as session:
        if found := id_named(session, tidy_name(name)):
            return found
    raise NotFound(f"There is no house called '{name}'.")


def free_name(session: Session, name: str, own_id: str | None = None) -> str:
    """The name, tidied, provided that no other house has it."""
    name = tidy_name(name)
    if id_named(session, name) not in (None, own_id):
        raise Conflict(f"A house called '{name}' exists. Choose another name, or append to it.")
    return name


def numbered_name(session: Session, name: str) -> str:
    """A name taken from files, numbered if a house has it already."""
    name = tidy_name(name[: MAX_NAME - 8].strip() or "House")
    return next(each for each in numbered(name) if id_named(session, each) is None)


def suggest_name(name: str) -> str:
    with store().reading() as session:
        return numbered_name(session, name)


def rename_house(run: Run, name: str) -> None:
    with store().writing() as session:
        house = session.get_one(HouseRow, run.house_id)
        house.name = free_name(session, name, house.id)
        house.folded_name = house.name.casefold()


def rename_appliances(run: Run, names: Mapping[str, str]) -> None:
    """Change display names, by key. This makes no run, and breaks no link and no append."""
    with store().writing() as session:
        rows = session.scalars(select(ApplianceRow).filter_by(house_id=run.house_id)).all()
        for row in rows:
            if row.key in names:
                row.display_name = tidy_name(names[row.key])
        shown = [row.display_name for row in rows]
        if twice := [name for name in shown if shown.count(name) > 1]:
            raise Conflict(f"Two appliances would be called '{twice[0]}'.")


def delete_house(run: Run) -> None:
    """Remove the house with all that it owns. Its running jobs find their rows gone, and stop."""
    staged = select(JobRow.upload_ids).filter_by(house_id=run.house_id)
    with store().writing() as session:
        uploads.discard(session, [each for ids in session.scalars(staged) for each in ids])
        session.execute(delete(HouseRow).filter_by(id=run.house_id))
        session.execute(delete(BlobRow).filter_by(house_id=run.house_id))
        audit.record(session, "deleted", run.house_name)
    forget_everything()


def id_named(session: Session, name: str) -> str | None:
    return session.scalar(select(HouseRow.id).filter_by(folded_name=name.casefold()))
