"""What workers clear away and put right, on DBOS's schedules and when they start."""

from datetime import timedelta

from dbos import DBOS

import db.accounts
import db.blobs
import db.groups
import db.jobs
import db.queue
import db.sharing
import db.uploads
from db.models import ACTIVE, JobRow, Queue, now
from services.jobs.records import Job, list_jobs
from services.runtime.settings import settings, store

JOB_HISTORY = timedelta(days=30)


def sweep() -> None:
    """Delete abandoned uploads, old jobs, expired sessions, links and groups, and unused blobs."""
    with store().writing() as session:
        db.uploads.discard_abandoned(session, now() - timedelta(hours=settings().upload_hours))
        db.jobs.remove_ended(session, now() - JOB_HISTORY)
        db.accounts.remove_expired_tokens(session)
        db.sharing.remove_expired_links(session)
    with store().writing(db.groups.LOCK) as session:
        db.groups.remove_expired(session)
    db.blobs.sweep(store())


def restore_queue() -> None:
    """Delete ended workflows, and queue each unfinished job that has none, as after a restore."""
    with store().reading() as session:
        jobs = db.jobs.find(session, oldest_first=True, state=ACTIVE, queue=tuple(Queue))
    workflows = DBOS.list_workflows(load_input=False, load_output=False)
    live = {each.workflow_id for each in workflows if each.status in ("ENQUEUED", "PENDING")}
    DBOS.delete_workflows([each.workflow_id for each in workflows if each.workflow_id not in live])
    for job in (each for each in jobs if each.workflow_id not in live):
        with store().writing() as session:
            row = session.get(JobRow, job.id, with_for_update=True)
            if row and row.state in ACTIVE and row.workflow_id == job.workflow_id:
                db.queue.enqueue(session, row)


def is_out_of_turn(job: Job) -> bool:
    """Whether a change was dealt out before an older one to its house, as after a restore."""
    same_house = {"house_id": job.house_id, "queue": Queue.CHANGES, "state": ACTIVE}
    older = list_jobs(1, oldest_first=True, **same_house) if job.queue == Queue.CHANGES else []
    return any(each.created_at < job.created_at for each in older)


def restore_order(house_id: str) -> None:
    """Queue all of a house's unfinished changes again, in their order of arrival."""
    with store().writing(house_id) as session:
        same_house = {"house_id": house_id, "queue": Queue.CHANGES, "state": ACTIVE}
        for row in db.jobs.find(session, None, True, **same_house):
            db.queue.enqueue(session, row)
