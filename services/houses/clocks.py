"""Keeps a house's weather and events in step with its readings when their zone is corrected.

Times that carried no zone were read by the same wrong clock as the readings, so they move too.
"""

from dataclasses import replace

import db.weather
from analytics.ingest import WeatherFile
from analytics.model.weather import Weather
from analytics.prepare.conventions import Outline, dropped_zones
from db.models import RunRow
from db.store import Transaction
from services.houses import events, weather
from services.houses.publishing import PendingRun


def with_weather_moved(session: Transaction, run: PendingRun, before: Outline) -> PendingRun:
    """Return a run with a moved copy of its weather, if it needs one. Other houses keep theirs."""
    wrong = dropped_zones(before, run.facts)
    files = db.weather.files(session, run.weather.id, run.weather.number) if run.weather else ()
    if not any(each.wall_zone in wrong for each in files):
        return run
    zone, parts = run.conventions.choices.source_timezone or run.facts.timezone, []
    for each in files:
        part, read_in = Weather.unpack(each.data), each.wall_zone or ""
        parts.append(part.moved(read_in, zone) if read_in in wrong else part)
    file = WeatherFile(files[0].name, Weather.overlaid(parts), (), zone)
    return replace(run, weather=weather.add_file(session, file, weather.place(session, file, None)))


def move_events(session: Transaction, run: PendingRun, before: Outline) -> None:
    """Move the events of a run that has just been published, and of its house."""
    if wrong := dropped_zones(before, run.facts):
        calendar_id = events.move(session, run.house_id, wrong)
        session.get_one(RunRow, run.run_id).calendar_id = calendar_id
