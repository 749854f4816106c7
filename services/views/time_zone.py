"""Changing a house's time zone."""

from analytics.prepare.editing import Edits
from services.houses.edits import request_edit
from services.jobs.records import Job
from services.runs import Run


def request_time_zone(run: Run, zone: str) -> Job:
    """Queue a new run of the house, with its hours in the IANA time zone `zone`."""
    return request_edit(run, Edits(timezone=zone))
