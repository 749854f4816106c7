"""The forecaster: its score at each task, what it chose and relies on, and what comes next."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from analytics.prediction.forecaster import ForecastResult
from analytics.prediction.forecaster.estimator import CalibrationBin, EstimatorInfo
from analytics.prediction.forecaster.latest import HouseForecast
from analytics.prediction.scores import OVERALL, Model, Scores, Task
from services.results.predictions import FORECASTER, forecast_of
from services.runs import Run, RunInfo
from services.views.prediction.query import Case, PredictionQuery
from services.views.prediction.scores import score_table


@dataclass(frozen=True)
class NextForecast:
    """A forecast from a run's latest data, and which forecaster made it."""

    latest: HouseForecast
    trained_on: RunInfo  # this run, or an earlier one
    is_standing_in: bool  # until the run has a forecaster, of its own or kept
    learnt_until: int  # the minute of that forecaster's split


def next_forecast(run: Run, query: PredictionQuery) -> NextForecast | None:
    """Return the forecast from the run's latest data, or None while there is no forecaster.

    A link that names no run follows the house, and meanwhile gets the newest earlier forecaster.
    One that names its run does not, since its numbers must never change.
    """
    settings = query.forecaster
    is_standing_in = FORECASTER.source(run, settings) is None
    newest = FORECASTER.newest(run, settings)
    if newest is None or (query.run and is_standing_in):
        return None
    source, result = newest
    latest = forecast_of(run, source, result)
    return NextForecast(latest, source, is_standing_in, result.steps.split_minute)


def next_table(run: Run, query: PredictionQuery) -> tuple[pd.DataFrame, list[int]]:
    """Return a row for each appliance, likeliest first, and each N of its columns `within_N`."""
    found = next_forecast(run, query)
    appliances = found.latest.likeliest_first if found else []
    rows = [
        {
            "appliance": run.names[each.key],
            "now": {True: "On", False: "Off", None: "Sensor silent"}[each.is_on],
            "since": each.since_minutes,
            "watts": each.next_watts,
            **{f"within_{minutes}": chance for minutes, chance in each.probabilities},
        }
        for each in appliances
    ]
    horizons = sorted({minutes for each in appliances for minutes, _ in each.probabilities})
    columns = ["appliance", "now", "since", "watts", *(f"within_{each}" for each in horizons)]
    return pd.DataFrame(rows, columns=columns), horizons


def overall_by_case(result: ForecastResult, cases: Mapping[str, Case]) -> pd.DataFrame:
    """Return the overall row of each case's score table."""
    overall = Scores(
        result.scores.horizon, tuple(each for each in result.scores.states if each.key == OVERALL)
    )
    tables = (score_table(overall, Model.FORECASTER, c.task, {}, c.horizon) for c in cases.values())
    return pd.concat(tables, ignore_index=True).assign(id=list(cases))


def case_table(run: Run, query: PredictionQuery) -> pd.DataFrame:
    """Return each appliance's score at the chosen case, and how its model predicts."""
    result, case = FORECASTER.get(run, query.forecaster), query.cases(run.house)[query.task]
    scores = result.scores if result else Scores(0)
    rows = score_table(scores, Model.FORECASTER, case.task, run.names, case.horizon)
    for column, task, horizon in (("how", case.task, case.horizon), ("how_power", Task.ENERGY, 1)):
        estimators = _estimators(result, task, horizon)
        said = {each.key: each.explanation(run.names) for each in estimators}
        rows[column] = [said.get(key) for key in rows["id"]]
    return rows


def chosen_estimators(run: Run, query: PredictionQuery) -> list[EstimatorInfo]:
    """Return the chosen case's models: the chosen appliance's, or else all."""
    case = query.cases(run.house)[query.task]
    found = _estimators(FORECASTER.get(run, query.forecaster), case.task, case.horizon)
    return [each for each in found if query.appliance in (None, each.key)]


def pooled_calibration(estimators: list[EstimatorInfo]) -> list[CalibrationBin]:
    """Return several models' calibration as one, in tenths of predicted probability."""
    tenths = defaultdict(list)
    for each in (each for estimator in estimators for each in estimator.calibration):
        tenths[min(int(each.predicted * 10), 9)].append(each)
    pooled = []
    for _, bins in sorted(tenths.items()):
        steps = sum(each.steps for each in bins)
        predicted = sum(each.predicted * each.steps for each in bins) / steps
        observed = sum(each.observed * each.steps for each in bins) / steps
        pooled.append(CalibrationBin(steps, predicted, observed))
    return pooled


def mean_importances(
    estimators: list[EstimatorInfo], names: Mapping[str, str]
) -> list[tuple[str, float]]:
    """Return each input's mean importance, largest first, over the models that are trees."""
    deciding = [each for each in estimators if not each.chosen.is_baseline]
    shares: dict[str, float] = defaultdict(float)
    for each in (each for estimator in deciding for each in estimator.importances):
        is_pooled = each.key and len(estimators) > 1
        shares["other appliances" if is_pooled else each.label(names)] += each.share / len(deciding)
    return sorted(shares.items(), key=lambda each: -each[1])


def _estimators(result: ForecastResult | None, task: Task, horizon: int) -> list[EstimatorInfo]:
    found = result.estimators if result else ()
    return [each for each in found if (each.task, each.horizon) == (task, horizon)]
