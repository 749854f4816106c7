"""`coload events`: list the stored events of houses, add a file's, or remove some."""

from argparse import Namespace
from collections.abc import Sequence
from datetime import UTC, datetime

from analytics.ingest import Choices
from services.cli.reading import events_of, say
from services.cli.running import open_store
from services.houses import events
from services.houses.catalog import find_house
from services.intake.events import add_file


def manage(options: Namespace) -> None:
    with open_store():
        chosen = events.chosen_houses([find_house(each) for each in options.houses], options.tags)
        if file := events_of(options):
            change = add_file(file, chosen or (), Choices(day_first=options.day_first))
            undo = f" To undo it: coload events --take-back {change.batch_id}"
            say(change.sentence + undo * bool(change.batch_id))
        elif options.remove:
            say(events.remove_events(chosen or (), [events.parse_start(options.remove)]).sentence)
        elif options.take_back:
            say(events.take_back(options.take_back.strip(), chosen).sentence)
        else:
            _list(events.list_events(chosen))


def _list(stored: Sequence[events.StoredEvent]) -> None:
    for each in stored:
        event, batch = each.event, each.batch
        start, end = (datetime.fromtimestamp(60 * at, UTC) for at in (event.start, event.end))
        times = f"{start:%Y-%m-%dT%H:%MZ} to {end:%Y-%m-%dT%H:%MZ} {event.name}".strip()
        say(f"{times}. Houses: {each.houses:,}. Batch: {batch.id} ({batch.name}).")
    if not stored:
        say("No events are stored.")
