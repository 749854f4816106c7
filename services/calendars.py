"""A calendar: all the demand-response events that a house has at one time.

It never changes, and its id is a digest of its content. So houses with the same events share one,
and taking back an upload brings back the calendar before it, with all that was computed from that.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property

from analytics.model.clock import to_day
from analytics.model.events import Event
from analytics.model.json_values import from_json, to_json
from db.models import CalendarRow, Json
from services.errors import NotFound
from services.runtime.actor import as_admin
from services.runtime.cache import remembered
from services.runtime.settings import store


@dataclass(frozen=True)
class Batch:
    """One upload or entry of events, which can be taken back as a whole."""

    id: str
    name: str
    added_at: datetime


@dataclass(frozen=True)
class _Stored:
    batches: tuple[tuple[Batch, tuple[Event, ...]], ...]
    wall_zones: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Calendar:
    """Events that do not overlap, each with the batch that brought it."""

    batches: Mapping[Event, Batch]
    # By the id of each batch whose times carried no zone, the one in which they were read
    wall_zones: Mapping[str, str] = field(default_factory=dict)
    _days: dict[str, list[int]] = field(default_factory=dict, init=False)  # event days, by zone

    @cached_property
    def events(self) -> tuple[Event, ...]:
        """Its events, in order."""
        return tuple(sorted(self.batches))

    @cached_property
    def content(self) -> Json:
        """What is stored."""
        brought: dict[Batch, list[Event]] = {}
        for each in self.events:
            brought.setdefault(self.batches[each], []).append(each)
        zones = {each.id: zone for each in brought if (zone := self.wall_zones.get(each.id))}
        return to_json(_Stored(tuple((batch, tuple(own)) for batch, own in brought.items()), zones))

    @cached_property
    def id(self) -> str | None:
        """None if it has no events."""
        return _digest(self.content) if self.batches else None

    def event_key(self, zone: str, first: date, last: date) -> str:
        """What ends the keys of results that leave out a record's event days. Empty with none.

        An event outside the record, such as tomorrow's, outdates no model and no summary.
        """
        if zone not in self._days:
            self._days[zone] = sorted({day for each in self.events for day in each.days(zone)})
        record = range(to_day(first), to_day(last) + 1)
        inside = [day for day in self._days[zone] if day in record]
        return f"-{_digest(inside)}" if inside else ""


@remembered(most=256)
def load_calendar(calendar_id: str | None) -> Calendar:
    """A stored calendar, or the empty one. Its id comes from a house that the caller may see."""
    if calendar_id is None:
        return Calendar({})
    with as_admin(), store().reading() as session:
        if (row := session.get(CalendarRow, calendar_id)) is None:
            raise NotFound("These events have been deleted, with the last house that had them.")
        stored = from_json(_Stored, row.content)
    batches = {event: batch for batch, events in stored.batches for event in events}
    return Calendar(batches, stored.wall_zones)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
