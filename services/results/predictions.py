"""The kinds of prediction that a run can have, which it gets unasked, and which it keeps."""

from collections.abc import Mapping
from math import isclose
from typing import Any

import db.findings
import db.houses
import db.results
from analytics.model.json_values import from_json
from analytics.prediction.forecaster.latest import (
    HouseForecast,
    TrainedForecaster,
    forecast_latest,
    train_and_forecast,
)
from analytics.prediction.settings import ForecastSettings, SpmmSettings, SweepSettings
from analytics.prediction.spmm import SpmmResult, evaluate
from analytics.prediction.spmm.sweep import SweepResult, sweep
from analytics.prediction.tables import prediction_table
from db.models import HouseRow, Queue, RunRow
from db.store import Transaction
from services.results import superseded
from services.results.kinds import Basis, ResultKind
from services.runs import Facts, Run, RunInfo
from services.runtime.actor import as_admin
from services.runtime.cache import cached

STALE_SHARE = 0.1  # by which the observed days may grow, or an automatic threshold move
STALE_DAYS = 30  # by which the record may run on past the data that a model has seen


def keep_models(session: Transaction, appended: Mapping[str, HouseRow]) -> None:
    """Let houses keep the default models that an append has not made stale.

    Each house comes by the id of the run that was its latest before.
    """
    for model in db.results.of_runs(session, appended):
        house = appended[model.run_id]
        before = Basis.earlier(session, house, model.run_id)
        for kind, settings in _DEFAULTS:
            if (model.kind, model.key) == (kind.name, kind.key(settings, before.event_key)):
                source, run = (
                    session.get_one(RunRow, each) for each in (model.source_id, house.latest_run_id)
                )
                if not _is_stale(source, run):
                    db.results.share(session, model, run.id, kind.key(settings, house.event_key))


def _is_stale(trained_on: RunRow, run: RunRow) -> bool:
    was, now = (from_json(Facts, each.facts).appliances for each in (trained_on, run))
    is_alike = len(was) == len(now) and all(
        (a.key, a.kind, a.role, a.part_of) == (b.key, b.kind, b.role, b.part_of)
        and a.channel.step == b.channel.step
        and isclose(a.threshold_w, b.threshold_w, rel_tol=STALE_SHARE)
        for a, b in zip(was, now, strict=True)
    )
    old, new = (RunInfo.of(each).summary for each in (trained_on, run))
    return (
        not is_alike
        or old.timezone != new.timezone
        or (new.last_day - old.last_day).days > STALE_DAYS
        or new.observed_days > (1 + STALE_SHARE) * old.observed_days
    )


def train_on_opening(run: Run) -> None:
    """Queue the default models that a house's latest run lacks, unless they have been tried.

    A fleet's houses get none unasked, so this is done for whoever looks, a viewer too.
    """
    if not (run.is_latest and run.info.summary.appliances):
        return
    for kind, settings in _DEFAULTS:
        # Read first, so that one that ends meanwhile is not repeated.
        job = kind.job(run, settings)
        if not kind.is_ready(run, settings):
            if job is None:
                with as_admin():
                    kind.request(run, settings)
            return  # The forecaster follows the SPMM.


def forecast_of(run: Run, source: RunInfo, result: TrainedForecaster) -> HouseForecast:
    """The forecast from this run's latest data, by a forecaster that was trained on `source`."""
    if source.id == run.id and result.latest:
        return result.latest
    key = "latest", source.id, result.settings
    return cached(run, key, lambda: forecast_latest(run.house, result))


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


def renew_scores(session: Transaction, house: HouseRow) -> None:
    """Give the SQL views the scores of the latest run's default models, or none if it has none."""
    stored = (kind.of_latest(session, house, settings) for kind, settings in _DEFAULTS)
    models = list(filter(None, stored))
    scores = prediction_table([result for _, result in models], {})
    last_day = min((str(source.summary.last_day) for source, _ in models), default=None)
    db.findings.replace(session, house.id, {"prediction": scores.assign(data_until=last_day)})


def _after_spmm(
    session: Transaction, house: HouseRow, basis: Basis, settings: SpmmSettings
) -> None:
    _queue_forecaster(session, house, basis, settings)
    if settings == SpmmSettings():
        _after_default(session, house, basis, SPMM.name, SPMM.key(settings))


def _after_forecaster(
    session: Transaction, house: HouseRow, basis: Basis, settings: ForecastSettings
) -> None:
    if settings == ForecastSettings():
        _after_default(session, house, basis, FORECASTER.name, FORECASTER.key(settings))


def _after_default(
    session: Transaction, house: HouseRow, basis: Basis, kind: str, key: str
) -> None:
    renew_scores(session, house)
    if (
        basis.run_id == house.latest_run_id
    ):  # An older run's was asked for, or is the best there is.
        superseded.drop(session, house, kind, key)


SPMM = ResultKind(
    "spmm", 1, "SPMM", Queue.MODELS, SpmmSettings, evaluate, SpmmResult.unpack, _after_spmm
)
FORECASTER = ResultKind(
    "forecaster",
    1,
    "Forecaster",
    Queue.TRAINING,
    ForecastSettings,
    train_and_forecast,
    TrainedForecaster.unpack,
    _after_forecaster,
)
SWEEP = ResultKind("sweep", 1, "SPMM sweep", Queue.MODELS, SweepSettings, sweep, SweepResult.unpack)
KINDS: tuple[ResultKind[Any, Any], ...] = (SPMM, FORECASTER, SWEEP)
_DEFAULTS: tuple[tuple[ResultKind[Any, Any], object], ...] = (
    (SPMM, SpmmSettings()),
    (FORECASTER, ForecastSettings()),
)
