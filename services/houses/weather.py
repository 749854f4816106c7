"""Stored weather: adding a file to it, taking one back, and giving it to houses.

Giving a house a weather makes a run. More of that weather makes only a new version of it, which the
latest runs of all its houses show at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

import db.houses
import db.weather
from analytics.errors import InputError
from analytics.ingest import WeatherFile
from analytics.model.arrays import Floats
from analytics.model.json_values import from_json
from analytics.model.weather import FORECAST_HOURS, Weather
from analytics.progress import Progress, silent
from db.models import HouseRow, Queue, RunRow, WeatherFileRow, WeatherRow, new_id
from db.store import Transaction
from services.access import audit
from services.errors import Conflict, NotFound
from services.houses.catalog import any_without_zone
from services.houses.publishing import PendingRun, copied, outcome_of, publish
from services.jobs.attempts import Attempt
from services.jobs.records import Job, submit
from services.results import predictions
from services.runs import WeatherVersion, load_weather, weather_in
from services.runtime.names import MAX_NAME, numbered
from services.runtime.settings import store

# A file is of a stored weather's station if, of at least so many shared hours, nearly all agree.
SHARED_HOURS, AGREEING_SHARE, ROUNDING_CELSIUS = 48, 0.9, 0.06
# It is of another place if it differs by so much on average, for longer than forecasts run.
OTHER_PLACE_CELSIUS = 2.0


@dataclass(frozen=True)
class StoredFile:
    """A file that is part of a stored weather."""

    name: str
    added_at: datetime


@dataclass(frozen=True)
class StoredWeather:
    """One version of a stored weather, as lists show it."""

    id: str
    name: str
    version: int
    houses: int  # that have this weather now
    files: tuple[StoredFile, ...]  # oldest first

    @property
    def celsius(self) -> Weather:
        """Its temperatures."""
        return load_weather(WeatherVersion(self.id, self.version))


@dataclass(frozen=True)
class Placing:
    """Where a file goes among the stored weather."""

    weather_id: str | None  # None if it becomes a new one
    is_new: bool  # whether it adds or changes any hour
    sentence: str


@dataclass(frozen=True)
class _Order:
    weather_id: str | None
    house_ids: tuple[str, ...]


def list_weather() -> list[StoredWeather]:
    """Every stored weather as it is now, in order of name."""
    with store().reading() as session:
        counts = db.weather.house_counts(session)
        return [_stored(session, row, row.version, counts) for row in db.weather.every(session)]


def get_weather(version: WeatherVersion) -> StoredWeather:
    """One version of a stored weather."""
    with store().reading() as session:
        row = session.get_one(WeatherRow, version.id)
        return _stored(session, row, version.number, db.weather.house_counts(session))


def find_weather(wanted: str) -> StoredWeather:
    """The stored weather with this id or name. Raises NotFound if there is none."""
    for each in list_weather():
        if wanted.strip().casefold() in (each.id, each.name.casefold()):
            return each
    raise NotFound(f"There is no stored weather '{wanted}'.")


def place(
    session: Transaction, file: WeatherFile, own: WeatherVersion | None, force: bool = False
) -> Placing:
    """Decide where a file goes: into a house's `own` weather, the same station's, or a new one.

    One that is clearly of another place than `own` joins it only by `force`.
    """
    counts, aside = db.weather.house_counts(session), ""
    for row in sorted(db.weather.every(session), key=lambda row: not own or row.id != own.id):
        files = db.weather.files(session, row.id, row.version)
        stored = weather_in(files)
        gaps = np.abs(stored.differences(file.weather))
        # A forecast that is sent again must not replace the observations that followed it.
        is_known = file.weather.pack() in [each.data for each in files]
        if own and row.id == own.id:
            if len(gaps) > FORECAST_HOURS and gaps.mean() > OTHER_PLACE_CELSIUS and not force:
                aside = f"It differs from {row.name} by {gaps.mean():.1f} °C on average. "
                continue
        elif not is_known and not _is_same_station(gaps):
            continue
        added = int(np.isfinite(file.weather.celsius).sum()) - len(gaps)
        changed = int((gaps > ROUNDING_CELSIUS).sum())
        houses = counts.get(row.id, 0)
        name = f"the stored weather {row.name} ({houses:,} house{'s' * (houses != 1)})"
        if is_known or not (added or changed):
            return Placing(row.id, False, f"{aside}All of it is in {name} already.")
        said = f"{aside}It adds {added:,} hours to {name}, and replaces {changed:,}."
        return Placing(row.id, True, said)
    return Placing(None, True, f"{aside}It is stored as new weather, which other houses can share.")


def add_file(session: Transaction, file: WeatherFile, placing: Placing) -> WeatherVersion:
    """Store a file where `place` put it, and return the version that holds it."""
    if placing.weather_id:
        row = _locked(session, placing.weather_id)
    else:
        taken = {each.name.casefold() for each in db.weather.every(session)}
        names = numbered(file.name[: MAX_NAME - 8])
        name = next(each for each in names if each.casefold() not in taken)
        session.add(row := WeatherRow(id=new_id(), name=name, version=0))
        session.flush()
    if placing.is_new:
        row.version += 1
        at = {"weather_id": row.id, "added_in": row.version, "wall_zone": file.wall_zone}
        session.add(WeatherFileRow(**at, name=file.name, data=file.weather.pack()))
    return WeatherVersion(row.id, row.version)


def withdraw_file(latest: WeatherVersion) -> str:
    """Take back the file that was added last, in a new version, and return the file's name.

    Raises Conflict if it is the only one, or if the weather has changed since this version.
    """
    with store().writing() as session:
        row = _locked(session, latest.id)
        *earlier, last = db.weather.files(session, row.id, row.version)
        if row.version != latest.number:
            raise Conflict(f"{row.name} has changed meanwhile, so nothing was taken back.")
        if not earlier:
            raise Conflict(f"{row.name} has only its first file. Give its houses other weather.")
        row.version = last.withdrawn_in = row.version + 1
        audit.record(session, "took back", f"{last.name}, from the weather {row.name}")
        return last.name


def give(session: Transaction, house_id: str, weather_id: str | None) -> list[PendingRun]:
    """Publish a copy of a house's latest run with this weather or none, unless it has it already.

    The caller holds the house's lock.
    """
    if (house := session.get(HouseRow, house_id)) is None:
        return []
    latest = session.get_one(RunRow, house.latest_run_id)
    run = copied(session, latest, latest.id, "", latest.number)
    if weather_id == (run.weather and run.weather.id):
        return []
    row = _locked(session, weather_id) if weather_id else None
    cause = f"Weather set to {row.name}" if row else "Weather removed"
    run = replace(run, cause=cause, weather=WeatherVersion(row.id, row.version) if row else None)
    publish(session, run, latest.id, [each.name for each in predictions.KINDS])
    return [run]


def give_to_all(
    weather_id: str | None, house_ids: Sequence[str], progress: Progress = silent
) -> list[PendingRun]:
    """Give each house a weather, or none, and return the runs. Each can be undone by itself."""
    _check_clocks(weather_id, house_ids)
    runs = []
    for done, house_id in enumerate(house_ids):
        progress("Setting the weather", done / len(house_ids))
        with store().writing(house_id) as session:
            runs += give(session, house_id, weather_id)
    return runs


def request_giving(weather_id: str | None, house_ids: Sequence[str]) -> Job:
    """Queue `give_to_all`, as a change of the first house."""
    if not (ids := tuple(dict.fromkeys(house_ids))):
        raise InputError("Choose at least one house.")
    with store().writing(ids[0]) as session:
        names = db.houses.names(session, ids)
        if unknown := [each for each in ids if each not in names]:
            raise NotFound(f"There is no house '{unknown[0]}'. It may have been deleted.")
        others = f" and {len(ids) - 1:,} more" * (len(ids) > 1)
        title = f"Set the weather of {names[ids[0]]}{others}"
        return submit(session, "weather", title, Queue.CHANGES, _Order(weather_id, ids), ids[0])


def perform_giving(attempt: Attempt) -> None:
    """The task of `request_giving`. A second attempt passes over the houses that are done."""
    order = from_json(_Order, attempt.job.params)
    runs = give_to_all(order.weather_id, order.house_ids, attempt.progress)
    with attempt.finishing(outcome_of(runs)):
        pass


def lacking_weather(zone: str) -> list[str]:
    """The ids of the houses in a time zone that have no stored weather."""
    with store().reading() as session:
        return list(db.weather.houses_lacking(session, zone))


def _check_clocks(weather_id: str | None, house_ids: Sequence[str]) -> None:
    """Refuse to share weather between houses that have a time zone and houses that have none."""
    with store().reading() as session:
        owners = [house for house, own in db.weather.of_houses(session) if own == weather_id]
    if owners and any_without_zone(owners) != any_without_zone(house_ids):
        raise InputError(
            "Some of the houses that would share this weather have no time zone, so its hours "
            "cannot be lined up with them all. Give them theirs, on the Data page or with "
            "`coload correct --source-timezone`, or give each house the weather's file."
        )


def _is_same_station(gaps: Floats) -> bool:
    return len(gaps) >= SHARED_HOURS and bool((gaps <= ROUNDING_CELSIUS).mean() >= AGREEING_SHARE)


def _locked(session: Transaction, weather_id: str) -> WeatherRow:
    if row := db.weather.locked(session, weather_id):
        return row
    raise NotFound("That weather has been deleted, with the last house that had it.")


def _stored(
    session: Transaction, row: WeatherRow, version: int, counts: dict[str, int]
) -> StoredWeather:
    rows = db.weather.files(session, row.id, version, with_data=False)
    files = tuple(StoredFile(each.name, each.created_at) for each in rows)
    return StoredWeather(row.id, row.name, version, counts.get(row.id, 0), files)
