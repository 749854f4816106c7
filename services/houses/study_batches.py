"""A large study's replays, in batches that any worker can do. The study adds them up in order."""

import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import db.batches
import db.jobs
from analytics.analyses.programme_settings import SizingSettings
from analytics.analyses.sizing import Call, performance
from analytics.model.json_values import from_json, pack_json, unpack_json
from analytics.portfolio.programme import Absence
from analytics.portfolio.tally import Performance
from db.models import JobRow, JobState, Json, Priority, Queue
from services.errors import Conflict
from services.houses.opening import opener
from services.jobs.attempts import Attempt, Superseded
from services.jobs.records import list_jobs, live_workers, submit

KIND = "replays"
HOUSES = 100  # in a batch: a few seconds' work
_QUEUED_A_WORKER = 3  # enough to keep its slots busy, and few for an import to wait behind
_POLL_SECONDS = 0.1
_RESULT = "outcomes"


@dataclass(frozen=True)
class _Order:
    settings: Json
    calls: list[Call]
    pins: dict[str, str]  # by the house's id


@dataclass(frozen=True)
class _Result:
    outcomes: list[Performance | Absence]


def replayed(
    study: Attempt, pins: Mapping[str, str], settings: SizingSettings, calls: Sequence[Call]
) -> Iterator[Performance | Absence]:
    """Have workers replay the calls, and yield each one's outcome in their order."""
    with study.writing() as session:  # An earlier attempt may have left some.
        db.jobs.remove(session, db.jobs.find(session, parent_id=study.job.id))
    queued = deque[str]()
    for first in range(0, len(calls), HOUSES):
        own = list(calls[first : first + HOUSES])
        order = _Order(settings.all_values(), own, {each.id: pins[each.id] for each in own})
        queued.append(_submit(study, order))
        if len(queued) >= _QUEUED_A_WORKER * max(live_workers(), 1):
            yield from _collect(study, queued.popleft())
    for batch_id in queued:
        yield from _collect(study, batch_id)


def perform(attempt: Attempt) -> None:
    """The batch's task."""
    order = from_json(_Order, attempt.job.params)
    settings, subject_of, outcomes = SizingSettings.parse(order.settings), opener(order.pins), []
    for done, call in enumerate(order.calls):
        attempt.progress("Replaying the houses", done / len(order.calls))
        outcomes.append(performance(subject_of(call.id), call, settings))
    packed = pack_json(_Result(outcomes))
    with attempt.finishing() as session:
        db.batches.add(session, attempt.job.id, {_RESULT: packed})


def _submit(study: Attempt, order: _Order) -> str:
    title = f"{study.job.title}: a batch of {len(order.calls):,}"
    with study.writing() as session:
        batch = submit(session, KIND, title, Queue.BATCHES, order, priority=Priority.BACKLOG)
        session.get_one(JobRow, batch.id).parent_id = study.job.id
    return batch.id


def _collect(study: Attempt, batch_id: str) -> list[Performance | Absence]:
    """Wait for a batch, and clear it away."""
    while (found := list_jobs(id=batch_id)) and found[0].is_active:
        time.sleep(_POLL_SECONDS)
    if not study.is_current():
        raise Superseded
    if not found or found[0].state != JobState.DONE:
        raise Conflict((found and found[0].error) or "One of its batches was cancelled.")
    with study.writing() as session:
        packed = db.batches.arrivals(session, batch_id)[_RESULT]
        db.jobs.remove(session, db.jobs.find(session, id=batch_id))
    return unpack_json(_Result, packed).outcomes
