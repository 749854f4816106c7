"""A batch: some houses of an upload of many, which one job stores in one transaction.

That transaction also writes their lines of the report and ends the job. So whenever a process is
killed, each house has either all of that or none, and gets its readings exactly once.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from itertools import accumulate, pairwise

import numpy as np

import db.batches
import db.houses
import db.tags
from analytics.analyses.subject import Subject
from analytics.errors import InputError
from analytics.ingest import Recording
from analytics.model.house import Appliance
from analytics.model.json_values import adapter, from_json
from analytics.model.packing import pack, unpack
from analytics.progress import silent
from db.errors import StoreError
from db.store import Transaction
from services.houses.publishing import PendingRun, publish_all
from services.houses.tags import tidy_tags
from services.intake import appends, new_houses, reports
from services.intake.plans import ImportPlan
from services.intake.reports import Line, Outcome
from services.jobs.attempts import Attempt, Superseded
from services.results import predictions, summaries
from services.runs import Run, RunInfo, WeatherVersion, load_weather, open_run
from services.runtime.settings import store

KIND = "batch"
_CHANGED = "The house was changed or deleted while the files were being read. Send them again."

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Arrival:
    """One house's readings, with the stored house and run that they were read for, if any."""

    recording: Recording
    house_id: str | None = None
    run_id: str | None = None
    weather: WeatherVersion | None = None  # for a new house
    is_one_of_few: bool = False  # whose summaries are cheap enough to renew every night

    def pack(self) -> bytes:
        """Return the bytes to store."""
        blocks = self.recording.blocks
        bare = replace(self, recording=replace(self.recording, blocks={}))
        parts = [adapter(Arrival).dump_json(bare), *blocks.values()]
        return pack(
            names=np.array([name for name, _ in blocks], str),
            months=np.array([month for _, month in blocks], int),
            sizes=np.array(list(map(len, parts))),
            parts=np.frombuffer(b"".join(parts), np.uint8),
        )

    @classmethod
    def unpack(cls, packed: bytes) -> Arrival:
        """Return the arrival that `pack` gave these bytes for."""
        names, months, sizes, parts = unpack(packed).values()
        edges = pairwise(accumulate(sizes.tolist(), initial=0))
        head, *blobs = (parts[start:end].tobytes() for start, end in edges)
        bare: Arrival = adapter(Arrival).validate_json(head)
        blocks = dict(zip(zip(names.tolist(), months.tolist(), strict=True), blobs, strict=True))
        return replace(bare, recording=replace(bare.recording, blocks=blocks))


@dataclass(frozen=True)
class _Ready:
    run: PendingRun
    is_summary_due: bool
    summary: summaries.Summarised | None


@contextmanager
def reporting(lines: list[Line], name: str, house_id: str | None = None) -> Iterator[None]:
    """Make whatever goes wrong with one house a line of the report, so that it stops no other."""
    try:
        yield
    except StoreError, Superseded, MemoryError, OSError:
        raise
    except appends.NotBelonging as error:
        lines.append(Line(name, Outcome.REFUSED, error.reasons, house_id))
    except InputError as error:
        lines.append(Line(name, Outcome.FAILED, str(error), house_id))
    except Exception as error:
        log.exception("house=%s failed", house_id or "new")
        said = f"Coload met a fault of its own ({type(error).__name__}). The log has the details."
        lines.append(Line(name, Outcome.FAILED, said, house_id))


def perform(attempt: Attempt) -> None:
    """The task of a batch."""
    job, plan = attempt.job, from_json(ImportPlan, attempt.job.params)
    lines: list[Line] = []
    ready: dict[str, _Ready] = {}
    with store().reading() as session:
        arrivals = db.batches.arrivals(session, job.id)
    for done, (name, packed) in enumerate(arrivals.items()):
        attempt.progress("Adding readings", done / len(arrivals))
        arrival = Arrival.unpack(packed)
        with reporting(lines, name, arrival.house_id):
            if made := _prepare(job.id, plan, arrival):
                ready[name] = made
            else:
                lines.append(Line(name, Outcome.HELD, house=arrival.house_id))
    locks = [each.run.house_id for each in ready.values() if each.run.base_id]
    with attempt.finishing(None, locks) as session:
        for line in list(_obstacles(session, plan, {n: each.run for n, each in ready.items()})):
            lines.append(line)
            del ready[str(line.source_id)]
        _publish(session, list(ready.values()))
        lines += [_added(name, each.run) for name, each in ready.items()]
        for tag in tidy_tags(plan.tags):
            db.tags.add(session, _taken(lines), tag)
        reports.record(session, str(job.parent_id), lines)
        db.batches.empty(session, job.id)


