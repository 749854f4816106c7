"""Taking back a change. That makes a new run too, a copy of an earlier one, so no link changes."""

import db.houses
import db.results
from analytics.model.json_values import from_json
from analytics.prepare.conventions import Conventions
from db import blobs
from db.models import RunRow
from services.access import audit
from services.errors import Conflict, NotFound
from services.houses.publishing import PendingRun, publish
from services.jobs.attempts import StaleBase
from services.runs import Facts, Run, RunInfo, open_run
from services.runtime.settings import store


def undo(latest: Run) -> Run:
    """Take back the change that made this run, and return the new run.

    Undoing that one goes further back. Raises Conflict unless this is still the latest run.
    """
    if (number := latest.info.undo_number) is None:
        raise Conflict(
            f"{latest.house_name} is as it was first imported, so there is nothing to undo. "
            "To take back the import, delete the house."
        )
    return _restore(latest, number, is_undo=True)


def go_back(latest: Run, number: int) -> Run:
    """Make the house what it was in the run with this number, and return the new run.

    It is a change like any other, so it can be undone. It also takes back an undo.
    """
    if number == latest.info.number:
        raise Conflict(f"Run {number} is the latest already.")
    return _restore(latest, number, is_undo=False)


def _restore(latest: Run, number: int, is_undo: bool) -> Run:
    with store().writing(latest.house_id) as session:
        if (row := db.houses.run_numbered(session, latest.house_id, number)) is None:
            why = "was old, and has been pruned" if 0 < number < latest.info.number else None
            raise NotFound(f"Run {number} of {latest.house_name} {why or 'does not exist'}.")
        undo_number = row.undo_number if is_undo else latest.info.number
        run = _copy(row, latest, undo_number, blobs.manifest_of(session, row.id))
        try:
            publish(session, run, copy_of=row.id)
        except StaleBase:
            raise Conflict(
                f"{latest.house_name} has changed since run {latest.info.number}, so nothing was "
                "taken back. Look at its latest run first."
            ) from None
        audit.record(session, "took back", f"{latest.label}, to run {number}")
    return open_run(latest.house_id, run.run_id)


def _copy(
    row: RunRow, latest: Run, undo_number: int | None, manifest: blobs.Manifest
) -> PendingRun:
    return PendingRun(
        latest.house_id,
        latest.id,
        f"Back to run {row.number}",
        from_json(Facts, row.facts),
        RunInfo.of(row).summary,
        from_json(Conventions, row.conventions),
        manifest,
        undo_number,
    )
