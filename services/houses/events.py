"""Stored demand-response events: adding, listing and removing them, for one house or many.

A change makes no run. It gives each house another calendar, which its latest run shows at once.
Links keep the calendar that they were made with.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import pairwise

import db.events
import db.results
from analytics.errors import InputError
from analytics.ingest import typed_event
from analytics.model.events import MOST_EVENTS, Event
from analytics.model.json_values import from_json
from db.models import HouseRow, Queue, new_id, now
from db.store import Transaction
from services.access import audit
from services.calendars import Batch, Calendar, load_calendar
from services.errors import Conflict, NotFound
from services.houses.catalog import any_without_zone, house_names
from services.houses.tags import houses_tagged
from services.jobs.attempts import Attempt
from services.jobs.records import submit
from services.results import predictions, summaries
from services.runs import RunSummary, open_run
from services.runtime.actor import Level, require
from services.runtime.settings import store

TYPED = "Entered by hand"  # the name of a batch that came from no file

# From a house's calendar and its time zone, to the calendar that it gets.
_Edit = Callable[[Calendar, str], Calendar]


@dataclass(frozen=True)
class Change:
    """How many events were added or removed, and of how many houses."""

    events: int
    houses: int
    batch_id: str | None  # by which an addition can be taken back
    sentence: str


@dataclass(frozen=True)
class StoredEvent:
    """An event as lists show it."""

    event: Event
    batch: Batch
    houses: int  # of those that were asked about


@dataclass(frozen=True)
class _Renewal:
    house_ids: tuple[str, ...]


def chosen_houses(house_ids: Sequence[str], tags: Sequence[str]) -> list[str] | None:
    """These houses, and those that have all the tags. None if neither is given."""
    if unknown := set(house_ids).difference(house_names(house_ids)):
        raise NotFound(f"There is no house '{min(unknown)}'. It may have been deleted.")
    tagged = houses_tagged(tags) if tags else ()
    if tags and not tagged:
        raise NotFound(f"No house is tagged {' and '.join(map(repr, tags))}.")
    return [*house_ids, *tagged] or None


def parse_start(text: str) -> int:
    """The minute of an ISO time, which needs an offset, as the houses' clocks may differ."""
    with suppress(ValueError):
        if (time := datetime.fromisoformat(text.strip())).tzinfo:
            return int(time.timestamp()) // 60
    raise InputError(f"'{text}' is not a time with its offset, such as 2024-07-15T21:00Z.")


def list_events(house_ids: Collection[str] | None = None) -> list[StoredEvent]:
    """The present events of these houses, or of all, in order."""
    houses: Counter[tuple[Event, Batch]] = Counter()
    for calendar_id, count in Counter(_calendar_ids(house_ids).values()).items():
        houses.update(dict.fromkeys(load_calendar(calendar_id).batches.items(), count))
    found = (StoredEvent(event, batch, count) for (event, batch), count in houses.items())
    return sorted(found, key=lambda each: (each.event, each.batch.added_at))


def list_batches(house_ids: Collection[str] | None = None) -> list[Batch]:
    """The uploads and entries that brought those events, newest first."""
    batches = {each.batch for each in list_events(house_ids)}
    return sorted(batches, key=lambda each: each.added_at, reverse=True)


def add_event(house_ids: Sequence[str], start: str, end: str, name: str = "") -> Change:
    """Add one event as it was typed. Times with no offset are on each house's own clock."""
    return add_events(house_ids, TYPED, lambda zone: [typed_event(start, end, name, zone)])


def add_events(
    house_ids: Sequence[str], batch_name: str, in_zone: Callable[[str | None], Sequence[Event]]
) -> Change:
    """Add the events that `in_zone` gives for each house's time zone, unless it has them already.

    Raises Conflict, and changes no house, if one overlaps another that a house has.
    """
    batch, in_zone = Batch(new_id(), batch_name, now()), cache(in_zone)
    require(Level.ANALYST)
    for house_id in house_ids[:1]:  # A file is read, or refused, before any lock is held.
        in_zone(open_run(house_id).info.summary.timezone)
    has_offsets = False
    try:
        in_zone(None)
    except InputError:  # Times with an offset are only for houses whose zone is known.
        if any_without_zone(house_ids):
            raise
        has_offsets = True

    def with_them(calendar: Calendar, zone: str) -> Calendar:
        zones = {**calendar.wall_zones, **({} if has_offsets else {batch.id: zone})}
        return _joined(calendar, dict.fromkeys(in_zone(zone), batch), zones, zone)

    with store().writing(db.events.LOCK) as session:
        events, names = _apply(session, house_ids, with_them)
        if not names:
            return Change(0, 0, None, "Nothing was added, as all of it is stored already.")
        what = f"{_counted(events)} to {_houses(names)}"
        audit.record(session, "added events", f"{what} ({batch_name})")
        return Change(events, len(names), batch.id, f"Added {what}.")


def remove_events(house_ids: Sequence[str], starts: Collection[int]) -> Change:
    """Remove from these houses the events that start at these minutes."""
    return _remove(house_ids, lambda event, _: event.start in starts)


