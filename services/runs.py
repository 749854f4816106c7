"""Opening a run: the one door through which pages, the API and jobs reach a house's data."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime

import db.houses
import db.weather
from analytics.ingest import Report
from analytics.model.house import Appliance, House
from analytics.model.json_values import from_json
from analytics.model.usage import Usage
from analytics.model.weather import Weather
from analytics.prepare.conventions import Conventions, known_zone
from db import months
from db.models import HouseCalendarRow, HouseRow, PrunedRunRow, RunRow, WeatherFileRow
from db.store import Transaction
from services.calendars import Calendar, load_calendar
from services.errors import Forbidden, NotFound
from services.runtime.actor import actor, as_admin
from services.runtime.cache import remembered
from services.runtime.settings import store

USAGE = "(usage)"  # the series of day records; no appliance key has brackets
_WEATHER = "_w"  # between a run's id and a version of its weather; no id has an underscore
_EVENTS, _NO_EVENTS = "_e", "0"  # before the id of a calendar, and in place of one


@dataclass(frozen=True)
class Facts:
    """What a stored run holds beside its blobs."""

    timezone: str
    appliances: tuple[Appliance, ...]
    outages: tuple[tuple[int, int], ...]
    days: tuple[int, int]


@dataclass(frozen=True)
class RunSummary:
    """What lists show of a run, without opening it."""

    timezone: str
    first_day: date
    last_day: date
    appliances: int
    coverage: float  # the share of appliance-hours observed, or with no appliance its meters' hours
    rules: int  # under the default preset
    note: str | None  # why there are none, if the record is too short
    kwh: float | None = None  # the house's use. Version 0.1.0 did not record it.
    pairs: int | None = None  # linked, without weak links. Nor did it record these.

    @property
    def days(self) -> int:
        """From the first to the last."""
        return (self.last_day - self.first_day).days + 1

    @property
    def observed_days(self) -> float:
        """As many whole days as there are observed hours."""
        return self.coverage * self.days

    @property
    def contents(self) -> str:
        """What the house has, such as "4 appliances"."""
        if not self.appliances:
            return "whole-house readings"
        return f"{self.appliances:,} appliance{'s' * (self.appliances > 1)}"

    @property
    def description(self) -> str:
        """Its contents, with their days and the zone of their hours."""
        days = f"from {self.first_day} to {self.last_day}"
        return f"{self.contents} {days}, with hours in {self.timezone}"

    def event_key(self, calendar: Calendar) -> str:
        """What tells its results under this calendar from those under other event days."""
        return calendar.event_key(self.timezone, self.first_day, self.last_day)


@dataclass(frozen=True)
class RunInfo:
    """A run's place in its house's history."""

    id: str
    number: int
    cause: str
    created_at: datetime
    summary: RunSummary
    undo_number: int | None  # of the run that an undo of this one goes back to
    calendar_id: str | None = None  # of the events that its house had when it was made

    @classmethod
    def of(cls, row: RunRow) -> RunInfo:
        summary = from_json(RunSummary, row.summary)
        made = row.number, row.cause, row.created_at
        return cls(row.id, *made, summary, row.undo_number, row.calendar_id)


@dataclass(frozen=True)
class WeatherVersion:
    """A stored weather, as it was once so many files had been added or taken back."""

    id: str
    number: int


@dataclass(frozen=True, eq=False)
class Run:
    """A run that the one who asks may see, with the names that its house has now."""

    info: RunInfo
    house_id: str
    house_name: str
    is_latest: bool
    names: Mapping[str, str]  # display names by key, as they are now
    weather: WeatherVersion | None = None
    has_later_weather: bool = False  # than it was made with
    calendar_id: str | None = None  # of its events, which may be later than it was made with

    @property
    def id(self) -> str:
        return self.info.id

    @property
    def pin(self) -> str:
        """What links and cache keys call it: its id, with any later weather and events."""
        later = self.weather.number if self.weather and self.has_later_weather else None
        return pin_of(self.id, later, self.info.calendar_id, self.calendar_id)

    @property
    def house(self) -> House:
        """Having a Run is the right to its day records. Minutes are checked as they are read."""
        weather = self.weather if self.has_later_weather else None
        with as_admin():
            return house_with(self.id, self.calendar_id, weather)

    @property
    def has_events(self) -> bool:
        return self.calendar_id is not None

    @property
    def label(self) -> str:
        return f"{self.house_name} (run {self.info.number})"


def pin_of(
    run_id: str, later_weather: int | None, own_calendar: str | None, calendar: str | None
) -> str:
    """A run's pin, given any version of its weather after its own, and its events then and now."""
    pin = run_id if later_weather is None else f"{run_id}{_WEATHER}{later_weather}"
    return pin if calendar == own_calendar else f"{pin}{_EVENTS}{calendar or _NO_EVENTS}"


def open_run(house_id: str, run_id: str | None = None) -> Run:
    """A house's run by its id or its pin, or else its latest, with the latest weather and events.

    A guest has the one run that their link names.
    """
    if (grant := actor().grant) is None:
        return _open(house_id, run_id)
    if (house_id, run_id) != (grant.house_id, grant.run_id):
        raise Forbidden("This link does not open that.")
    with as_admin():
        return _open(house_id, run_id)


