"""Dropping the models that a newer one has replaced. Each can outweigh a year of readings."""

import db.groups
import db.jobs
import db.results
import db.sharing
from db.models import HouseRow, JobState
from db.store import Transaction
from services.results.kinds import subject_of


def linked_run_ids(session: Transaction, house_id: str) -> set[str]:
    """The ids of a house's runs that a link, a saved view or a pinned group names."""
    return {
        *(run.id for _, run in db.sharing.live_links(session, house_id)),
        *(view.run_id for view, _ in db.sharing.saved_views(session, house_id)),
        *db.groups.run_ids(session, house_id),
    }


def drop(session: Transaction, house: HouseRow, kind: str, key: str) -> None:
    """Delete a house's results with this key, under any events, that no wanted run shows.

    The latest run is wanted, and those that are linked. The caller holds the house's lock.
    """
    wanted = {house.latest_run_id, *linked_run_ids(session, house.id)}
    needed: set[str] = set()
    newest = None
    runs = db.results.by_run(session, house.id, kind, key)
    for run_id, results in runs.items():
        newest = run_id if any(each.kept_from is None for each in results) else newest
        if run_id in wanted:  # One that has none shows the newest before it.
            needed |= {each.source_id for each in results} or set(filter(None, [newest]))
    for run_id, results in runs.items():
        for each in (each for each in results if each.source_id not in needed):
            session.delete(each)
            # Or pages would wait for the result of a job that is done.
            subject = subject_of(run_id, kind, each.key)
            db.jobs.remove(session, db.jobs.find(session, subject=subject, state=JobState.DONE))