def take_back(batch_id: str, house_ids: Sequence[str] | None = None) -> Change:
    """Remove all that one upload or entry added, from these houses or from all."""
    chosen = list(_calendar_ids(None)) if house_ids is None else house_ids
    if batch_id not in (each.id for each in list_batches(chosen)):
        raise NotFound(f"No stored event came from '{batch_id}'. It may have been taken back.")
    return _remove(chosen, lambda _, batch: batch.id == batch_id)


def move(session: Transaction, house_id: str, wrong_zones: Collection[str]) -> str | None:
    """Read by a house's own clock the events that were read in these zones.

    Returns the id of its calendar. The caller holds the house's lock.
    """

    def moved(calendar: Calendar, zone: str) -> Calendar:
        wrong = {id_: own for id_, own in calendar.wall_zones.items() if own in wrong_zones}
        kept, new = {}, {}
        for event, batch in calendar.batches.items():
            if batch.id in wrong:
                new[event.moved(wrong[batch.id], zone)] = batch
            else:
                kept[event] = batch
        zones = {**calendar.wall_zones, **dict.fromkeys(wrong, zone)}
        return _joined(Calendar(kept), new, zones, zone)

    _apply(session, [house_id], moved)
    return db.events.by_house(session, [house_id]).get(house_id)


def perform_renewal(attempt: Attempt) -> None:
    """The task that queues the summaries and models of houses whose event days have changed."""
    house_ids = from_json(_Renewal, attempt.job.params).house_ids
    for done, house_id in enumerate(house_ids):
        attempt.progress("Queueing summaries and models", done / len(house_ids))
        with store().writing(house_id) as session:
            if house := session.get(HouseRow, house_id):
                summaries.queue(session, house)
                stored = db.results.of_runs(session, [house.latest_run_id])
                # A fleet's houses get no models until somebody opens them.
                if any(each.kind == predictions.SPMM.name for each in stored):
                    predictions.queue_defaults(session, house, None)
    with attempt.finishing():
        pass


def _joined(
    calendar: Calendar, added: Mapping[Event, Batch], wall_zones: Mapping[str, str], zone: str
) -> Calendar:
    """Return a calendar with more events, or raise if they are too many or overlap its own."""
    joined = Calendar({**added, **calendar.batches}, wall_zones)
    if len(joined.events) > MOST_EVENTS:
        raise InputError(f"A house may have {MOST_EVENTS:,} events. Remove some old ones.")
    for earlier, later in pairwise(joined.events):
        if later.start < earlier.end:
            old, new = (earlier, later) if earlier in calendar.batches else (later, earlier)
            name = f" '{old.name}'" * bool(old.name)
            raise Conflict(
                f"{new.described(zone)} overlaps the stored event{name} of "
                f"{old.described(zone)} ({joined.batches[old].name}). Remove that one first."
            )
    return joined


def _remove(house_ids: Sequence[str], is_removed: Callable[[Event, Batch], bool]) -> Change:
    def without_them(calendar: Calendar, _zone: str) -> Calendar:
        kept = dict(each for each in calendar.batches.items() if not is_removed(*each))
        return Calendar(kept, calendar.wall_zones)

    with store().writing(db.events.LOCK) as session:
        events, names = _apply(session, house_ids, without_them)
        if not names:
            raise NotFound("There is no such event. It may have been removed already.")
        what = f"{_counted(events)} from {_houses(names)}"
        audit.record(session, "removed events", what)
        return Change(events, len(names), None, f"Removed {what}.")


def _apply(session: Transaction, house_ids: Sequence[str], edit: _Edit) -> tuple[int, list[str]]:
    """Return the most events that any house gains or loses, and the changed houses' names."""
    if not (wanted := sorted(set(house_ids))):
        raise InputError("Choose at least one house.")
    rows = db.events.locked_houses(session, wanted)
    if unknown := set(wanted).difference(row.id for row in rows):
        raise NotFound(f"There is no house '{min(unknown)}'. It may have been deleted.")
    edited = cache(lambda calendar_id, zone: edit(load_calendar(calendar_id), zone))
    event_keys: dict[Calendar, dict[str, str]] = defaultdict(dict)
    events, names, outdated = 0, [], []
    for house_id, name, calendar_id, old_key, stored in rows:
        record = from_json(RunSummary, stored)
        calendar = edited(calendar_id, record.timezone)
        if calendar.id != calendar_id:
            event_keys[calendar][house_id] = key = record.event_key(calendar)
            events = max(events, abs(len(calendar.events) - len(load_calendar(calendar_id).events)))
            names.append(name)
            outdated += [house_id] * (key != old_key)
    for calendar, keys in event_keys.items():
        db.events.give(session, calendar.id, calendar.content, keys)
    if outdated:
        title = "Renew results after a change of events"
        submit(session, summaries.RENEWAL, title, Queue.MODELS, _Renewal(tuple(outdated)))
    return events, names


def _calendar_ids(house_ids: Collection[str] | None) -> dict[str, str]:
    with store().reading() as session:
        return db.events.by_house(session, house_ids)


def _counted(events: int) -> str:
    return f"{events:,} event{'s' * (events != 1)}"


def _houses(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{len(names):,} houses"
