"""The job queue, which is DBOS's. Its tables are in the store, so one transaction spans both.

DBOS is imported on first use, which spares a process that only reads.
"""

import time
from contextlib import suppress
from functools import lru_cache

from sqlalchemy import Engine, inspect, text
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session
lazy from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions, error

from db.models import CounterRow, JobRow, Queue

APPLICATION, WORKFLOW = "coload", "job"


def is_ready(session: Session) -> bool:
    """Whether `migrate` has run to its end, and no restore has left the queue out since."""
    schema = None if session.connection().engine.name == "sqlite" else "dbos"
    if not inspect(session.connection()).has_table("workflow_status", schema):
        return False
    reached = session.get(CounterRow, "queue version")
    return reached is not None and version(session) >= reached.value


def version(session: Session) -> int:
    """How many of its migrations DBOS has applied. It commits them one by one."""
    schema = "" if session.connection().engine.name == "sqlite" else "dbos."
    return session.scalar(text(f"SELECT version FROM {schema}dbos_migrations")) or 0


def migrate(engine: Engine) -> None:
    """Make or upgrade the queue's tables."""
    DBOS.migrate(engine.url.render_as_string(hide_password=False))


def enqueue(session: Session, job: JobRow, deduplication_id: str | None = None) -> bool:
    """Give a job a new workflow, unless an unfinished one has this id. Returns whether it did."""
    options: EnqueueOptions = {
        "workflow_name": WORKFLOW,
        # Workflows of the same second go by their id, on a SQLite that has no finer clock.
        "workflow_id": f"{time.time_ns()}-{job.id}",
        "queue_name": str(job.queue),
        "priority": int(job.priority),
    }
    if job.queue == Queue.CHANGES:
        options["queue_partition_key"] = str(job.house_id)
    if deduplication_id:
        options["deduplication_id"] = deduplication_id
    try:
        with session.connection().begin_nested():
            _client(session.bind).enqueue_in_transaction(session.connection(), options, job.id)
    except error.DBOSQueueDeduplicatedError:
        return False
    cancel(session, job)
    job.workflow_id = options["workflow_id"]
    return True


def cancel(session: Session, job: JobRow) -> None:
    """Have a job's workflow cancelled once this transaction commits, as DBOS cannot within it."""
    if job.workflow_id:
        session.info.setdefault("cancelled", []).append(job.workflow_id)


def send_cancellations(session: Session) -> None:
    """Carry out `cancel`. If this fails, each workflow finds its job ended and does nothing."""
    if ids := session.info.get("cancelled"):
        with suppress(SQLAlchemyError):
            _client(session.bind).cancel_workflows(ids)


@lru_cache(1)
def _client(engine: Engine) -> DBOSClient:
    return DBOSClient(
        system_database_engine=engine,
        application_name=APPLICATION,
        serializer=DBOSPortableJSONSerializer(),  # so that nothing stored is a pickle
        lazy=True,
        retry_connection_errors=False,
    )
