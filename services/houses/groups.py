"""Groups of houses: choosing them by tag or filter, and pinning them for a link."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from operator import attrgetter
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

import db.groups
from analytics.analyses.settings import BadSetting, Key, Settings
from analytics.portfolio.shapes import Shape
from db.groups import Filter
from db.models import GroupRow, now
from db.store import Transaction
from services.access import audit
from services.errors import NotFound
from services.results.summaries import VERSION
from services.runs import pin_of
from services.runtime.actor import as_admin
from services.runtime.settings import store

ADDRESS_LIFE = timedelta(days=90)  # of a group that only an address names, and that is not kept

Kilowatts = Annotated[float, Field(ge=0, le=1e9)]
Percent = Annotated[float, Field(ge=0, le=100)]


class Limit(NamedTuple):
    """A lower limit on a figure of the summary."""

    figure: str
    scale: int  # how many of the limit's units make one of the figure's
    digits: int  # the decimals with which the list shows it

    def least(self, limit: float) -> float:
        """Return the least figure that passes. A house that is shown at the limit does.

        A limit with more decimals than are shown was not read off the screen, and is exact.
        """
        is_as_shown = limit and round(limit, self.digits) == limit
        return (limit - (0.5 * 10.0**-self.digits if is_as_shown else 0)) / self.scale


LIMITS = {
    "mean": Limit("mean_kw", 1, 3),
    "dependable": Limit("dependable_kw", 1, 3),
    "predictability": Limit("predictability", 100, 0),
    "observed": Limit("coverage", 100, 0),
}


class GroupChoice(Settings):
    """Which houses make a group."""

    tag: str | None = Field(None, max_length=120, description="Only houses with this tag.")
    name: str = Field("", max_length=120, description="Only houses whose name contains this.")
    shape: Shape | None = Field(None, description="Only houses with this load shape.")
    simulated: Literal["no", "only", "too"] | None = Field(
        None, description="Whether simulated houses count. Unset, only if no real house is chosen."
    )
    mean: Kilowatts | None = Field(
        None, description="The least kW shed on a house's own peak days."
    )
    dependable: Kilowatts | None = Field(None, description="The same, on 9 of those days in 10.")
    predictability: Percent | None = Field(None, description="The least predictability, in %.")
    observed: Percent | None = Field(None, description="The least share of hours observed, in %.")
    group: Key | None = Field(
        None, description="A pinned group, as answers name it. It overrides the other filters."
    )


GROUP_FIELDS = frozenset(GroupChoice.model_fields)


class Member(NamedTuple):
    """A house in a group. `open_run(house_id, pin)` opens it."""

    house_id: str
    name: str  # as it is now
    summary_id: str | None
    run_id: str
    pin: str


class KeptGroup(NamedTuple):
    """A group whose link was handed out, as one of its houses lists it."""

    id: str
    size: int
    run_number: int  # of that house


@dataclass(frozen=True)
class Census:
    """How many houses a choice comes to, which is quicker to tell than who they are."""

    filter: Filter
    real: int
    simulated: int
    passed_over: int = 0  # simulated houses that pass the filters, but are not mixed in
    deleted: int = 0  # of a pinned group, since it was pinned

    @property
    def size(self) -> int:
        return self.real + self.simulated

    @property
    def notes(self) -> list[str]:
        """Sentences on deleted and on simulated houses."""
        notes = {
            f"Deleted since this group was pinned: {self.deleted:,} of its "
            f"{self.size + self.deleted:,} houses. The figures are for the rest.": self.deleted,
            f"Simulated houses left out: {self.passed_over:,}.": self.passed_over,
            f"Simulated houses mixed in: {self.simulated:,}.": self.simulated and self.real,
            "These houses are simulated.": self.simulated and not self.real,
        }
        return [text for text, applies in notes.items() if applies]


@dataclass(frozen=True, eq=False)
class Group:
    """Houses by name, each at one run."""

    members: tuple[Member, ...]
    census: Census

    @cached_property
    def id(self) -> str:
        """A digest of its runs and summaries, which is equal for equal groups."""
        return _digest(f"{each.pin} {each.summary_id}" for each in self.members)

    @cached_property
    def pin(self) -> str:
        """What cache keys call it: a digest of its runs alone."""
        return _digest(each.pin for each in self.members)

    @property
    def notes(self) -> list[str]:
        return self.census.notes

    def sample(self, most: int | None = None) -> list[Member]:
        """Some or all of its houses, in a random order that never changes: that of their ids."""
        return sorted(self.members, key=attrgetter("house_id"))[:most]

    def only(self, house_ids: Iterable[str]) -> Group:
        """These of its houses, in order to pin them."""
        wanted = set(house_ids)
        return replace(
            self, members=tuple(each for each in self.members if each.house_id in wanted)
        )


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256(",".join(sorted(texts)).encode()).hexdigest()[:16]


def census(choice: GroupChoice) -> Census:
    """Count the chosen houses. Raises BadSetting if the choice names no stored group."""
    with store().reading() as session:
        return _census(session, choice)


def members(choice: GroupChoice, most: int | None = None) -> Group:
    """The chosen houses: a pinned group's, or else those that pass, each at its latest run.

    With `most`, only that many are fetched, as in `Group.sample`. The census still counts all.
    """
    with store().reading() as session:
        counted = _census(session, choice)
        if choice.group:
            found = map(Member._make, db.groups.pinned_members(session, counted.filter, most))
            return Group(tuple(found), counted)
        rows = db.groups.latest_members(session, counted.filter, most)
    latest = (
        Member(id_, name, summary, run, pin_of(run, None if was == version else version, *events))
        for id_, name, summary, run, was, version, *events in rows
    )
    return Group(tuple(latest), counted)


def stored_id(choice: GroupChoice) -> str | None:
    """The id of the chosen houses, or None where it is clear that they have not been pinned.

    It is `members(choice).id`, but seldom has to fetch them all.
    """
    some = members(choice, 1)
    if choice.group and not some.census.deleted:
        return choice.group
    with store().reading() as session:
        size = some.census.size
        may_be = any(db.groups.any_has(session, size, m.house_id, m.pin) for m in some.members)
    return members(choice).id if may_be else None


def with_every_event(choice: GroupChoice) -> list[str]:
    """The ids of a few chosen houses that have all of their events, led by the first by name."""
    with store().reading() as session:
        which = _census(session, choice).filter
        if not (ids := db.groups.one_of_each_calendar(session, which)):
            return []
        return [db.groups.listed(session, which, (), "name", slice(0, 1))[0][0], *ids]


def _census(session: Transaction, choice: GroupChoice) -> Census:
    if choice.group:
        if (row := session.get(GroupRow, choice.group)) is None:
            raise BadSetting(
                "group", "There is no such group. Its link may be withdrawn, or cut short."
            )
        which = Filter(VERSION, choice.group)
        real, simulated = db.groups.counts(session, which)
        return Census(which, real, simulated, deleted=row.size - real - simulated)
    least = {
        limit.figure: limit.least(given)
        for name, limit in LIMITS.items()
        if (given := getattr(choice, name)) is not None
    }
    tags = [choice.tag] if choice.tag else []
    which = Filter(VERSION, tags=tags, name=choice.name, shape=choice.shape, least=least)
    real, simulated = db.groups.counts(session, which)
    if choice.simulated == "too":
        return Census(which, real, simulated)
    if choice.simulated == "only" or not (real or choice.simulated):
        return Census(replace(which, is_simulated=True), 0, simulated)
    return Census(replace(which, is_simulated=False), real, 0, passed_over=simulated)


def pin(group: Group, life: timedelta = ADDRESS_LIFE) -> str:
    """Store a group for about this long, unless it is kept, and return its id. Viewers may."""
    with store().reading() as session:
        row = session.get(GroupRow, group.id)
    if row and not (row.expires_at and row.expires_at < now() + life / 2):
        return group.id
    with as_admin(), store().writing(db.groups.LOCK) as session:
        if (row := session.get(GroupRow, group.id)) is None:
            columns = ("house_id", "summary_id", "run_id", "pin")
            rows = [{name: getattr(each, name) for name in columns} for each in group.members]
            db.groups.add(
                session, GroupRow(id=group.id, size=len(rows), expires_at=now() + life), rows
            )
        elif row.expires_at:
            row.expires_at = now() + life
    return group.id


def keep(group_id: str) -> None:
    """Keep a pinned group and its runs for good, as its link has been handed out. Viewers may."""
    with as_admin(), store().writing(db.groups.LOCK) as session:
        if row := session.get(GroupRow, group_id):
            row.expires_at = None


def kept_with(house_id: str) -> list[KeptGroup]:
    """The kept groups that a house is in, those with its newest runs first."""
    with store().reading() as session:
        return [KeptGroup(*row) for row in db.groups.kept(session, house_id)]


def withdraw(group_id: str) -> None:
    """Delete a pinned group, so that its links stop working and its runs can be pruned."""
    with store().writing(db.groups.LOCK) as session:
        if (row := session.get(GroupRow, group_id)) is None:
            raise NotFound("That link has been withdrawn already.")
        session.delete(row)
        audit.record(session, "withdrew link", f"a group of {row.size:,}, {row.id}")
