"""Whether the trees or a baseline should decide, judged on the training part alone."""

from collections.abc import Mapping

import numpy as np

from .boosting import Floats
from .features import Rows
from .scores import Model
from .steps import Mask

Errors = Mapping[Model, Floats]  # at each row

_BLOCKS = 16  # of the rows, as neighbouring steps' errors are not independent


def plainest(start: Model, errors: Errors, rows: Rows, margin: float) -> Model:
    """Of the baselines that learn nothing, which can be judged on the whole training part."""
    unfitted = dict(errors)
    unfitted.pop(Model.TIME_OF_DAY, None)
    return clearly_best(start, unfitted, rows, margin)


def rivals(plain: Model, errors: Errors, is_judged: Mask) -> dict[Model, Floats]:
    """A baseline that only suits the judged rows, such as always_off in a holiday, is no rival."""
    most = errors[plain].sum()
    return {model: each[is_judged] for model, each in errors.items() if each.sum() <= most}


def clearly_best(best: Model, errors: Errors, rows: Rows, margin: float) -> Model:
    """Leave `best` only for a model that is better by `margin` standard errors."""
    blocks = (rows - rows[0]) * _BLOCKS // (rows[-1] - rows[0] + 1)
    blocks = np.unique(blocks, return_inverse=True)[1]
    for model, wrong in errors.items():
        gains = np.bincount(blocks, errors[best] - wrong)
        if gains.sum() > margin * gains.std() * np.sqrt(len(gains)):
            best = model
    return best
