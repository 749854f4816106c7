"""Dealing an upload's houses into batches as they are read, and seeing those through."""

import time
from collections.abc import Callable
from contextlib import suppress

import db.batches
import db.jobs
from db.models import JobRow, JobState, Priority, Queue
from db.store import Transaction
from services.intake import batches, reports
from services.intake.batches import Arrival
from services.intake.reports import Line, Outcome
from services.jobs.attempts import Attempt, Superseded
from services.jobs.records import Job, list_jobs, submit
from services.runtime.settings import store

Helpers = Callable[[str], object]
"""Given a batch's job id, has another process do it. A command has these in place of workers."""

FEWEST_HOUSES, MOST_HOUSES = 50, 250  # in a batch: enough to pay for a process, and soon redone
_BATCHES = 8  # that a small fleet is cut into, so that several workers can share it
_BATCH_BYTES = 16 * 2**20
_MOST_WAITING = 32  # batches. The reading pauses there, so that the store holds little twice.
_HELPED_HOUSES = 200  # A command does fewer itself, sooner than helpers could start.
_POLL_SECONDS = 0.2


class Dealer:
    """Deals the houses of one job. A later attempt at the job goes on where the last one ended."""

    def __init__(self, attempt: Attempt, houses: int, helpers: Helpers | None = None) -> None:
        self._attempt, self._houses, self._done = attempt, houses, 0
        self._size = min(max(houses // _BATCHES, FEWEST_HOUSES), MOST_HOUSES)
        self._helpers = helpers if helpers and houses > _HELPED_HOUSES else _do_here
        self._arrivals: dict[str, bytes] = {}
        self.lines: list[Line] = []  # for the report, on houses that need no batch
        with store().reading() as session:
            self.dealt = db.batches.dealt(session, attempt.job.id)  # by earlier attempts
        self.has_begun = bool(self.dealt)

    def add(self, name: str, arrival: Arrival) -> None:
        """Put a house into the next batch, under what the files call it."""
        self._arrivals[name] = arrival.pack()

    def deal_if_full(self) -> None:
        """Hand the next batch on if it is large enough. Call it after each house."""
        is_heavy = sum(map(len, self._arrivals.values())) >= _BATCH_BYTES
        if is_heavy or len(self._arrivals) + len(self.lines) >= self._size:
            self._deal()
            self._wait(_MOST_WAITING)

    def finish(self) -> None:
        """Hand the last batch on, and return once every house has its line in the report."""
        self._deal()
        self._wait(0)

    def _deal(self) -> None:
        with self._attempt.writing() as session:
            reports.record(session, self._attempt.job.id, self.lines)
            made = [self._submit(session, len(self._arrivals))] if self._arrivals else []
            for batch in made:
                db.batches.add(session, batch.id, self._arrivals)
        self.has_begun = True
        self._arrivals.clear()
        self.lines.clear()
        self._start(made)

    def _wait(self, most: int) -> None:
        """Clear away the batches that have ended, until at most so many are left."""
        while True:
            found = list_jobs(None, parent_id=self._attempt.job.id)
            if ended := [each for each in found if not each.is_active]:
                with self._attempt.writing() as session:
                    made = [half for each in ended for half in self._clear(session, each)]
                self._start(made)
                self._done = sum(reports.counts(self._attempt.job.id).values())
                continue
            self._attempt.progress("Storing houses", min(self._done / self._houses, 1))
            if len(found) <= most:
                return
            time.sleep(_POLL_SECONDS)

    def _clear(self, session: Transaction, batch: Job) -> list[Job]:
        """Remove a batch. One that failed is tried again in halves, down to the house at fault."""
        names, halves = db.batches.names(session, batch.id), []
        if batch.state == JobState.FAILED and len(names) > 1:
            for half in names[::2], names[1::2]:
                halves.append(self._submit(session, len(half)))
                db.batches.move(session, batch.id, half, halves[-1].id)
        else:
            why = batch.error or "Its batch was cancelled."
            left = db.batches.arrivals(session, batch.id).items()
            lines = (Line(n, Outcome.FAILED, why, Arrival.unpack(a).house_id) for n, a in left)
            reports.record(session, self._attempt.job.id, lines)
        db.jobs.remove(session, db.jobs.find(session, id=batch.id))
        return halves

    def _submit(self, session: Transaction, houses: int) -> Job:
        job = self._attempt.job
        title = f"{job.title}: {houses:,} house{'s' * (houses > 1)}"
        queue = Queue.BATCHES if job.queue else None
        batch = submit(
            session, batches.KIND, title, queue, job.params, priority=Priority(job.priority)
        )
        session.get_one(JobRow, batch.id).parent_id = job.id
        return batch

    def _start(self, made: list[Job]) -> None:
        for batch in made:
            if batch.queue is None:
                self._helpers(batch.id)


def _do_here(batch_id: str) -> None:
    with suppress(Superseded):
        if attempt := Attempt.claim(batch_id):
            batches.perform(attempt)
