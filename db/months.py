"""The months that runs are made of. Each version of a month is held by a range of runs.

So a run costs only what it changes. The latest version is whole, and the one that it extends is a
patch against it: the latest run is read at once, and a month that grows nightly is stored once.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from operator import itemgetter

from sqlalchemy import bindparam, delete, func, insert, select, update
from sqlalchemy.exc import NoResultFound
from sqlalchemy.orm import Session

from analytics.model.packing import patch_from, patched
from db import blobs
from db.models import BlobRow, Json, MonthRow, new_id
from db.store import Store

Place = tuple[str, int]
"""A series and a month."""
Manifest = dict[Place, str | None]
"""A run's blob ids. A month that is now a patch has None."""

_HELD_BYTES = 2**26
_OF_HOUSE = MonthRow.house_id == bindparam("house")
_AT = _OF_HOUSE, MonthRow.series == bindparam("of"), MonthRow.month == bindparam("in")
_STARTS_WITH = MonthRow.first_run == bindparam("number")
_NOT_ENDED = func.coalesce(MonthRow.last_run, bindparam("number")) >= bindparam("number")
_MANIFEST = select(MonthRow.series, MonthRow.month, MonthRow.blob_id).where(
    _OF_HOUSE, MonthRow.first_run <= bindparam("number"), _NOT_ENDED
)
_VERSIONS = (
    select(MonthRow.first_run, MonthRow.patch, BlobRow.data)
    .outerjoin(BlobRow)
    .where(*_AT, _NOT_ENDED)
    .order_by(MonthRow.first_run)
)
_BY_IDS = select(BlobRow.id, BlobRow.data).where(BlobRow.id.in_(bindparam("ids", expanding=True)))
_END = update(MonthRow).where(*_AT, MonthRow.last_run.is_(None))


class StoredBlocks(Mapping[Place, bytes]):
    """Months of a house's run with this number, each fetched when asked for."""

    def __init__(self, store: Store, house_id: str, number: int, manifest: Manifest) -> None:
        self._store, self._house_id, self._number = store, house_id, number
        self.manifest = manifest
        self._held: dict[Place, bytes] = {}
        self._room = 0  # bytes, for more to be held

    def __getitem__(self, at: Place) -> bytes:
        return self.several([at])[at]

    def several(self, places: Iterable[Place]) -> dict[Place, bytes]:
        """Those of them that the run has, in one query if they are whole."""
        ids = {at: self.manifest[at] for at in places if at in self.manifest}
        found = {at: self._held[at] for at in ids if at in self._held}
        if lacking := {at: id_ for at, id_ in ids.items() if at not in found}:
            with self._store.reading() as session:
                fetched = read(session, self._house_id, self._number, lacking)
            if (size := sum(map(len, fetched.values()))) <= self._room:
                self._held, self._room = self._held | fetched, self._room - size
            found |= fetched
        return found

    def holding(self, places: Iterable[Place]) -> StoredBlocks:
        """A copy that keeps what it fetches, up to a limit, and starts with these months."""
        held = copy(self)
        held._held, held._room = {}, _HELD_BYTES
        held.several(places)
        return held

    def __contains__(self, at: object) -> bool:
        return at in self.manifest

    def __iter__(self) -> Iterator[Place]:
        return iter(self.manifest)

    def __len__(self) -> int:
        return len(self.manifest)


@dataclass(frozen=True)
class Changes:
    """How a run's months differ from those of the run before."""

    added: Mapping[Place, str]  # blob ids
    ended: Manifest  # the versions that it replaces or removes
    patches: Mapping[Place, bytes] = field(default_factory=dict)  # for some that it replaces
    unwritten: Mapping[str, bytes] = field(default_factory=dict)  # the blobs yet to store, by id


def manifest_of(session: Session, house_id: str, number: int) -> Manifest:
    """The months of a house's run with this number."""
    rows = session.connection().execute(_MANIFEST, {"house": house_id, "number": number}).all()
    return {(series, month): blob_id for series, month, blob_id in rows}


def read(session: Session, house_id: str, number: int, wanted: Manifest) -> dict[Place, bytes]:
    """The bytes of some of a run's months, also of those that have become patches meanwhile."""
    ids = [each for each in wanted.values() if each]
    whole = dict(session.connection().execute(_BY_IDS, {"ids": ids}).all())
    return {
        at: whole.get(id_ or "") or _restored(session, house_id, number, at)
        for at, id_ in wanted.items()
    }


