"""What an upload of many houses did to each of them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum

import db.batches
from db.store import Transaction
from services.runtime.settings import store


class Outcome(StrEnum):
    """What became of one house."""

    ADDED = "added"
    HELD = "held"  # It had all of this already.
    REFUSED = "refused"  # The readings do not seem to belong to it.
    UNKNOWN = "unknown"  # No stored house has this source id.
    FAILED = "failed"
    ABSENT = "absent"  # It is stored, but not in the files.


PROBLEMS = Outcome.REFUSED, Outcome.UNKNOWN, Outcome.FAILED
_WORDS = {
    Outcome.HELD: "already held",
    Outcome.UNKNOWN: "with an unknown id",
    Outcome.ABSENT: "stored but not in the files",
}


@dataclass(frozen=True)
class Line:
    """One house in a report."""

    source_id: str | None  # as the files spell it
    outcome: Outcome
    detail: str = ""  # why it was not added, or what its readings replaced
    house: str | None = None  # its id
    house_name: str | None = None
    run: str | None = None  # the id of the run that was made


def record(session: Transaction, job_id: str, new: Iterable[Line]) -> None:
    """Add lines to a job's report."""
    rows = (
        {"source_id": each.source_id, "outcome": each.outcome, "detail": each.detail}
        | {"house_id": each.house, "run_id": each.run}
        for each in new
    )
    db.batches.report(session, job_id, rows)


def lines(
    job_id: str, outcomes: Collection[Outcome] = tuple(Outcome), limit: int | None = None
) -> list[Line]:
    """A job's report so far, in order of source id."""
    with store().reading() as session:
        rows = db.batches.lines(session, job_id, outcomes, limit)
    return [Line(row[0], Outcome(row[1]), *row[2:]) for row in rows]


def counts(job_id: str) -> dict[Outcome, int]:
    """How many houses have had each outcome so far. It is empty for a job with no report."""
    with store().reading() as session:
        found = db.batches.counts(session, job_id)
    return {each: found[each] for each in Outcome if found[each]}


def sentence(found: dict[Outcome, int]) -> str:
    """Such as "Houses: 9,998 added, 2 refused."."""
    return f"Houses: {', '.join(f'{n:,} {_WORDS.get(each, each)}' for each, n in found.items())}."
