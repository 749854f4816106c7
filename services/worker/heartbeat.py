"""How workers show that they live, and take over from one that does not."""

import logging
from collections import Counter
from datetime import datetime

from dbos import DBOS

import db.jobs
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

    def take_over(self) -> None:
        """Have DBOS queue again what was running on workers that are gone."""
        running = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        with store().reading() as session:
            alive = {self._id, *db.jobs.last_beats(session)}
        DBOS.recover_workflows(list({each.executor_id or "" for each in running} - alive))

    def retire(self) -> None:
        """Leave, so that the others need not wait for the timeout."""
        with store().writing() as session:
            db.jobs.forget_worker(session, id=self._id)
