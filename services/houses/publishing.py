"""Making a run: all of it is prepared unseen, and one transaction then makes it visible."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

import db.houses
import db.results
import db.weather
from analytics.analyses.analysis import LOADS
from analytics.associations.pairs.counts import default_pair_counts
from analytics.associations.pairs.table import clear_links
from analytics.associations.presets import PRESETS
from analytics.associations.rules import Rules, too_short
from analytics.describe.use import use_of
from analytics.ingest import Recording, Report
from analytics.model import clock
from analytics.model.blocks import Blocks
from analytics.model.days import watched_rows
from analytics.model.house import House
from analytics.model.json_values import from_json, to_json
from analytics.model.packing import patch_from
from analytics.model.usage import Usage
from analytics.prepare.conventions import Conventions
from db import blobs, months
from db.models import ApplianceRow, HouseRow, Json, RunRow, RunWeatherRow, new_id
from db.store import Transaction
from services.calendars import load_calendar
from services.errors import NotFound
from services.jobs.attempts import StaleBase
from services.results import predictions, summaries
from services.runs import USAGE, Facts, Run, RunInfo, RunSummary, WeatherVersion
from services.runtime.names import numbered
from services.runtime.settings import store

WRITE_AHEAD_BYTES = 2**20  # A run with more would make its transaction a long one.


@dataclass(frozen=True)
class PendingRun:
    """A run that is ready, but which nobody can see yet."""

    house_id: str
    base_id: str | None
    number: int
    cause: str
    facts: Facts
    summary: RunSummary
    conventions: Conventions
    changes: months.Changes
    undo_number: int | None
    report: Report | None = None
    source_names: Mapping[str, str] = field(default_factory=dict)  # the upload's, by key
    weather: WeatherVersion | None = None
    house: House | None = None  # as `stage` was given it, for work that need not load it again
    run_id: str = field(default_factory=new_id)


def stage(
    job_id: str,
    house: House,
    base: Run | None,
    cause: str,
    conventions: Conventions,
    changed: Iterable[tuple[str, int]] = (),
    recording: Recording | None = None,
    source_names: Mapping[str, str] | None = None,
) -> PendingRun:
    """Prepare a run with these changed months of minutes. The rest is shared with the base."""
    house_id = base.house_id if base else new_id()
    new = {at: house.blocks[at] for at in changed}
    old = base.house.usage if base and _shares_records(base.house, house) else None
    new |= _changed_records(house.usage, old)
    # A correction rewrites its months of minutes, so that a patch would save nothing.
    patchable = [at for at in new if recording or at[0] == USAGE]
    stored, patches = _replacing(base, new, patchable) if base else ({}, {})
    ended = {
        at: blob
        for at, blob in stored.items()
        if at in new or not (old if at[0] == USAGE else at in house.blocks)
    }
    added = {at: new_id() for at in new}
    unwritten = {added[at]: packed for at, packed in new.items()}
    if sum(map(len, new.values())) > WRITE_AHEAD_BYTES:
        blobs.write(store(), blobs.rows_of(house_id, job_id, unwritten))
        unwritten = {}
    house = replace(house, events=base.house.events) if base else house
    days = house.usage.days
    facts = Facts(house.timezone, house.appliances, house.outages, (days.start, days.stop))
    base_id = base.id if base else None
    return PendingRun(
        house_id,
        base_id,
        base.info.number + 1 if base else 1,
        cause,
        facts,
        summarise(house),
        conventions,
        months.Changes(added, ended, patches, unwritten),
        base.info.number if base else None,
        recording.report if recording else None,
        source_names or {},
        base.weather if base else None,
        house,
    )


def copied(
    session: Transaction, row: RunRow, base_id: str, cause: str, undo_number: int | None
) -> PendingRun:
    """A run with a stored one's data and settings, and its weather as now, to follow `base_id`."""
    weather = db.weather.of_run(session, row.id)
    latest = session.get_one(RunRow, base_id).number
    return PendingRun(
        row.house_id,
        base_id,
        latest + 1,
        cause,
        from_json(Facts, row.facts),
        RunInfo.of(row).summary,
        from_json(Conventions, row.conventions),
        months.changes_back_to(session, row.house_id, latest, row.number),
        undo_number,
        weather=WeatherVersion(weather[0], weather[2]) if weather else None,
    )


def publish(
    session: Transaction, run: PendingRun, copy_of: str | None = None, kinds: Sequence[str] = ()
) -> HouseRow:
    """Make this its house's latest run, and queue its results. The caller holds the house's lock.

    A first run's house must be in the session already. A `copy_of` another run, given by its
    id, starts with that run's results, or with those of some `kinds`.
    """
    [house] = publish_all(session, [run])
    if copy_of:
        db.results.copy(session, copy_of, run.run_id, kinds)
    summaries.queue(session, house)
    if run.summary.appliances:
        predictions.queue_defaults(session, house, run.base_id)
    return house


