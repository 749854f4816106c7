"""What sets the nursery's workers apart, once this is imported.

They queue no models, and make small batches.
A job whose title holds the text of the file $HOLD waits before it publishes.
"""

import multiprocessing
import os
import time
from contextlib import suppress
from multiprocessing import forkserver
from pathlib import Path

import services.worker.process  # noqa: F401
from services.cli import running
from services.houses import publishing
from services.intake import dealing
from services.jobs.attempts import Attempt
from services.results import predictions
from services.worker import children

_finishing = Attempt.finishing


def _held(attempt, *outcome):
    with suppress(FileNotFoundError):
        while Path(os.environ["HOLD"]).read_text() in attempt.job.title:
            attempt.progress("Held", 0)
            time.sleep(0.02)
    return _finishing(attempt, *outcome)


Attempt.finishing = _held
dealing.FEWEST_HOUSES = 3
publishing.WRITE_AHEAD_BYTES = 0
predictions.queue_defaults = lambda *_: None
running.new_id = lambda: multiprocessing.current_process().name
forkserver.ensure_running = forkserver._forkserver.ensure_running = lambda: None
children.warm_up = lambda: None
children.NICENESS = dict.fromkeys(children.NICENESS, 0)  # Other tests would starve them.
