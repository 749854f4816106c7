"""Model selection: whether the trees or a baseline should predict.

What is scored is chosen on the training part alone. Only a forecast from the end of the data may
also go by the scores.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.arrays import Floats, Mask
from ..scores import Model
from .features import Rows

Errors = Mapping[Model, Floats]  # each model's weighted error at each sample

_BLOCKS = 16  # errors are summed in blocks of time, as neighbouring steps' are not independent
_BEATEN_MARGIN = 2.0  # standard errors. A smaller lead seldom lasts.


def best_naive_baseline(default: Model, errors: Errors, rows: Rows, margin: float) -> Model:
    """Return `select_model`'s choice among the baselines that learn nothing.

    Unlike `time_of_day`, these can be compared fairly over the whole training part.
    """
    naive = dict(errors)
    naive.pop(Model.TIME_OF_DAY, None)
    return select_model(default, naive, rows, margin)


def candidate_baselines(naive: Model, errors: Errors, is_validation: Mask) -> dict[Model, Floats]:
    """Return the validation errors of the baselines that are no worse than `naive` overall.

    This rules out one that suits only the validation period, such as `always_off` in a holiday.
    """
    limit = errors[naive].sum()
    return {model: each[is_validation] for model, each in errors.items() if each.sum() <= limit}


def clearly_better_baseline(errors: Mapping[Model, NDArray[Any]], scored: Mask) -> Model | None:
    """Return the best baseline that clearly beat the forecaster on the `scored` steps, if any.

    `errors` has each model's at every step of the test part, and 0 at those that are not scored.
    """
    totals = {model: each.sum(dtype=np.float64) for model, each in errors.items()}
    ranked = sorted(totals, key=totals.__getitem__)
    if totals[ranked[0]] == totals[Model.FORECASTER]:
        return None
    kept = {model: errors[model][scored].astype(np.float64) for model in ranked}
    best = select_model(Model.FORECASTER, kept, np.flatnonzero(scored), _BEATEN_MARGIN)
    return best if best.is_baseline else None


def select_model(default: Model, errors: Errors, rows: Rows, margin: float) -> Model:
    """Return `default`, unless another model beats it by `margin` standard errors.

    Each model in turn challenges the best so far. `rows` gives the step of each error.
    """
    blocks = (rows - rows[0]) * _BLOCKS // (rows[-1] - rows[0] + 1)
    blocks, best = np.unique(blocks, return_inverse=True)[1], default
    for model, each in errors.items():
        avoided = np.bincount(blocks, errors[best] - each)
        if avoided.sum() > margin * avoided.std() * np.sqrt(len(avoided)):
            best = model
    return best