def publish_all(session: Transaction, runs: Sequence[PendingRun]) -> list[HouseRow]:
    """Make each its house's latest run, and queue nothing. The caller holds the houses' locks."""
    houses = db.houses.locked(session, [run.house_id for run in runs])
    for run in runs:
        if (house := houses.get(run.house_id)) is None:
            raise NotFound("The house has been deleted.")
        if run.base_id not in (None, house.latest_run_id):
            raise StaleBase
        house.latest_run_id, house.source_id = run.run_id, run.conventions.source_id
        house.event_key = run.summary.event_key(load_calendar(house.calendar_id))
        session.add(_row_of(run, house.calendar_id))
    known = db.houses.appliances_by_house(session, houses)
    for run in runs:
        _remember_names(session, run, known[run.house_id])
    session.flush()
    months.record(session, ((run.house_id, run.number, run.changes) for run in runs))
    session.add_all(
        RunWeatherRow(run_id=run.run_id, weather_id=run.weather.id, version=run.weather.number)
        for run in runs
        if run.weather
    )
    grown = [run for run in runs if run.report and not run.report.replaced]
    predictions.keep_models(
        session, {run.base_id: houses[run.house_id] for run in grown if run.base_id}
    )
    return [houses[run.house_id] for run in runs]


def _row_of(run: PendingRun, calendar_id: str | None) -> RunRow:
    return RunRow(
        id=run.run_id,
        house_id=run.house_id,
        number=run.number,
        cause=run.cause,
        summary=to_json(run.summary),
        facts=to_json(run.facts),
        conventions=to_json(run.conventions),
        report=to_json(run.report) if run.report else None,
        undo_number=run.undo_number,
        calendar_id=calendar_id,
    )


def outcome_of(runs: Iterable[PendingRun]) -> Json:
    """What a job records of the runs that it made: see Job.runs."""
    return {"runs": [{"house_id": run.house_id, "run_id": run.run_id} for run in runs]}


def summarise(house: House) -> RunSummary:
    """What lists show of a house, under the default preset."""
    preset, usage = PRESETS["default"], house.usage
    counts = default_pair_counts(house) if len(house.loads) > 1 else None
    return RunSummary(
        timezone=house.timezone,
        first_day=clock.to_date(usage.days[0]),
        last_day=clock.to_date(usage.days[-1]),
        appliances=len(house.loads),
        coverage=float(usage.observed[watched_rows(house)].mean()),
        rules=len(Rules.passing(counts.hourly, preset.limits).at) if counts else 0,
        note=too_short(house) if house.loads else LOADS.reason,
        kwh=use_of(house).kwh,
        pairs=clear_links(counts) if counts else 0,
    )


def _replacing(
    base: Run, new: Blocks, patchable: Iterable[months.Place]
) -> tuple[months.Manifest, dict[months.Place, bytes]]:
    """A run's months, and a patch back to each of these that it would make much smaller."""
    with store().reading() as session:
        stored = months.manifest_of(session, base.house_id, base.info.number)
        wanted = {at: stored[at] for at in patchable if at in stored}
        before = months.read(session, base.house_id, base.info.number, wanted)
    patches = ((at, patch_from(new[at], packed)) for at, packed in before.items())
    return stored, {at: patch for at, patch in patches if 2 * len(patch) < len(before[at])}


def _shares_records(old: House, new: House) -> bool:
    """Day records are in local hours, and one that is shared must hold nothing that has gone."""
    was, now = old.usage, new.usage
    keeps_days = now.days.start <= was.days.start and was.days.stop <= now.days.stop
    return old.timezone == new.timezone and keeps_days and set(was.keys) <= set(now.keys)


def _changed_records(usage: Usage, old: Usage | None) -> Iterator[tuple[tuple[str, int], bytes]]:
    before = Usage.joined(usage.keys, usage.days, [old] if old else [])
    differs = np.zeros(len(usage.days), np.bool_)
    for name, table in usage.tables.items():
        differs |= (table != before.tables[name]).any(axis=(0, 2))
    day_months = np.array(usage.days, "datetime64[D]").astype("datetime64[M]").astype(np.int64)
    for month in np.unique(day_months[differs]).tolist():
        first, last = (
            clock.month_start(each) // clock.MINUTES_A_DAY for each in (month, month + 1)
        )
        yield (USAGE, month), Usage.joined(usage.keys, range(first, last), [usage]).pack()


def _remember_names(session: Transaction, run: PendingRun, rows: Sequence[ApplianceRow]) -> None:
    known = {row.key: row for row in rows}
    taken = {row.display_name for row in known.values()}
    for key, name in run.source_names.items():
        if key not in known:
            shown = next(each for each in numbered(name) if each not in taken)
            taken.add(shown)
            row = ApplianceRow(
                house_id=run.house_id, key=key, display_name=shown, source_names=[name]
            )
            session.add(row)
        elif name not in known[key].source_names:
            known[key].source_names = [*known[key].source_names, name]
