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
CLEAR_GAIN = 0.1  # of the best baseline's errors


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

    @property
    def best_model(self) -> Model:
        """The forecaster once it is computed, and until then the SPMM."""
        return Model.FORECASTER if self.forecaster else Model.SPMM

    def comparison(self, task: Task, names: Mapping[str, str]) -> pd.DataFrame:
        """Return the share correct (MAE in watts, for energy) of each model and best baseline.

        Overall is first, and then the appliances from the best model's largest gain down.
        """
        measure = "mae_w" if task is Task.ENERGY else "correct"
        models = Model.SPMM, Model.FORECASTER
        tables = {each.value: self.table(each, task, names).set_index("id") for each in models}
        if (best := tables[self.best_model]).empty:
            return pd.DataFrame()
        scores = {model: table[measure] for model, table in tables.items() if not table.empty}
        rows = best[["appliance", "steps", "best", "best_baseline", "gain"]].assign(**scores)
        ranks = rows["gain"].mask(rows.index == OVERALL, np.inf)
        return rows.loc[ranks.sort_values(ascending=False, kind="stable").index]

    def gains(self, task: Task, names: Mapping[str, str]) -> list[tuple[str, float]]:
        """Return (name, gain) wherever the best model clearly beats every baseline."""
        rows = self.table(self.best_model, task, names).sort_values("gain", ascending=False)
        clear = rows[(rows["id"] != OVERALL) & (rows["gain"] >= CLEAR_GAIN)]
        return list(zip(clear["appliance"], clear["gain"], strict=True))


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
