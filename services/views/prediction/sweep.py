"""The SPMM's accuracy and size as r, m and k vary."""

import pandas as pd

from services.results.predictions import SWEEP
from services.runs import Run
from services.views.prediction.query import PredictionQuery


def sweep_table(run: Run, query: PredictionQuery) -> pd.DataFrame:
    """Return a row for each point of the sweep. It is empty until the sweep has run."""
    result = SWEEP.get(run, query.sweep(run.house))
    rows = [
        (
            *(f"{each.varies}={each.value:g}", each.varies, each.value),
            each.value == getattr(query, each.varies),
            *(each.score.correct, each.same_as_now.correct, each.score.f1, each.score.mcc),
            *(each.score.steps, each.sequences),
        )
        for each in (result.points if result else ())
    ]
    scores = ["correct", "same_as_now", "f1", "mcc", "steps", "sequences"]
    return pd.DataFrame(rows, columns=["id", "varies", "value", "is_present", *scores])
