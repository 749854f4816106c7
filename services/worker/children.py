"""Each attempt runs in a child process, which can be killed and gives its memory back."""

import hashlib
import logging
import multiprocessing
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path

from analytics.errors import InputError
from db.errors import StoreError
from db.models import JobState, Priority, Queue
from services.jobs.attempts import Attempt, Superseded, patiently
from services.jobs.records import Job, list_jobs
from services.runtime import logs
from services.runtime.settings import database_url
lazy from services.runtime import warming
lazy from services.worker import tasks  # The worker's own process starts without the analytics.

NICENESS = dict.fromkeys(Queue, 10) | {Queue.CHANGES: 5, Queue.QUICK: 5}  # Pages come first.
_MOST_HELPERS = 4  # One reader keeps no more of them busy.
_IDLE = 19  # for training that nobody asked for
IMPORT_PATH = {"PYTHONPATH": str(Path(__file__).parents[2]), "PYTHONSAFEPATH": "1"}
"""Lets a new Python find this code, and nothing in the folder that it was started in."""

_can_fork = "forkserver" in multiprocessing.get_all_start_methods()
_context = multiprocessing.get_context("forkserver") if _can_fork else multiprocessing.get_context()

log = logging.getLogger(__name__)


def prepare() -> None:
    """Start loading the process that children are forked from, without waiting for it."""
    # OpenBLAS would start its threads on import, and threads do not survive a fork.
    os.environ.update(IMPORT_PATH, OPENBLAS_NUM_THREADS="1")
    if _can_fork:
        from multiprocessing import forkserver

        forkserver.set_forkserver_preload(["services.worker.preload"])
        try:
            forkserver.ensure_running()
        except OSError as error:  # Its socket's path may have about a hundred characters.
            raise InputError(
                f"The worker cannot use the folder {tempfile.gettempdir()} ({error}). "
                "Set TMPDIR to a short path."
            ) from None


def warm_up() -> None:
    """Have the kernels compiled before a job needs them, with whatever CPU is spare."""
    with suppress(OSError, EOFError):  # The worker may be stopping already.
        _context.Process(target=_compile_kernels, daemon=True).start()


def kill_all() -> None:
    """Kill every child of this worker."""
    for child in multiprocessing.active_children():
        child.kill()


def supervise(attempt: Attempt, stop: threading.Event) -> str | None:
    """Run an attempt until it ends, is superseded or `stop` is set. Returns why, if it died."""
    try:
        return _supervise(attempt, stop)
    except Exception as error:
        log.exception("job=%s could not be run", attempt.job.id)
        return f"Its process could not be run ({type(error).__name__})."


def _supervise(attempt: Attempt, stop: threading.Event) -> str | None:
    prefix = _scratch_prefix(attempt.job)
    with tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True) as scratch:
        arguments = attempt.job, scratch, logs.is_private()
        child = _context.Process(target=_perform, args=arguments, daemon=True)
        child.start()
        while child.is_alive() and not stop.is_set() and _is_wanted(attempt):
            child.join(0.2)
        code = child.exitcode
        child.kill()
        child.join(1)  # It can do no more, but at low priority it may be slow to go.
    if not code:
        return None
    return "Its process " + ("was killed, perhaps for lack of memory." if code < 0 else "crashed.")


@contextmanager
def helpers() -> Iterator[Callable[[str], object]]:
    """For a command: yield a function that has a child do the job with an id, one for each core."""
    stop = threading.Event()
    prepared = cache(prepare)

    def see_through(job_id: str) -> None:
        with suppress(Superseded):
            while not stop.is_set() and (attempt := patiently(partial(Attempt.claim, job_id))):
                patiently(partial(attempt.record, error=supervise(attempt, stop)))

    def start(job_id: str) -> None:
        prepared()
        pool.submit(see_through, job_id)

    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_HELPERS)) as pool:
        try:
            yield start
        finally:
            stop.set()


def sweep_scratch() -> None:
    """Remove the copies of uploads that killed workers have left on this machine."""
    folders = list(Path(tempfile.gettempdir()).glob(f"{_scratch_prefix()}*"))
    running = list_jobs(10_000, state=JobState.RUNNING) if folders else []
    in_use = tuple(map(_scratch_prefix, running))
    for folder in folders:
        if not folder.name.startswith(in_use):
            shutil.rmtree(folder, ignore_errors=True)


def _scratch_prefix(job: Job | None = None) -> str:
    """Workers of another store may share the machine."""
    store = hashlib.sha256(database_url().encode()).hexdigest()[:4]
    return f"coload-{store}-" + (f"{job.id}-{job.attempt}-" if job else "")


def _is_wanted(attempt: Attempt) -> bool:
    with suppress(StoreError):
        return attempt.is_current()
    return True


def _perform(job: Job, scratch: str, is_private: bool) -> None:
    is_idle = (job.queue, job.priority) == (Queue.TRAINING, Priority.BACKLOG)
    _settle_in(_IDLE if is_idle else NICENESS[Queue(job.queue or Queue.BATCHES)])
    logs.configure(is_private)
    os.environ["TMPDIR"] = tempfile.tempdir = scratch
    tasks.perform(Attempt(job))


def _compile_kernels() -> None:
    _settle_in(_IDLE)
    warming.rule_kernels()
    warming.pair_kernels()
    warming.reader_kernels()


def _settle_in(niceness: int) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(niceness)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
