"""The weather among an upload's files: its part of the review, and of the import."""

from collections.abc import Sequence
from dataclasses import replace

from analytics import ingest
from analytics.errors import InputError
from analytics.ingest import Source, Survey, WeatherFile
from db.models import Json
from db.store import Transaction
from services.houses import weather
from services.intake.plans import ImportPlan, choices_of
from services.runs import Run, WeatherVersion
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


def read(files: Sequence[Source], plan: ImportPlan, base: Run | None, zone: str) -> WeatherFile:
    """Read weather files for houses in this time zone."""
    return ingest.read_weather(files, choices_of(plan, base), zone)


def surveyed(survey: Survey, files: Sequence[Source], plan: ImportPlan, base: Run | None) -> Survey:
    """Return a survey with what would be made of the weather, or what it leaves open."""
    try:
        file = read(files, plan, base, base.house.timezone if base else survey.timezone)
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
