"""How well a run's models did, overall and for each appliance, beside the baselines."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from analytics.prediction.forecaster import ForecastResult
from analytics.prediction.scores import OVERALL, EnergyScore, Model, Scores, StateScore, Task
from analytics.prediction.spmm import SpmmResult
from analytics.prediction.steps import Steps
from analytics.prediction.tables import ENERGY_COLUMNS, STATE_COLUMNS
from services.predictions import FORECASTER, SPMM
from services.runs import Run
from services.views.prediction.query import PredictionQuery

BASELINES = [each.value for each in Model if each.is_baseline]


@dataclass(frozen=True)
class RunScores:
    """A run's models under one choice of settings. One that is not computed yet is None."""

    spmm: SpmmResult | None
    forecaster: ForecastResult | None

    @property
    def results(self) -> list[SpmmResult | ForecastResult]:
        """Those with scores, as analytics.prediction.tables takes them."""
        return [each for each in (self.spmm, self.forecaster) if each and not each.note]

    @property
    def note(self) -> str:
        """Why the record cannot be predicted, if so."""
        return next((each.note for each in (self.spmm, self.forecaster) if each), "")

    @property
    def steps(self) -> Steps | None:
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
        """See `score_table`. It is empty while the model is not computed."""
        own = self.forecaster if model is Model.FORECASTER else self.spmm
        result = own or (self.forecaster if model.is_baseline else None)
        return score_table(result.scores if result else Scores(0), model, task, names)

    def comparison(self, task: Task, names: Mapping[str, str]) -> pd.DataFrame:
        """Correct, or MAE for energy: a column for each model, and one for the best baseline."""
        measure = "mae_w" if task is Task.ENERGY else "correct"
        models = Model.SPMM, Model.FORECASTER
        tables = {each.value: self.table(each, task, names).set_index("id") for each in models}
        tables = {model: table for model, table in tables.items() if not table.empty}
        if not tables:
            return pd.DataFrame()
        shared = next(iter(tables.values()))[["appliance", "steps", "best", "best_baseline"]]
        return shared.assign(**{model: table[measure] for model, table in tables.items()})


def run_scores(run: Run, query: PredictionQuery | None = None) -> RunScores:
    """Under the default settings, unless a query gives others."""
    query = query or PredictionQuery()
    return RunScores(SPMM.get(run, query.spmm), FORECASTER.get(run, query.forecaster))


def score_table(
    scores: Scores, model: Model, task: Task, names: Mapping[str, str], horizon: int | None = None
) -> pd.DataFrame:
    """One model's row overall and for each appliance: P's columns, and each baseline's result."""
    is_energy = task is Task.ENERGY
    columns, measure = (ENERGY_COLUMNS, "mae_w") if is_energy else (STATE_COLUMNS, "correct")
    rows = []
    for key in dict.fromkeys([OVERALL, *(each.key for each in scores.states)]):
        rivals: Mapping[Model, StateScore | EnergyScore] = (
            scores.of_energy(key) if is_energy else scores.of_state(key, task, horizon)
        )
        if (score := rivals.get(model)) is None:
            continue
        best, is_judged = scores.best_baseline(score), score.steps and not model.is_baseline
        rows.append(
            {
                "id": key,
                "appliance": names.get(key, "Overall"),
                **{name: getattr(score, name) for name in columns},
                **{each.value: getattr(rival, measure) for each, rival in rivals.items()},
                "best": getattr(rivals[best], measure),
                "best_baseline": best.value,
                "is_better": not scores.no_better_than_baseline(score) if is_judged else None,
            }
        )
    beside = [*BASELINES, "best", "best_baseline", "is_better"]
    return pd.DataFrame(rows, columns=["id", "appliance", *columns, *beside])
