"""Starts a real worker, in a fraction of a second, for each id on standard input.

Workers are forked from the process that their jobs are forked from, which outlives them all. They
queue no models. A job whose title holds the text of the file $HOLD waits just before it publishes.
"""

import multiprocessing
import os
import sys
import time
from contextlib import suppress
from multiprocessing import forkserver
from pathlib import Path


def work(worker_id):
    from services.cli import main, running
    from services.jobs import children

    forkserver.ensure_running = forkserver._forkserver.ensure_running = lambda: None
    children.warm_up = lambda: None
    running.new_id = lambda: worker_id
    main(["worker"])


def prepare():
    import services.jobs.worker  # noqa: F401
    from services import predictions
    from services.jobs.attempts import Attempt

    finishing, hold = Attempt.finishing, Path(os.environ["HOLD"])

    def held(attempt, *outcome):
        with suppress(FileNotFoundError):
            while hold.read_text() in attempt.job.title:
                attempt.progress("Held", 0)
                time.sleep(0.02)
        return finishing(attempt, *outcome)

    Attempt.finishing = held
    predictions.queue_defaults = lambda *_: None


if __name__ == "__main__":
    forkserver.set_forkserver_preload(["services.jobs.preload", "tests.nursery"])
    for line in sys.stdin:
        worker = multiprocessing.get_context("forkserver").Process(target=work, args=[line.strip()])
        worker.start()
        print(worker.pid, flush=True)
elif __name__ == "tests.nursery":
    prepare()
