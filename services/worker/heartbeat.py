"""How workers show that they live, and notice one that does not."""

import logging
from collections import Counter
from datetime import datetime

from sqlalchemy import select

from db.models import WorkerRow, now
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
        before, self._missed = self._missed, Counter()  # A beat that fails starts the count again.
        with store().writing(in_turn=False) as session:
            session.merge(WorkerRow(id=self._id, seen_at=now()))
            seen = session.execute(select(WorkerRow.id, WorkerRow.seen_at)).all()
        self._missed = Counter({(id_, at): before[id_, at] + 1 for id_, at in seen})
        for (id_, at), missed in self._missed.items():
            if missed > BEATS and _forget(id=id_, seen_at=at):
                log.warning("worker=%s has fallen silent, so its jobs pass to others", id_)

    def retire(self) -> None:
        _forget(id=self._id)


def _forget(**which: object) -> bool:
    # A worker that froze in mid-beat holds its row. Waiting for it would stop this one's beats.
    query = select(WorkerRow).filter_by(**which).with_for_update(skip_locked=True)
    with store().writing(in_turn=False) as session:
        if row := session.scalar(query):
            session.delete(row)
    return row is not None
