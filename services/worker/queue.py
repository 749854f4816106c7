"""Keeps DBOS's queues in step with the jobs table, which is the record.

A workflow is one attempt at a job. Any job that is due and has no live workflow gets one, so the
queue may be lost, stale or wrong. A spare workflow does no harm: it cannot claim its attempt.
"""

import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from dbos import DBOS, SetEnqueueOptions, SetWorkflowID
from sqlalchemy import select

from db.models import ACTIVE, JobRow, WorkerRow
from services.jobs.records import Lane
from services.runtime.settings import WORKER_TIMEOUT, store

WINDOW = 8  # waiting jobs of a lane that DBOS knows of; a long backlog stays in the jobs table
_CHANGES = ("import", "edit")  # the kinds that build on a house's latest run

_ACTIVE_JOBS = (
    select(JobRow.id, JobRow.kind, JobRow.lane, JobRow.house_id, JobRow.state, JobRow.attempt)
    .where(JobRow.state.in_(ACTIVE), JobRow.lane != Lane.INLINE)
    .order_by(JobRow.created_at, JobRow.id)
)


@dataclass(frozen=True)
class Due:
    id: str
    lane: str
    attempts: int
    is_waiting: bool
    priority: int  # lowest first


def due_jobs() -> list[Due]:
    """The running jobs and the next of each lane, oldest first within a priority."""
    room = Counter({lane.value: WINDOW for lane in Lane})
    due = []
    for job in sorted(_in_turn(), key=lambda job: job.priority):
        room[job.lane] -= job.is_waiting
        if room[job.lane] >= 0 or not job.is_waiting:
            due.append(job)
    return due


def _in_turn() -> Iterator[Due]:
    """Of the changes to one house, only the oldest may run, whatever their lanes."""
    with store().reading() as session:
        rows = session.connection().execute(_ACTIVE_JOBS).all()
    changing = set()
    for id_, kind, lane, house_id, state, attempts in rows:
        if house_id and kind in _CHANGES:
            if house_id in changing:
                continue
            changing.add(house_id)
        # New houses come in hundreds. A look at an upload or a change has somebody waiting.
        is_new_house = house_id is None and kind != "survey"
        yield Due(id_, lane, attempts, state == "queued", 1 if attempts else 2 + is_new_house)


class Queue:
    def __init__(self, worker_id: str, workflow: Callable[[str, int], None]) -> None:
        self._worker_id, self._workflow = worker_id, workflow
        self._idle_since: dict[str, float] = {}

    def reconcile(self, due: list[Due], running: Collection[str]) -> None:
        """`due` must have been read first. `running` holds this worker's workflows at work."""
        workflows = DBOS.list_workflows(load_input=False, load_output=False)
        live = {each.workflow_id for each in workflows if each.status in ("ENQUEUED", "PENDING")}
        holders = {
            each.workflow_id: each.executor_id for each in workflows if each.status == "PENDING"
        }
        live -= self._stuck([id_ for id_, by in holders.items() if by == self._worker_id], running)
        if spent := [each.workflow_id for each in workflows if each.workflow_id not in live]:
            DBOS.delete_workflows(spent)
        with store().reading() as session:
            workers = {self._worker_id, *session.scalars(select(WorkerRow.id))}
        if gone := [each for each in set(holders.values()) if each and each not in workers]:
            DBOS.recover_workflows(gone)
        served = {id_.partition("-")[0] for id_ in live}
        for job in due:
            if job.id not in served:
                # Every worker makes the same id, so the job is enqueued once.
                with (
                    SetWorkflowID(f"{job.id}-{job.attempts}"),
                    SetEnqueueOptions(priority=job.priority),
                ):
                    DBOS.enqueue_workflow(job.lane, self._workflow, job.id, job.attempts)

    def _stuck(self, held: list[str], running: Collection[str]) -> set[str]:
        """Workflows that DBOS gave to this worker, but failed to start or to record as ended."""
        now = time.monotonic()
        self._idle_since = {
            id_: self._idle_since.get(id_, now) for id_ in held if id_ not in running
        }
        limit = float(WORKER_TIMEOUT())
        return {id_ for id_, since in self._idle_since.items() if now - since > limit}
