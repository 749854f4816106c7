"""How well a run's models did, overall and for each appliance, beside the baselines."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.prediction.forecaster import ForecastResult
from analytics.prediction.scores import OVERALL, EnergyScore, Model, Scores, StateScore, Task
from analytics.prediction.spmm import SpmmResult
from analytics.prediction.steps import Steps
from analytics.prediction.tables import ENERGY_COLUMNS, STATE_COLUMNS
from services.results.predictions import FORECASTER, SPMM
from services.runs import Run
from services.views.prediction.query import PredictionQuery
from services.views.stored import lacking

BASELINES = [each.value for each in Model if each.is_baseline]
_MODELS = Model.SPMM, Model.FORECASTER
_ROUNDING = 1e-6  # of the best baseline's error: a smaller gain is a tie
_COMPARISON = [
    "appliance",
    "steps",
    "winner",
    "spmm",
    "forecaster",
    "best",
    "best_baseline",
    "gain",
]


@dataclass(frozen=True)
class RunScores:
    """A run's models under one choice of settings. One that is not computed yet is None."""

    spmm: SpmmResult | None
    forecaster: ForecastResult | None
    unmet: str = ""  # why the house can have neither

    @property
    def results(self) -> list[SpmmResult | ForecastResult]:
        """Those with scores, as analytics.prediction.tables takes them."""
        return [each for each in (self.spmm, self.forecaster) if each and not each.note]

    @property
    def note(self) -> str:
        """Why the record cannot be predicted, if so."""
        return next((each.note for each in (self.spmm, self.forecaster) if each), self.unmet)

    @property
    def steps(self) -> Steps | None:
        """The steps that were trained and scored on, or None with no scores."""
        return self.results[0].steps if self.results else None

    @property
    def overall(self) -> dict[Model, StateScore]:
        """Each model's and baseline's score for state, over all appliances."""
        return {
            model: score
            for each in self.results
            for model, score in each.scores.of_state(OVERALL).items()
        }

    def table(self, model: Model, task: Task, names: Mapping[str, str]) -> pd.DataFrame:
        """Return one model's `score_table`, which is empty while the model is not computed."""
        own = self.forecaster if model is Model.FORECASTER else self.spmm
        result = own or (self.forecaster if model.is_baseline else None)
        return score_table(result.scores if result else Scores(0), model, task, names)

    def comparison(self, task: Task, names: Mapping[str, str]) -> pd.DataFrame:
        """Return both models beside the `best` baseline, overall and then from the largest gain.

        Scores are the share correct, or for energy the MAE in watts, and NaN for a model that is
        not computed. `winner` made the fewest errors, and a baseline wins a tie. `gain` is the
        share of the best baseline's errors that the winner avoids. The index is the key.
        """
        tables = {each.value: self.table(each, task, names).set_index("id") for each in _MODELS}
        tables = {model: table for model, table in tables.items() if not table.empty}
        if not tables:
            return pd.DataFrame(columns=_COMPARISON)
        measure = "mae_w" if task is Task.ENERGY else "correct"
        rows = next(iter(tables.values())).assign(**{m: t[measure] for m, t in tables.items()})
        gains = pd.DataFrame({model: table["gain"] for model, table in tables.items()}).fillna(0)
        model_wins, is_scored = gains.max(axis=1) > _ROUNDING, rows["steps"] > 0
        rows = rows.assign(
            winner=gains.idxmax(axis=1).where(model_wins, rows["best_baseline"]).where(is_scored),
            best_baseline=rows["best_baseline"].where(is_scored),
            gain=gains.max(axis=1).where(model_wins),
        )
        ranks = rows["gain"].mask(rows.index == OVERALL, np.inf)
        order = ranks.sort_values(ascending=False, kind="stable").index
        return rows.reindex(index=order, columns=_COMPARISON)


def run_scores(run: Run, query: PredictionQuery | None = None) -> RunScores:
    """Return a run's stored models, under the default settings unless a query gives others."""
    query = query or PredictionQuery()
    if need := lacking("prediction", run):
        return RunScores(None, None, need.reason)
    return RunScores(SPMM.get(run, query.spmm), FORECASTER.get(run, query.forecaster))


def score_table(
    scores: Scores, model: Model, task: Task, names: Mapping[str, str], horizon: int | None = None
) -> pd.DataFrame:
    """Return one model's row overall and for each appliance, with each baseline's result.

    The columns are those of the prediction paper's tables.
    """
    is_energy = task is Task.ENERGY
    columns, measure = (ENERGY_COLUMNS, "mae_w") if is_energy else (STATE_COLUMNS, "correct")
    rows = []
    for key in dict.fromkeys([OVERALL, *(each.key for each in scores.states)]):
        rivals: Mapping[Model, StateScore | EnergyScore] = (
            scores.of_energy(key) if is_energy else scores.of_state(key, task, horizon)
        )
        if (score := rivals.get(model)) is None:
            continue
        best = scores.best_baseline(score)
        rows.append(
            {
                "id": key,
                "appliance": names.get(key, "Overall"),
                **{name: getattr(score, name) for name in columns},
                **{each.value: getattr(rival, measure) for each, rival in rivals.items()},
                "best": getattr(rivals[best], measure),
                "best_baseline": best.value,
                "gain": scores.skill(score),
            }
        )
    beside = [*BASELINES, "best", "best_baseline", "gain"]
    return pd.DataFrame(rows, columns=["id", "appliance", *columns, *beside])
