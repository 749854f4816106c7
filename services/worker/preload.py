"""Imported by the process that jobs are forked from, so that each starts in milliseconds.

Nothing here may compute with polars, LightGBM or BLAS: a fork would lose their pools of threads.
"""

import gc
import signal
from importlib import import_module
from multiprocessing import forkserver

from services.runtime.signals import STOPS

_MODULES = (
    "services.worker.tasks",
    "analytics.ingest.formats.scanners",
    "dbos",
    "psycopg",
    "sqlalchemy.dialects.postgresql",
    "sqlalchemy.dialects.sqlite",
)


def _load() -> None:
    """Do once what every job would otherwise begin with."""
    import numba

    from analytics import ingest
    from analytics.model import clock, json_values
    from analytics.prepare.conventions import Conventions
    from db import models
    from services import runs
    from services.intake import batches, imports
    from services.results import predictions

    for module in _MODULES:
        import_module(module)
    stored: list[type] = [imports.ImportPlan, ingest.Choices, ingest.Report, ingest.Survey]
    stored += [batches.Arrival, Conventions, runs.Facts, runs.RunSummary, predictions.SPMM.settings]
    for kind in stored:
        json_values.adapter(kind)
    models.Base.registry.configure()
    clock.zone_names()
    numba.njit(lambda: 0)()  # Numba sets itself up. After that, a cached kernel loads at once.
    gc.freeze()  # Or each job would search all of this for garbage, and so copy its pages.


# A deploy signals every process. The worker alone answers, by handing its jobs back.
for each in STOPS:
    signal.signal(each, signal.SIG_IGN)
# A worker may stop in the middle of asking for a child. Python's fork server expects a broken pipe
# then, but dies of a reset connection.
vars(forkserver)["BrokenPipeError"] = ConnectionError
_load()
