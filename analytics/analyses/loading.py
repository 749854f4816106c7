"""From meter files to houses that are ready for analysis, in memory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from .. import ingest
from ..errors import InputError
from ..ingest import Choices, Recording, Source
from ..model.house import GivenRole, House
from ..model.temperature import days_with_temperature
from ..prepare.appending import new_house
from ..prepare.conventions import first_zone
from ..prepare.editing import Edits, apply_edits
from ..prepare.named_roles import by_key, check_named, mains_among
from ..prepare.silences import unplugged_notes
from ..progress import Progress, silent
from .subject import Subject


def sources_at(paths: Iterable[Path]) -> list[Source]:
    """Return a source for each file or folder. Raise InputError if one does not exist."""
    sources = []
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        sources.append(Source(path, path.resolve().name))
    return sources


def load(
    sources: Sequence[Source],
    choices: Choices,
    threshold_w: float | None,
    roles: Mapping[str, GivenRole],
    end_uses: Mapping[str, str],
    progress: Progress = silent,
    weather: Sequence[Source] = (),
    events: Source | None = None,
) -> Iterator[tuple[Recording, Subject]]:
    """Yield each house in the sources, with what was read of it.

    With no `threshold_w`, each appliance gets its own. `roles` and `end_uses` are by channel name,
    and a name that no house has raises InputError after the last house. `weather` has the files of
    the outdoor temperature that the houses share. With none, they are sought among the sources.
    `events` is the file of the demand-response events that they share.
    """
    channels: list[str] = []
    if not weather and len(sources) > 1 and (split := ingest.split_weather(sources))[0]:
        sources, weather = split
    weather_in = cache(partial(ingest.read_weather, weather, choices))
    events_in = cache(partial(ingest.read_events, events, choices=choices)) if events else None
    for recording in ingest.read(sources, replace(choices, mains=mains_among(roles)), progress):
        read = recording.channels, recording.blocks, recording.timezone
        house = new_house(*read, threshold_w, progress)
        names = {each.key: each.name for each in house.appliances}
        edits = Edits(roles=by_key(roles, names), end_uses=by_key(end_uses, names))
        house = apply_edits(house, edits, progress)
        zone = first_zone(choices, recording)
        if weather:
            outdoors = weather_in(zone)
            house = replace(house, weather=outdoors.weather)
            known, days = days_with_temperature(house)
            gap = [f"Days with no temperature: {days - known:,} of {days:,}."] * (known < days)
            said = (*recording.report.assumptions, *outdoors.assumptions, *gap)
            recording = replace(recording, report=replace(recording.report, assumptions=said))
        if events_in:
            house = replace(house, events=events_in(zone))
            recording = recording.with_notes([events_note(house)])
        channels += names.values()
        yield recording.with_notes(unplugged_notes(house, names)), Subject(house, names, progress)
    check_named(roles, end_uses, channels)


def events_note(house: House) -> str:
    """Return a sentence on how many events a house has, and how many of its days they reach."""
    return (
        f"Events: {len(house.events):,}. Days of the record that they or their snapback reach: "
        f"{house.is_event_day.sum():,} of {len(house.usage.days):,}."
    )
