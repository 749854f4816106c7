"""LightGBM's trees and hyperparameters, with the sampling and calibration around them.

LightGBM is slow to import, so this module is loaded only when trees are fitted or used.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ...errors import InputError
from ...model.arrays import Floats, Mask
from ..scores import Task
from .features import Rows

try:
    import lightgbm
except OSError as error:
    raise InputError(
        "The forecaster needs the OpenMP library. Install libgomp1 on Debian or Ubuntu, libgomp on "
        f"Fedora, or libomp from Homebrew. ({error})"
    ) from None

type Trees = lightgbm.Booster

_COMMON = {
    "num_threads": 1,  # appliances train side by side instead, so any machine gives the same trees
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
    "max_bin": 127,  # coarser bins, found from fewer rows than by default, for speed
    "bin_construct_sample_cnt": 10_000,
}
# These were tuned on the training parts of the two ECO houses.
_STATE = {
    "objective": "binary",
    "num_leaves": 24,
    "learning_rate": 0.15,
    "lambda_l2": 10,
    "max_delta_step": 3,  # switches are rare, and their leaves would otherwise overshoot
    "feature_fraction": 0.6,
}
# Neighbouring steps are near copies, so a failed sensor has few real cases and needs small trees.
_FAILED_SENSOR = _STATE | {
    "num_leaves": 8,
    "lambda_l2": 100,
    "feature_fraction": 0.5,
    "min_data_in_leaf": 100,
}
_ENERGY = {"objective": "l1", "num_leaves": 40, "learning_rate": 0.2, "feature_fraction": 0.6}
_HYPERPARAMETERS = {
    Task.STATE: _STATE,
    Task.FAILED_SENSOR: _FAILED_SENSOR,
    Task.MAINS_ASSISTED: _FAILED_SENSOR | {"num_leaves": _STATE["num_leaves"]},
    Task.ENERGY: _ENERGY,
}
_EARLY_STOPPING_ROUNDS = 8
_NEWTON_STEPS = 12  # a fixed number, so that calibration always ends and gives the same bytes
_MAX_NEWTON_STEP = 0.3  # a full step can diverge where the classes are nearly separate


@dataclass(frozen=True, eq=False)
class Samples:
    """Weighted examples for the trees. Each array has one entry for each sampled step."""

    rows: Rows
    features: NDArray[np.float32]  # shape (rows, features)
    labels: Floats  # the truth as 0 or 1, or for energy the change in watts to the next step
    weights: Floats  # how many steps each stands for
    base_scores: Floats  # the raw score that the trees add to

    def subset(self, kept: Mask) -> Samples:
        """Return the samples at which `kept` is True."""
        return Samples(*(each[kept] for each in vars(self).values()))

    def errors(self, predicted: NDArray[Any]) -> Floats:
        """Return the weighted absolute error of each sample's prediction."""
        return np.abs(predicted - self.labels) * self.weights

    def raw_scores(self, trees: Trees) -> Floats:
        """Return each sample's uncalibrated log odds, or for energy its change in watts."""
        return self.base_scores + predict_trees(trees, self.features)


def stratified_sample(rows: Rows, strata: NDArray[np.uint8], limit: int) -> tuple[Rows, Floats]:
    """Return at most `limit` of the rows, and weights that undo the thinning.

    `strata` numbers each row's stratum. They share the limit equally, so rare ones are kept whole.
    """
    groups = sorted((rows[strata == each] for each in range(strata.max() + 1)), key=len)
    rng, kept, weights = np.random.default_rng(0), [], []
    for place, group in enumerate(groups):
        size = min(len(group), limit // (len(groups) - place))
        limit -= size
        # One row from each of `size` equal parts: spread evenly, yet in step with no cycle.
        spacing = len(group) / max(size, 1)
        kept.append(group[((np.arange(size) + rng.random(size)) * spacing).astype(np.int64)])
        weights.append(np.full(size, spacing))
    order = np.argsort(np.concatenate(kept), kind="stable")
    return np.concatenate(kept)[order], np.concatenate(weights)[order]


def fit_trees(
    task: Task, samples: Samples, rounds: int, validation: Samples | None = None
) -> Trees:
    """Fit up to `rounds` trees with the task's hyperparameters, stopping early on `validation`."""
    early_stopping = lightgbm.early_stopping(_EARLY_STOPPING_ROUNDS, verbose=False)
    return lightgbm.train(
        _COMMON | _HYPERPARAMETERS[task],
        _dataset(samples),
        rounds,
        valid_sets=[_dataset(validation)] if validation else None,
        callbacks=[early_stopping] if validation else None,
    )


def load_trees(text: str) -> Trees:
    """Read trees from LightGBM's text format."""
    return lightgbm.Booster(model_str=text)


def predict_trees(trees: Trees, features: NDArray[np.float32]) -> Floats:
    """Return what the trees add to the base score, for features of shape (rows, features)."""
    return np.asarray(trees.predict(features, raw_score=True, num_threads=1))


def platt_scaling(log_odds: Floats, samples: Samples, penalty: float) -> tuple[float, float]:
    """Return the slope and intercept that calibrate the samples' `log_odds`, by Newton's method.

    An L2 `penalty` pulls them towards 1 and 0, which change nothing. The slope is never negative.
    """
    design, identity = np.array([log_odds, np.ones_like(log_odds)]), np.array([1.0, 0.0])
    line, weights = identity.copy(), samples.weights
    for _ in range(_NEWTON_STEPS):
        probability = expit(line[0] * log_odds + line[1])
        gradient = (design * weights * (probability - samples.labels)).sum(axis=1)
        gradient += penalty * (line - identity)
        curvature = weights * probability * (1 - probability)
        hessian = np.einsum("in,jn,n->ij", design, design, curvature) + penalty * np.eye(2)
        move = np.linalg.solve(hessian, gradient)
        line -= move.clip(-_MAX_NEWTON_STEP, _MAX_NEWTON_STEP)
    return max(float(line[0]), 0.0), float(line[1])


def _dataset(samples: Samples) -> lightgbm.Dataset:
    return lightgbm.Dataset(
        samples.features, samples.labels, weight=samples.weights, init_score=samples.base_scores
    )
