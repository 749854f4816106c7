"""What the Import page asks about an upload."""

from datetime import date

from analytics.errors import InputError
from analytics.ingest import Choices, Survey
from analytics.model import clock
from services.intake.imports import ImportPlan


def first_plan(house_id: str | None, browser_zone: str) -> ImportPlan:
    """Return the plan for a new upload, to a house or else as new houses.

    The browser's time zone is used where the files give none. An unknown one counts as UTC.
    """
    zone = clock.zone_names().get(browser_zone.lower(), "UTC")
    return ImportPlan(house_id=house_id, choices=Choices(own_timezone=zone))


def surveyed_days(survey: Survey) -> tuple[date, date] | None:
    """Return the first and last local day of an upload, or None if no channel was read."""
    if not (read := [house for house in survey.houses if house.channels]):
        return None
    ends = min(house.start for house in read), max(house.end for house in read) - 1
    first, last = (clock.to_local(minute, survey.timezone).date() for minute in ends)
    return first, last


def check_answered(survey: Survey | None, plan: ImportPlan) -> None:
    """Raise InputError if the plan leaves one of the survey's questions open."""
    for asked in survey.questions if survey else ():
        if getattr(plan.choices, asked.field) is None:
            raise InputError(f"Answer this first: {asked.text}")
