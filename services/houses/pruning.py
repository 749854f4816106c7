"""Removing old runs that nothing needs. A house that is fed every night gains one a day."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

import db.blobs
import db.houses
import db.jobs
import db.months
import db.results
from db.models import ACTIVE, HouseRow, RunRow, now
from db.store import Transaction
from services.access import audit
from services.houses.tags import houses_tagged
from services.results.superseded import linked_run_ids
from services.runtime.settings import store


@dataclass(frozen=True)
class Pruned:
    name: str  # the house's
    numbers: list[int]  # its runs'
    size: int  # the bytes that only they held


def prune(older_than: timedelta, dry_run: bool = False) -> list[Pruned]:
    """Remove the runs of this age that nothing needs, and list them. A dry run only lists."""
    pruned = []
    for house_id in houses_tagged(()):
        # Under the house's lock, no link can be made between choosing runs and removing them.
        with store().writing(house_id) as session:
            house = session.get(HouseRow, house_id)
            if not (house and (runs := _needless(session, house, now() - older_than))):
                continue
            ids = [run.id for run in runs]
            kept = {run.number for run in db.houses.runs(session, house_id) if run.id not in ids}
            size = db.results.size(session, ids) + db.months.size(session, house_id)
            db.months.keep_only(session, house_id, kept)
            size -= db.months.size(session, house_id)
            pruned.append(Pruned(house.name, [run.number for run in runs], size))
            if dry_run:
                session.rollback()
                continue
            jobs = db.jobs.find(session, house_id=house_id)
            db.jobs.remove(session, [job for job in jobs if job.params.get("run_id") in ids])
            db.houses.prune_runs(session, ids)
            for run in runs:
                audit.record(session, "pruned", f"{house.name} (run {run.number})")
        db.blobs.sweep(store(), house_id=house_id)
    return pruned


def _needless(session: Transaction, house: HouseRow, before: datetime) -> list[RunRow]:
    runs = db.houses.runs(session, house.id)
    jobs = db.jobs.find(session, house_id=house.id, state=ACTIVE)
    # A job that changes the house builds on a run that was the latest at some time in its life.
    before = min([before, *(job.created_at for job in jobs)])
    wanted = {
        house.latest_run_id,
        *(run.id for run in runs if run.number == runs[-1].undo_number),
        *(run.id for run in runs if run.created_at >= before),
        *(job.params.get("run_id") for job in jobs),
        *linked_run_ids(session, house.id),
    }
    # What a wanted run changed is found by comparing it with the one before.
    wanted |= {run.id for run, next_run in pairwise(runs) if next_run.id in wanted}
    for run in reversed(runs):  # A model that was kept is stored with the run it was trained on.
        if run.id in wanted:
            wanted |= {each.source_id for each in db.results.of_runs(session, [run.id])}
    return [run for run in runs if run.id not in wanted]
