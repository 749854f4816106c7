"""The kinds of prediction that a run can have, and which of them it gets unasked."""

from typing import Any

import db.houses
from analytics.prediction.forecaster.latest import TrainedForecaster, train_and_forecast
from analytics.prediction.settings import ForecastSettings, SpmmSettings, SweepSettings
from analytics.prediction.spmm import SpmmResult, evaluate
from analytics.prediction.spmm.sweep import SweepResult, sweep
from db.models import HouseRow, Queue
from db.store import Transaction
from services.results.kinds import ResultKind


def queue_defaults(session: Transaction, house: HouseRow, earlier_run_id: str | None) -> None:
    """Queue the latest run's SPMM, which the forecaster follows, in place of the run before's."""
    if earlier_run_id:
        SPMM.withdraw(session, earlier_run_id, SpmmSettings(), running=False)
        may_stop = not _follows_untrained_run(session, earlier_run_id)
        FORECASTER.withdraw(session, earlier_run_id, ForecastSettings(), running=may_stop)
    if SPMM.exists(session, house.latest_run_id, SpmmSettings()):
        _queue_forecaster(session, house, house.latest_run_id, SpmmSettings())
    else:
        SPMM.submit(session, house, house.latest_run_id, SpmmSettings())


def _follows_untrained_run(session: Transaction, run_id: str) -> bool:
    """Such a run may finish training, or frequent appends would leave a house with none."""
    before = db.houses.run_before(session, run_id)
    return before is not None and not FORECASTER.exists(session, before, ForecastSettings())


def _queue_forecaster(
    session: Transaction, house: HouseRow, run_id: str, settings: SpmmSettings
) -> None:
    is_trained = FORECASTER.exists(session, run_id, ForecastSettings())
    if run_id == house.latest_run_id and settings == SpmmSettings() and not is_trained:
        FORECASTER.submit(session, house, run_id, ForecastSettings())


SPMM = ResultKind(
    "spmm", 1, "SPMM", Queue.MODELS, SpmmSettings, evaluate, SpmmResult.unpack, _queue_forecaster
)
FORECASTER = ResultKind(
    "forecaster",
    1,
    "Forecaster",
    Queue.TRAINING,
    ForecastSettings,
    train_and_forecast,
    TrainedForecaster.unpack,
)
SWEEP = ResultKind("sweep", 1, "SPMM sweep", Queue.MODELS, SweepSettings, sweep, SweepResult.unpack)
KINDS: tuple[ResultKind[Any, Any], ...] = (SPMM, FORECASTER, SWEEP)
