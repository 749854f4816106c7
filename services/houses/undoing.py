"""Taking back a change. That makes a new run too, a copy of an earlier one, so no link changes."""

import db.houses
import db.results
from services.access import audit
from services.errors import Conflict, NotFound
from services.houses.catalog import write_names
from services.houses.clocks import move_events
from services.houses.publishing import copied, publish
from services.jobs.attempts import StaleBase
from services.runs import Run, open_run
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
    before = latest.house
    with store().writing(latest.house_id) as session:
        if (row := db.houses.run_numbered(session, latest.house_id, number)) is None:
            why = "was old, and has been pruned" if 0 < number < latest.info.number else None
            raise NotFound(f"Run {number} of {latest.house_name} {why or 'does not exist'}.")
        undo_number = row.undo_number if is_undo else latest.info.number
        run = copied(session, row, latest.id, f"Back to run {row.number}", undo_number)
        try:
            publish(session, run, copy_of=row.id)
        except StaleBase:
            raise Conflict(
                f"{latest.house_name} has changed since run {latest.info.number}, so nothing was "
                "taken back. Look at its latest run first."
            ) from None
        move_events(session, run, before)
        write_names(session, latest.house_id, run.facts.appliances)
        audit.record(session, "took back", f"{latest.label}, to run {number}")
    return open_run(latest.house_id, run.run_id)
