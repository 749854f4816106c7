"""Adding a file of demand-response events to stored houses."""

from collections.abc import Sequence

from analytics.errors import InputError
from analytics.ingest import Choices, Source, read_events
from analytics.model.events import Event
from services.houses.events import Change, add_events
from services.intake import uploads
from services.runtime.settings import store


def add_file(source: Source, house_ids: Sequence[str], choices: Choices | None = None) -> Change:
    """Add a file's events to these houses. Times with no offset are on each one's own clock."""

    def in_zone(zone: str | None) -> tuple[Event, ...]:
        if events := read_events(source, zone, choices):
            return events
        raise InputError(f"{source.name} has headings, but no events.")

    return add_events(house_ids, source.name, in_zone)


def add_uploaded(
    upload_id: str, house_ids: Sequence[str], choices: Choices | None = None
) -> Change:
    """`add_file` for an upload. One that is refused stays, so that a question can be answered."""
    with store().writing() as session:
        uploads.complete(session, [upload_id])
    with uploads.on_disk([upload_id]) as [source]:
        change = add_file(source, house_ids, choices)
    uploads.discard([upload_id])
    return change
