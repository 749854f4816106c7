"""The kinds of prediction that a run can have, and which of them it gets unasked."""

from typing import Any

import db.houses
from analytics.prediction.forecaster.latest import TrainedForecaster, train_and_forecast
from analytics.prediction.settings import ForecastSettings, SpmmSettings, SweepSettings
from analytics.prediction.spmm import SpmmResult, evaluate
from analytics.prediction.spmm.sweep import SweepResult, sweep
from db.models import HouseRow, Queue
from db.store import Transaction
from services.results.kinds import Basis, ResultKind


def queue_defaults(session: Transaction, house: HouseRow, earlier_run_id: str | None) -> None:
    """Queue the latest run's SPMM, which the forecaster follows, in place of the run before's."""
    if earlier_run_id:
        earlier = Basis.earlier(session, house, earlier_run_id)
        SPMM.withdraw(session, earlier, SpmmSettings(), running=False)
        may_stop = not _follows_untrained_run(session, house, earlier_run_id)
        FORECASTER.withdraw(session, earlier, ForecastSettings(), running=may_stop)
    if SPMM.exists(session, latest := Basis.latest(house), SpmmSettings()):
        _queue_forecaster(session, house, latest, SpmmSettings())
    else:
        SPMM.submit(session, house, latest, SpmmSettings())


def _follows_untrained_run(session: Transaction, house: HouseRow, run_id: str) -> bool:
    """Such a run may finish training, or frequent appends would leave a house with none."""
    if (before := db.houses.run_before(session, run_id)) is None:
        return False
    return not FORECASTER.exists(session, Basis.earlier(session, house, before), ForecastSettings())


def _queue_forecaster(
    session: Transaction, house: HouseRow, basis: Basis, settings: SpmmSettings
) -> None:
    is_latest = (basis.run_id, basis.event_key) == (house.latest_run_id, house.event_key)
    is_trained = FORECASTER.exists(session, basis, ForecastSettings())
    if is_latest and settings == SpmmSettings() and not is_trained:
        FORECASTER.submit(session, house, basis, ForecastSettings())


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
