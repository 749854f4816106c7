"""The kinds of prediction that a run can have, and which of them it gets unasked."""

from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from analytics.prediction.outlook import Trained, train_and_look_ahead
from analytics.prediction.settings import ForecastSettings, SpmmSettings, SweepSettings
from analytics.prediction.spmm import SpmmResult, evaluate
from analytics.prediction.sweep import SweepResult, sweep
from db.models import HouseRow, RunRow
from services.jobs.records import Lane
from services.results.kinds import ResultKind


def queue_defaults(session: Session, house: HouseRow, earlier_run_id: str | None) -> None:
    """Queue the latest run's SPMM, which the forecaster follows, in place of the run before's."""
    if earlier_run_id:
        SPMM.withdraw(session, earlier_run_id, SpmmSettings(), running=False)
        may_stop = not _follows_untrained_run(session, earlier_run_id)
        FORECASTER.withdraw(session, earlier_run_id, ForecastSettings(), running=may_stop)
    SPMM.submit(session, house, house.latest_run_id, SpmmSettings(), asked=False)


def _follows_untrained_run(session: Session, run_id: str) -> bool:
    """Such a run may finish training, or frequent appends would leave a house with none."""
    run = session.get_one(RunRow, run_id)
    query = select(RunRow.id).filter_by(house_id=run.house_id, number=run.number - 1)
    before = session.scalar(query)
    return before is not None and not FORECASTER.exists(session, before, ForecastSettings())


def _queue_forecaster(session: Session, run_id: str, settings: SpmmSettings) -> None:
    house = session.scalar(select(HouseRow).filter_by(latest_run_id=run_id))
    is_trained = FORECASTER.exists(session, run_id, ForecastSettings())
    if house and settings == SpmmSettings() and not is_trained:
        FORECASTER.submit(session, house, run_id, ForecastSettings(), asked=False)


SPMM = ResultKind(
    "spmm", "SPMM", Lane.MODELS, SpmmSettings, evaluate, SpmmResult.unpack, _queue_forecaster
)
FORECASTER = ResultKind(
    "forecaster",
    "Forecaster",
    Lane.TRAINING,
    ForecastSettings,
    train_and_look_ahead,
    Trained.unpack,
)
SWEEP = ResultKind("sweep", "SPMM sweep", Lane.TRAINING, SweepSettings, sweep, SweepResult.unpack)
KINDS: tuple[ResultKind[Any, Any], ...] = (SPMM, FORECASTER, SWEEP)
