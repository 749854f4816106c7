"""`coload analyze`: results as files, with no store and no server."""

from argparse import Namespace

from analytics.analyses.loading import load, sources_at
from analytics.associations.presets import PRESETS
from analytics.ingest import Choices
from analytics.model.days import away_mask
from analytics.model.house import House
from analytics.model.json_values import to_json
from services.cli import reading, writing
from services.cli.options import FLAGS
from services.views.exports import file_stem


def analyze(options: Namespace) -> None:
    """Write one house's files into the folder itself, and several houses' into a folder each."""
    settings = writing.settings_of(options)
    sources, choices = reading.sources_of(options), reading.choices_of(options)
    states = reading.threshold_of(options), reading.roles_of(options), dict(options.end_uses)
    weather, events = sources_at(options.weather), reading.events_of(options)

    # Nothing is written until every house has been read, as a later one may be refused.
    houses = []
    with reading.shown_progress() as progress:
        for recording, subject in load(sources, choices, *states, progress, weather, events):
            about = {"house_name": recording.name, "timezone": recording.timezone}
            results = writing.Results.of(subject, settings, about | _how_read(options, choices))
            away_note = _away_note(subject.house, options)
            houses.append((recording.name, recording.report, away_note, results))
    stems = [file_stem(name) for name, *_ in houses]
    for number, (name, report, away_note, results) in enumerate(houses):
        stem = stems[number]
        own = stem if stems.count(stem) == 1 else f"{stem}.{number + 1}"
        results.write(name, options.out / own if len(houses) > 1 else options.out)
        reading.tell_of(report)
        results.tell_notes(away_note)


def _how_read(options: Namespace, choices: Choices) -> dict[str, object]:
    chosen = {field: each for field, each in to_json(choices).items() if field in FLAGS}
    states = {"threshold": reading.threshold_of(options), "roles": reading.roles_of(options)}
    end_uses = {"end_uses": dict(options.end_uses)} if options.end_uses else {}
    paths = {"files": options.paths, "weather": options.weather}
    names = {kind: [path.resolve().name for path in each] for kind, each in paths.items() if each}
    events = {"events": options.events.resolve().name} if options.events else {}
    return names | events | {"reading": chosen | states | end_uses}


def _away_note(house: House, options: Namespace) -> str | None:
    if PRESETS[options.preset].days.away or not (away := int(away_mask(house).sum())):
        return None
    return f"Away days left out of rules and clusters: {away:,}. --preset paper keeps them."
