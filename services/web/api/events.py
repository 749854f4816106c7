"""Stored demand-response events, of chosen houses or of those with a tag."""

from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import request
from pydantic import BaseModel, Field

from analytics.analyses.settings import Key, Many, Settings
from analytics.errors import InputError
from analytics.ingest import Choices, OpenQuestion, Source
from services.calendars import Batch
from services.houses import events
from services.intake import uploads
from services.intake.events import add_file
from services.web.api.houses import Binary, with_field
from services.web.api.routes import endpoint


class EventEntry(BaseModel):
    start: datetime
    end: datetime
    name: str
    batch: Batch = Field(description="The file or entry that brought it")
    houses: int = Field(description="How many of the chosen houses have it")

    @classmethod
    def of(cls, stored: events.StoredEvent) -> EventEntry:
        event = stored.event
        start, end = (datetime.fromtimestamp(60 * each, UTC) for each in (event.start, event.end))
        return cls(start=start, end=end, name=event.name, batch=stored.batch, houses=stored.houses)


class AllEvents(BaseModel):
    events: list[EventEntry]


class EventsChange(BaseModel):
    events: int
    houses: int
    batch_id: str | None = Field(description="By which an addition can be taken back")
    sentence: str


class ChosenHouses(Settings):
    houses: Many[Key] = Field((), description="The ids of houses")
    tag: Many[str] = Field((), description="Also the houses that now have all these tags")

    @property
    def ids(self) -> list[str] | None:
        return events.chosen_houses(self.houses, self.tag)


class NewEvents(ChosenHouses):
    file: Binary = Field([], max_length=0, description="With the columns start, end and name")
    day_first: bool | None = None
    start: str = Field("", description="Of one event, instead of a file")
    end: str = ""
    name: str = ""


class Removal(ChosenHouses):
    start: Many[str] = Field((), description="The events' starts, with their offsets")
    batch: Key | None = Field(None, description="Instead, all that one file or entry added")


@endpoint("GET", "/events")
def get_stored_events(query: ChosenHouses) -> AllEvents:
    """List the stored events of the chosen houses, or of all."""
    return AllEvents(events=[EventEntry.of(each) for each in events.list_events(query.ids)])


@endpoint("POST", "/events")
def post_events(form: NewEvents) -> EventsChange:
    """Add a file's events, or one, to houses. Times with no offset are on each house's clock."""
    files, ids = request.files.getlist("file"), form.ids or ()
    if len(files) + bool(form.start or form.end) != 1:
        raise InputError("Give either one file, or a start and an end.")
    if not files:
        return EventsChange(**vars(events.add_event(ids, form.start, form.end, form.name)))
    with TemporaryDirectory(prefix="coload-") as folder:
        files[0].save(path := Path(folder) / "events")
        source = Source(path, uploads.file_name(files[0].filename or ""))
        try:
            return EventsChange(**vars(add_file(source, ids, Choices(day_first=form.day_first))))
        except OpenQuestion as error:
            raise InputError(with_field(error.question)) from None


@endpoint("POST", "/events/remove")
def post_events_removal(form: Removal) -> EventsChange:
    """Remove some events from the chosen houses, or take back a batch from them or from all."""
    if bool(form.batch) == bool(form.start):
        raise InputError("Give either a batch, or the start of each event.")
    if form.batch:
        return EventsChange(**vars(events.take_back(form.batch, form.ids)))
    starts = set(map(events.parse_start, form.start))
    return EventsChange(**vars(events.remove_events(form.ids or (), starts)))
