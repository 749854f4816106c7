"""Imports that a command does in its own process, so that it needs no worker."""

import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

import db.jobs
from analytics.errors import InputError
from analytics.progress import Progress
from db.errors import StoreError
from db.models import ACTIVE, now
from services.jobs.attempts import Attempt, Superseded, tidy_after
from services.jobs.records import Job, get_job, list_jobs
from services.runtime.settings import store

SILENCE = timedelta(minutes=1)  # after which a command counts as killed
_PULSE_SECONDS = 5


def run_here(job_id: str, task: Callable[[Attempt], None], watcher: Progress) -> Job:
    """Do a job now, and return it. The caller sees any error, so a failure leaves no record."""
    ended = threading.Event()
    try:
        if (attempt := Attempt.claim(job_id, watcher=watcher)) is None:
            raise Superseded
        threading.Thread(target=_show_life, args=(attempt, ended), daemon=True).start()
        attempt.carry_out(task)
    except BaseException as error:
        with suppress(StoreError):
            _drop(job_id)
        if isinstance(error, Superseded):
            raise InputError("The job was cancelled, or its house deleted.") from None
        raise
    finally:
        ended.set()
    tidy_after(job_id)
    return get_job(job_id)


def drop_killed() -> None:
    """Remove the job of each command that was killed, and whatever it had written."""
    for job in list_jobs(queue=None, parent_id=None, state=ACTIVE):
        if job.updated_at < now() - SILENCE:
            _drop(job.id)


def _show_life(attempt: Attempt, ended: threading.Event) -> None:
    while not ended.wait(_PULSE_SECONDS):
        with suppress(StoreError, Superseded):
            attempt.record()


def _drop(job_id: str) -> None:
    with store().writing() as session:
        db.jobs.remove(session, db.jobs.find(session, id=job_id))
    tidy_after(job_id)
