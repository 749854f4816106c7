"""A batch: some houses of an upload of many, which one job stores in one transaction.

That transaction also writes their lines of the report and ends the job. So whenever a process is
killed, each house has either all of that or none, and gets its readings exactly once.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

import db.batches
import db.houses
import db.tags
from analytics.errors import InputError
from analytics.ingest import Recording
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
from services.results import summaries
from services.runs import RunInfo, WeatherVersion, open_run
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
    def unpack(cls, packed: bytes) -> "Arrival":
        """Return the arrival that `pack` gave these bytes for."""
        names, months, sizes, parts = unpack(packed).values()
        edges = pairwise(accumulate(sizes.tolist(), initial=0))
        head, *blobs = (parts[start:end].tobytes() for start, end in edges)
        bare: Arrival = adapter(cls).validate_json(head)
        blocks = dict(zip(zip(names.tolist(), months.tolist(), strict=True), blobs, strict=True))
        return replace(bare, recording=replace(bare.recording, blocks=blocks))


@contextmanager
def reporting(lines: list[Line], name: str, house_id: str | None = None) -> Iterator[None]:
    """Make whatever goes wrong with one house a line of the report, so that it stops no other."""
    try:
        yield
    except (StoreError, Superseded, MemoryError, OSError):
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
    job, lines, runs = attempt.job, list[Line](), dict[str, PendingRun]()
    plan = from_json(ImportPlan, job.params)
    with store().reading() as session:
        arrivals = db.batches.arrivals(session, job.id)
    for done, (name, packed) in enumerate(arrivals.items()):
        attempt.progress("Adding readings", done / len(arrivals))
        arrival = Arrival.unpack(packed)
        with reporting(lines, name, arrival.house_id):
            if run := _next_run(job.id, plan, arrival):
                runs[name] = run
            else:
                lines.append(Line(name, Outcome.HELD, house=arrival.house_id))
    locks = [run.house_id for run in runs.values()] if plan.by_source_id else []
    with attempt.finishing(None, locks) as session:
        for line in list(_obstacles(session, plan, runs)):
            lines.append(line)
            del runs[str(line.source_id)]
        for house, run in zip(
            publish_all(session, list(runs.values())), runs.values(), strict=True
        ):
            summaries.queue(session, house, until_stale=True)
        lines += [_added(name, run) for name, run in runs.items()]
        for tag in tidy_tags(plan.tags):
            db.tags.add(session, _taken(lines), tag)
        reports.record(session, str(job.parent_id), lines)
        db.batches.empty(session, job.id)


def _next_run(job_id: str, plan: ImportPlan, arrival: Arrival) -> PendingRun | None:
    if arrival.house_id is None:
        run = new_houses.first_run(job_id, plan, arrival.recording, silent)
        return replace(run, weather=arrival.weather)
    base = open_run(arrival.house_id)
    if base.id != arrival.run_id:
        raise InputError(_CHANGED)
    return appends.next_run(job_id, plan, base, arrival.recording, silent)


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
