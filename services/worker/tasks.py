"""What each kind of job does, and what is recorded when it cannot be done."""

import logging
from collections.abc import Callable
from contextlib import suppress

from analytics.errors import InputError
from analytics.ingest import OpenQuestion
from analytics.model.json_values import to_json
from db.errors import Full, Unavailable
from db.models import JobState
from services.houses import (
    corrections,
    edits,
    event_studies,
    events,
    studies,
    study_batches,
    weather,
)
from services.intake import batches, imports, samples
from services.jobs import turns
from services.jobs.attempts import Attempt, Superseded, patiently
from services.results import predictions, summaries

TASKS: dict[str, Callable[[Attempt], None]] = {
    "survey": imports.perform_survey,
    "import": imports.perform_import,
    turns.NIGHT: imports.perform_import,
    batches.KIND: batches.perform,
    "sample": samples.perform,
    "edit": edits.perform_edit,
    "correction": corrections.perform_corrections,
    "weather": weather.perform_giving,
    summaries.RENEWAL: events.perform_renewal,
    summaries.KIND: summaries.perform,
    studies.KIND: studies.perform,
    study_batches.KIND: study_batches.perform,
    event_studies.KIND: event_studies.perform,
    **{kind.name: kind.perform for kind in predictions.KINDS},
}

MAX_OUTAGES = 10  # in one attempt; a job that meets more may be their cause

log = logging.getLogger(__name__)


def perform(attempt: Attempt) -> None:
    """Do the job, or record why it could not be done."""
    with suppress(Superseded):
        if cause := _failure(attempt):
            failed: dict[str, object] = {"state": JobState.FAILED, "error": str(cause)}
            if isinstance(cause, OpenQuestion):
                failed["outcome"] = {"question": to_json(cause.question)}
            patiently(lambda: attempt.record(**failed))


def _failure(attempt: Attempt) -> InputError | str | None:
    job = attempt.job
    for _ in range(MAX_OUTAGES):
        try:
            attempt.carry_out(TASKS[job.kind])
        except Unavailable as error:
            log.warning("job=%s starts again once the database is back: %s", job.id, error.detail)
            _check_current(attempt)
        except Superseded:
            raise
        except Full:
            return "The database ran out of space. Free some, then retry: nothing was lost."
        except InputError as error:
            return error
        except OSError as error:
            return f"The worker could not use its disk: {error.strerror or error}."
        except MemoryError:
            return "The worker ran out of memory."
        except Exception as error:
            _check_current(attempt)  # Deleting a house pulls the data from under its jobs.
            log.exception("job=%s failed", job.id)
            return (
                f"Coload met a fault of its own ({type(error).__name__}). "
                f"The worker's log has the details, under job {job.id}."
            )
        else:
            return None
    return f"The database broke off {MAX_OUTAGES} times. The worker's log has the details."


def _check_current(attempt: Attempt) -> None:
    if not patiently(attempt.is_current):
        raise Superseded