def changes_back_to(session: Session, house_id: str, latest: int, number: int) -> Changes:
    """The changes that give a house the months of an earlier run. Runs are given by number."""
    now, then = (manifest_of(session, house_id, each) for each in (latest, number))
    differing = {at: id_ for at, id_ in then.items() if id_ is None or id_ != now.get(at)}
    added = {at: id_ or new_id() for at, id_ in differing.items()}
    restored = {
        added[at]: _restored(session, house_id, number, at) for at in added if not differing[at]
    }
    ended = {at: id_ for at, id_ in now.items() if at in added or at not in then}
    return Changes(added, ended, unwritten=restored)


def record(session: Session, runs: Iterable[tuple[str, int, Changes]]) -> None:
    """Store the changes of new runs, each given with its house's id and its number."""
    written: list[Json] = []
    added: list[Json] = []
    ended: list[Json] = []
    replaced = []
    for house_id, number, changes in runs:
        written += blobs.rows_of(house_id, "", changes.unwritten)
        for (series, month), id_ in changes.added.items():
            place = {"house_id": house_id, "series": series, "month": month}
            added.append(place | {"first_run": number, "blob_id": id_})
        for at, old_id in changes.ended.items():
            patch = changes.patches.get(at)
            values = {"last_run": number - 1, "patch": patch, "blob_id": None if patch else old_id}
            ended.append(_at(house_id, at) | values)
            replaced += [old_id] if patch and old_id else []
    if ended:
        session.connection().execute(_END, ended)
    blobs.remove_unnamed(session, replaced)
    blobs.add(session, written)
    if added:
        session.connection().execute(insert(MonthRow), added)


def size(session: Session, house_id: str) -> int:
    """The bytes that a house's months take."""
    own = MonthRow.house_id == house_id
    named = BlobRow.id.in_(select(MonthRow.blob_id).where(own))
    whole = session.scalar(select(func.sum(func.length(BlobRow.data))).where(named))
    patches = session.scalar(select(func.sum(func.length(MonthRow.patch))).where(own))
    return (whole or 0) + (patches or 0)


def keep_only(session: Session, house_id: str, numbers: Collection[int]) -> None:
    """Delete the versions that none of these runs holds. Their blobs are left for `blobs.sweep`."""
    key = MonthRow.series, MonthRow.month, MonthRow.first_run
    query = select(*key, MonthRow.last_run, MonthRow.blob_id).filter_by(house_id=house_id)
    ordered, needless = sorted(numbers), []
    for at, group in groupby(session.execute(query.order_by(*key)).all(), itemgetter(0, 1)):
        rows = list(group)
        kept = [
            row.first_run
            for row in rows
            if row.last_run is None or ordered[bisect_left(ordered, row.first_run)] <= row.last_run
        ]
        gone = {row.first_run for row in rows}.difference(kept)
        successors = dict(pairwise(kept))
        for row, next_row in pairwise(rows):
            if not row.blob_id and row.first_run not in gone and next_row.first_run in gone:
                _patch_anew(session, house_id, at, row.first_run, successors.get(row.first_run))
        needless += [_at(house_id, at) | {"number": each} for each in gone]
    if needless:
        session.connection().execute(delete(MonthRow).where(*_AT, _STARTS_WITH), needless)


def _patch_anew(
    session: Session, house_id: str, at: Place, number: int, successor: int | None
) -> None:
    """Make a version a patch against a later one, or else whole. Each is given by its first run."""
    own = _restored(session, house_id, number, at)
    values: Json = {"patch": None, "blob_id": None}
    if successor:
        values["patch"] = patch_from(_restored(session, house_id, successor, at), own)
    else:
        values["blob_id"] = new_id()
        blobs.add(session, blobs.rows_of(house_id, "", {values["blob_id"]: own}))
    values |= _at(house_id, at) | {"number": number}
    session.connection().execute(update(MonthRow).where(*_AT, _STARTS_WITH), values)


def _restored(session: Session, house_id: str, number: int, at: Place) -> bytes:
    """A run's month, from the first later version that is whole and the patches between."""
    rows = session.connection().execute(_VERSIONS, _at(house_id, at) | {"number": number}).all()
    if not rows or rows[0].first_run > number:
        raise NoResultFound("A month of this run has been deleted.")
    whole = next(place for place, row in enumerate(rows) if row.patch is None)
    return patched(rows[whole].data, [row.patch for row in reversed(rows[:whole])])


def _at(house_id: str, at: Place) -> Json:
    return {"house": house_id, "of": at[0], "in": at[1]}
