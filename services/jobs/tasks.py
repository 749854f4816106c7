"""What each kind of job does, and the child process in which a worker has it done."""

import logging
import multiprocessing
import os
import threading
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy.exc import OperationalError

from analytics.errors import InputError
from services import imports, predictions, revisions, samples
from services.jobs.attempts import Attempt, Superseded
from services.jobs.records import Job

TASKS: dict[str, Callable[[Attempt], None]] = {
    "survey": imports.perform_survey,
    "import": imports.perform_import,
    "sample": samples.perform,
    "edit": revisions.perform_edit,
    **{kind.name: kind.perform for kind in predictions.KINDS},
}

log = logging.getLogger(__name__)


def perform_in_child(job: Job, number: int, niceness: int, scratch: str) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    os.environ["TMPDIR"] = scratch  # which the worker removes, even if this process is killed
    if hasattr(os, "nice"):
        os.nice(niceness)
    perform(Attempt(job, number))


def perform(attempt: Attempt) -> None:
    """Do the job, or record why it could not be done."""
    job = attempt.job
    with suppress(Superseded):
        try:
            TASKS[job.kind](attempt)
        except InputError as error:
            attempt.fail(str(error))
        except OperationalError as error:  # The database may be back for the next attempt.
            attempt.fail(f"The database said: {error.orig}", for_good=False)
        except OSError as error:
            attempt.fail(f"The worker could not use its disk: {error.strerror}.")
        except MemoryError:
            attempt.fail("The worker ran out of memory.")
        except Exception as error:
            log.exception("job=%s failed", job.id)
            attempt.fail(
                f"Coload met a fault of its own ({type(error).__name__}). "
                f"The worker's log has the details, under job {job.id}."
            )


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
