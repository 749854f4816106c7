"""The kinds of prediction that a run can have, and which of them it gets unasked."""

from sqlalchemy import delete
from sqlalchemy.orm import Session

from analytics.prediction import spmm
from analytics.prediction.settings import SpmmSettings
from db.models import HouseRow, JobRow, JobState
from services.jobs.records import Lane
from services.results import ResultKind

SPMM = ResultKind("spmm", "SPMM", Lane.MODELS, SpmmSettings, spmm.evaluate, spmm.SpmmResult.unpack)
KINDS = (SPMM,)


def queue_defaults(session: Session, house: HouseRow, earlier_run_id: str | None) -> None:
    """Queue the latest run's models. Those that the run before still waits for are dropped."""
    for kind in (SPMM,):
        if earlier_run_id:
            stale = kind.subject(earlier_run_id, kind.settings())
            session.execute(delete(JobRow).filter_by(subject=stale, state=JobState.QUEUED))
        kind.submit(session, house, house.latest_run_id, kind.settings())
