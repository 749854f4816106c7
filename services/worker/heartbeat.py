"""How workers show that they live, and take over from one that does not."""

import logging
from collections import Counter
from collections.abc import Collection
from datetime import datetime

from dbos import DBOS

import db.jobs
from db.queue import WORKFLOW
from services.runtime.settings import store

BEATS = 10  # to a worker timeout

log = logging.getLogger(__name__)


class Heartbeat:
    """Another worker is dead once it has missed ten of this one's beats in a row.

    No clocks are compared, so machines may disagree on the time. And nobody is taken for dead
    because the database was away, or because this worker itself was paused.
    """

    def __init__(self, worker_id: str) -> None:
        self._id = worker_id
        self._missed: Counter[tuple[str, datetime]] = Counter()
        self._idle: Counter[str] = Counter()

    def beat(self) -> None:
        """Show life, and forget the workers that have shown none."""
        before, self._missed = self._missed, Counter()  # A beat that fails starts the count again.
        with store().writing() as session:
            db.jobs.beat(session, self._id)
            missed = {seen: before[seen] + 1 for seen in db.jobs.last_beats(session).items()}
            for id_, at in (seen for seen, count in missed.items() if count > BEATS):
                log.warning("worker=%s has fallen silent, so its jobs pass to others", id_)
                db.jobs.forget_worker(session, id=id_, seen_at=at)
        self._missed = Counter(missed)

    def recover(self, at_work: Collection[str]) -> None:
        """Have DBOS queue again what it takes to be running, and is not.

        That is the work of workers that are gone, and any of this one's that is not `at_work`,
        as when a full disk kept DBOS from recording its end.
        """
        held = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        with store().reading() as session:
            alive = {self._id, *db.jobs.last_beats(session)}
        DBOS.recover_workflows(list({each.executor_id or "" for each in held} - alive))
        own = {w.workflow_id for w in held if (w.executor_id, w.name) == (self._id, WORKFLOW)}
        self._idle = Counter({id_: self._idle[id_] + 1 for id_ in own.difference(at_work)})
        if stuck := [id_ for id_, checks in self._idle.items() if checks > BEATS]:
            DBOS.resume_workflows(stuck)

    def retire(self) -> None:
        """Leave, so that the others need not wait for the timeout."""
        with store().writing() as session:
            db.jobs.forget_worker(session, id=self._id)
