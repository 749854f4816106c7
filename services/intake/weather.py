"""The weather among an upload's files: its part of the review, and of the import."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import db.weather
from analytics import ingest
from analytics.errors import InputError
from analytics.ingest import Recording, Source, Survey, WeatherFile
from analytics.prepare.conventions import first_zone
from db.errors import StoreError
from db.models import Json
from db.store import Transaction
from services.houses import weather
from services.intake.plans import ImportPlan, choices_of
from services.jobs.attempts import Attempt
from services.runs import Run, WeatherVersion, open_run, zone_of
from services.runtime.settings import store


def split(sources: Sequence[Source], plan: ImportPlan) -> tuple[Sequence[Source], Sequence[Source]]:
    """Return an upload's meter files and its weather files, as the plan says or as they look."""
    if plan.weather_files:
        meters, outdoors = sources[: -plan.weather_files], sources[-plan.weather_files :]
    else:
        meters, outdoors = ingest.split_weather(sources)
    if not meters and not (plan.house_id or plan.by_source_id):
        raise InputError(
            "This is weather, with no meter readings. Import it together with houses' files, "
            "or add it to a house that exists."
        )
    return meters, outdoors


def read(files: Sequence[Source], plan: ImportPlan, base: Run) -> WeatherFile:
    """Read weather files for a stored house."""
    return ingest.read_weather(files, choices_of(plan, base), zone_of(base))


def read_for_new(files: Sequence[Source], plan: ImportPlan, recording: Recording) -> WeatherFile:
    """Read weather files for a house that the same upload brings."""
    return ingest.read_weather(files, plan.choices, first_zone(plan.choices, recording))


def surveyed(survey: Survey, files: Sequence[Source], plan: ImportPlan, base: Run | None) -> Survey:
    """Return a survey with what would be made of the weather, or what it leaves open."""
    try:
        zone = zone_of(base) if base else survey.timezone
        file = ingest.read_weather(files, choices_of(plan, base), zone)
    except ingest.OpenQuestion as error:
        is_asked = error.question.field in [each.field for each in survey.questions]
        return replace(survey, questions=survey.questions + (error.question,) * (not is_asked))
    with store().reading() as session:
        placing = weather.place(session, file, base.weather if base else None, plan.force)
    said = *survey.assumptions, *file.assumptions, placing.sentence
    return replace(survey, assumptions=said)


def keep(
    session: Transaction, file: WeatherFile, plan: ImportPlan, base: Run | None
) -> tuple[WeatherVersion, Json]:
    """Store an upload's weather. Return its version, and what the job records of it."""
    placing = weather.place(session, file, base.weather if base else None, plan.force)
    said = {"weather": [*file.assumptions, placing.sentence], "has_new_weather": placing.is_new}
    return weather.add_file(session, file, placing), said


def keep_for_stored(
    attempt: Attempt, files: Sequence[Source], plan: ImportPlan, house_ids: Collection[str]
) -> Json:
    """Add a night's weather to that of its houses, and return what the job records of it.

    Where they have several, each file must agree with one. A file that fits none stops nothing.
    """
    with store().reading() as session:
        pairs = db.weather.of_houses(session)
    owners = {weather_id: house_id for house_id, weather_id in pairs if house_id in house_ids}
    said, problems, is_new = [], [], False
    for group in [files] if len(owners) == 1 else [[each] for each in files]:
        try:
            file, placing = _add_to_own(attempt, group, plan, owners)
        except InputError as error:
            if isinstance(error, StoreError):
                raise
            problems.append(f"The weather in {group[0].name} was not stored. {error}")
        else:
            said += [*file.assumptions, placing.sentence]
            is_new |= placing.is_new
    return {"weather": said, "has_new_weather": is_new, "problem": " ".join(problems) or None}


def _add_to_own(
    attempt: Attempt, files: Sequence[Source], plan: ImportPlan, owners: Mapping[str, str]
) -> tuple[WeatherFile, weather.Placing]:
    """`owners` has the id of one house for that of each weather that the files may join."""
    if not owners:
        raise InputError("These houses have none to add it to. Give them some on a Data page.")
    base = open_run(next(iter(owners.values())))
    file = read(files, plan, base)
    with attempt.writing() as session:
        own = base.weather if len(owners) == 1 else None
        if (placing := weather.place(session, file, own, plan.force)).weather_id not in owners:
            raise InputError("It is not clear which weather it continues. Add it to one house.")
        weather.add_file(session, file, placing)
    return file, placing