def _open(house_id: str, pin: str | None) -> Run:
    with_weather, _, calendar = (pin or "").partition(_EVENTS)
    run_id, _, version = with_weather.partition(_WEATHER)
    with store().reading() as session:
        house = session.get(HouseRow, house_id)
        if house is None:
            raise NotFound("There is no such house. It may have been deleted.")
        run = session.get(RunRow, run_id or house.latest_run_id)
        if run is None and pin and session.get(PrunedRunRow, run_id):
            raise NotFound(f"This run of {house.name} was old, and has been pruned to free space.")
        if run is None or run.house_id != house_id:
            raise NotFound(f"{house.name} has no such run. The link may have been cut short.")
        names = db.houses.display_names(session, house_id)
        weather = _weather_of(session, run.id, version if pin else None)
        is_latest = run.id == house.latest_run_id
        calendar_id = _pinned_calendar(session, run, calendar) if pin else house.calendar_id
        return Run(RunInfo.of(run), house_id, house.name, is_latest, names, *weather, calendar_id)


def _pinned_calendar(session: Transaction, run: RunRow, named: str) -> str | None:
    """The id of the calendar that a pin names, or else of the run's own."""
    if named in ("", _NO_EVENTS):
        return None if named else run.calendar_id
    if session.get(HouseCalendarRow, (run.house_id, named)) is None:
        raise NotFound("This house has had no such events. The link may have been cut short.")
    return named


def _weather_of(
    session: Transaction, run_id: str, version: str | None
) -> tuple[WeatherVersion | None, bool]:
    """A run's weather, and whether it is later than its own. None asks for the latest version."""
    weather_id, own, latest = db.weather.of_run(session, run_id) or (None, 0, 0)
    if version and not (version.isdecimal() and own <= int(version[:10]) <= latest):
        raise NotFound("This run has no such weather. The link may have been cut short.")
    number = latest if version is None else int(version or own)
    return WeatherVersion(weather_id, number) if weather_id else None, number != own


def runs_of(run: Run) -> list[RunInfo]:
    """Every run of the same house, newest first."""
    with store().reading() as session:
        return [RunInfo.of(row) for row in reversed(db.houses.runs(session, run.house_id))]


def find_run(run: Run, wanted: str) -> Run:
    """The run of the same house that has this number, id or pin. A number keeps `run`'s events."""
    runs = runs_of(run)
    if _WEATHER in wanted or _EVENTS in wanted:
        return open_run(run.house_id, wanted.strip())
    for each in runs:
        if wanted.strip() == each.id:
            return open_run(run.house_id, each.id)
        if wanted.strip() == str(each.number):
            return replace(open_run(run.house_id, each.id), calendar_id=run.calendar_id)
    raise NotFound(f"{run.house_name} has no run {wanted}. Its latest is {runs[0].number}.")


def report_of(run: Run) -> Report | None:
    """The import report of the upload that made this run. An edit has none."""
    with store().reading() as session:
        report = (row := session.get(RunRow, run.id)) and row.report
    return from_json(Report, report) if report else None


def conventions_of(run: Run) -> Conventions:
    """How the house's files were being read when this run was made."""
    return _conventions(run.id)


def zone_of(run: Run) -> str | None:
    """The house's time zone, or None if its hours are only those that its files wrote."""
    return known_zone(run.house, conventions_of(run))


@remembered(most=8)
def _conventions(run_id: str) -> Conventions:
    with store().reading() as session:
        return from_json(Conventions, db.houses.conventions(session, run_id))


def holding(house: House, places: Iterable[months.Place]) -> House:
    """A stored house with these months in memory, for work that reads them again and again."""
    assert isinstance(house.blocks, months.StoredBlocks)
    return replace(house, blocks=house.blocks.holding(places))


@remembered(most=8)
def load_house(run_id: str) -> House:
    """A stored run as a House with no events. Its readings are fetched when they are asked for."""
    with store().reading() as session:
        if (run := db.houses.facts(session, run_id)) is None:
            raise NotFound("This run has been deleted.")
        manifest = months.manifest_of(session, run.house_id, run.number)
        records = {at: manifest.pop(at) for at in list(manifest) if at[0] == USAGE}
        packed = months.read(session, run.house_id, run.number, records)
        version, _ = _weather_of(session, run_id, "")
    facts, parts = from_json(Facts, run.facts), list(map(Usage.unpack, packed.values()))
    usage = Usage.joined(tuple(each.key for each in facts.appliances), range(*facts.days), parts)
    blocks = months.StoredBlocks(store(), run.house_id, run.number, manifest)
    weather = load_weather(version) if version else None
    return House(facts.timezone, facts.appliances, facts.outages, usage, blocks, weather)


@remembered(most=8)
def house_with(
    run_id: str, calendar_id: str | None, weather: WeatherVersion | None = None
) -> House:
    """A stored run as a House with a calendar's events, and perhaps with later weather."""
    house = load_house(run_id)
    if weather:
        house = replace(house, weather=load_weather(weather))
    return replace(house, events=load_calendar(calendar_id).events) if calendar_id else house


@remembered(most=64)
def load_weather(version: WeatherVersion) -> Weather:
    """The temperatures in one version of a stored weather."""
    with store().reading() as session:
        return weather_in(db.weather.files(session, version.id, version.number))


def weather_in(files: Iterable[WeatherFileRow]) -> Weather:
    """The temperatures in a stored weather's files. A later file wins each hour."""
    if parts := [Weather.unpack(each.data) for each in files]:
        return Weather.overlaid(parts)
    raise NotFound("This weather has been deleted.")
