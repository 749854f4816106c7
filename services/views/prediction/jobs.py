"""The jobs that compute a link's SPMM, forecaster or sweep: following, starting, stopping."""

from dataclasses import dataclass
from typing import Any, Literal

from analytics.errors import InputError
from db.models import JobState
from services.jobs import records
from services.results.kinds import ResultKind
from services.results.predictions import FORECASTER, SPMM, SWEEP
from services.runs import Run, RunInfo
from services.views.prediction.query import PredictionQuery

State = Literal["ready", "refused", "missing", "working", "failed", "cancelled"]


@dataclass(frozen=True)
class Status:
    """How far one result has come. `done` is the share of its present stage, from 0 to 1."""

    state: State
    detail: str = ""  # the stage of the work, or the cause of a refusal or failure
    done: float = 0.0


def status(run: Run, query: PredictionQuery, name: str) -> Status:
    """Return how far the query's "spmm", "forecaster" or "sweep" has come."""
    kind, settings = _wanted(run, query, name)
    job = kind.job(run, settings)  # Read first, so that a job that ends meanwhile counts as ready.
    if kind.is_ready(run, settings):
        return Status("ready")
    if job and job.is_active:
        has_worker = job.stages or records.live_workers()
        return Status("working", job.stage if has_worker else "No worker is running", job.done)
    try:
        settings.check(run.house)
    except InputError as error:
        return Status("refused", str(error))
    if job and job.state == JobState.FAILED:
        return Status("failed", job.error or "")
    return Status("cancelled" if job else "missing")


def sources(run: Run, query: PredictionQuery) -> dict[str, RunInfo]:
    """Return the run that each of the query's stored models was trained on, by the model's name."""
    found = {
        SPMM.name: SPMM.source(run, query.spmm),
        FORECASTER.name: FORECASTER.source(run, query.forecaster),
    }
    return {name: source for name, source in found.items() if source}


def request(run: Run, query: PredictionQuery, name: str) -> None:
    """Queue that result unless it is ready. Raise InputError for settings past a limit."""
    kind, settings = _wanted(run, query, name)
    settings.check(run.house)
    if status(run, query, name).state != "ready":
        kind.request(run, settings)


def cancel(run: Run, query: PredictionQuery, name: str) -> None:
    """Cancel the job that computes that result, if there is one."""
    kind, settings = _wanted(run, query, name)
    if job := kind.job(run, settings):
        records.cancel(job.id)


def _wanted(run: Run, query: PredictionQuery, name: str) -> tuple[ResultKind[Any, Any], Any]:
    """The kind of result that has this name, and the query's settings for it."""
    if name == SWEEP.name:
        return SWEEP, query.sweep(run.house)
    return (FORECASTER, query.forecaster) if name == FORECASTER.name else (SPMM, query.spmm)