def _prepare(job_id: str, plan: ImportPlan, arrival: Arrival) -> _Ready | None:
    """Do all of a house's work while it is in memory. Returns None if it has nothing new."""
    base = open_run(arrival.house_id) if arrival.house_id else None
    if base is None:
        run = new_houses.first_run(job_id, plan, arrival.recording, silent, arrival.weather)
    elif base.id != arrival.run_id:
        raise InputError(_CHANGED)
    elif made := appends.next_run(job_id, plan, base, arrival.recording, silent):
        run = made
    else:
        return None
    is_due, summary = arrival.is_one_of_few or _is_summary_due(base, run), None
    if is_due and run.house:
        weather = load_weather(run.weather) if run.weather else None
        # The very same house still has the pairs that were mined for its run.
        house = run.house if run.house.weather is weather else replace(run.house, weather=weather)
        names = {**run.source_names, **(base.names if base else {})}
        with reporting([], ""):  # The readings count for more. A job will tell what went wrong.
            summary = summaries.computed(run.house_id, Subject(house, names))
    return _Ready(replace(run, house=None), is_due, summary)


def _is_summary_due(base: Run | None, run: PendingRun) -> bool:
    """A summary may lag behind new days, but must not go on showing what has been put right."""
    if base is None or _setup(base.house.appliances) != _setup(run.facts.appliances):
        return True
    was, now = base.info.summary, run.summary
    filled = now.observed_days - was.observed_days - (now.days - was.days)
    corrected = (each.first_day for each in (run.report.replaced if run.report else ()))
    return summaries.is_due(run.house_id, now, max(filled, 0), min(corrected, default=date.max))


def _setup(appliances: Sequence[Appliance]) -> list[object]:
    """The channels and what the analyst has set for them. Automatic values drift."""
    return [
        (a.key, a.end_use, a.role_is_set and a.role, a.threshold_is_set and a.threshold_w)
        for a in appliances
    ]


def _publish(session: Transaction, ready: Sequence[_Ready]) -> None:
    for each, house in zip(ready, publish_all(session, [each.run for each in ready]), strict=True):
        if each.summary:
            each.summary.save(session)
            if each.run.base_id:  # Its models may have gone stale.
                predictions.renew_scores(session, house)
        elif each.is_summary_due:
            summaries.queue(session, house)


def _obstacles(
    session: Transaction, plan: ImportPlan, runs: dict[str, PendingRun]
) -> Iterator[Line]:
    """Yield a line for each run that cannot be published now. The others' new houses are added."""
    stored = db.houses.locked(session, [run.house_id for run in runs.values() if run.base_id])
    for name, run in runs.items():
        if run.base_id:
            if run.house_id not in stored or stored[run.house_id].latest_run_id != run.base_id:
                yield Line(name, Outcome.FAILED, _CHANGED, run.house_id)
        elif twin := _imported_before(session, run):
            yield Line(name, Outcome.HELD, house=twin)
        else:
            new_houses.add_house(session, run, new_houses.house_name(session, plan, name, False))


def _imported_before(session: Transaction, run: PendingRun) -> str | None:
    """The id of a house that began with this source id and these readings, as after a break."""
    firsts = db.houses.first_runs(session, run.conventions.source_id)
    return next((row.house_id for row in firsts if RunInfo.of(row).summary == run.summary), None)


def _added(name: str, run: PendingRun) -> Line:
    replaced = run.report.replaced if run.report else ()
    said = " ".join(f"Replaced {each.summary}." for each in replaced)
    return Line(name, Outcome.ADDED, said, run.house_id, run=run.run_id)


def _taken(lines: Sequence[Line]) -> list[str]:
    return [each.house for each in lines if each.house and each.outcome not in reports.PROBLEMS]
