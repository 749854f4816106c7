"""Gradient-boosted trees, and the sampling and calibration around them."""

from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from .features import Rows

Floats = NDArray[np.float64]
_COMMON = {
    "num_threads": 1,  # appliances train side by side instead, so any machine gives the same trees
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
    "max_bin": 127,
    "bin_construct_sample_cnt": 10_000,
}
STATE = {"objective": "binary", "num_leaves": 24, "learning_rate": 0.15, "lambda_l2": 10}
STATE |= {"max_delta_step": 3, "feature_fraction": 0.6}
# Neighbouring steps are near copies, so a failed sensor has few real cases and needs small trees.
BLIND = {"objective": "binary", "num_leaves": 8, "learning_rate": 0.15, "lambda_l2": 100}
BLIND |= {"max_delta_step": 3, "feature_fraction": 0.5, "min_data_in_leaf": 100}
POWER = {"objective": "l1", "num_leaves": 40, "learning_rate": 0.2, "feature_fraction": 0.6}
_PATIENCE = 8


@dataclass(frozen=True, eq=False)
class Cases:
    table: NDArray[np.float32]
    answer: Floats
    weight: Floats
    offset: Floats  # the prediction that the trees correct

    def dataset(self) -> lightgbm.Dataset:
        return lightgbm.Dataset(self.table, self.answer, weight=self.weight, init_score=self.offset)

    def errors(self, said: NDArray[Any]) -> Floats:
        return np.abs(said - self.answer) * self.weight

    def part(self, rows: NDArray[np.bool_]) -> "Cases":
        return Cases(self.table[rows], self.answer[rows], self.weight[rows], self.offset[rows])


def sample(rows: Rows, strata: NDArray[np.uint8], most: int) -> tuple[Rows, Floats]:
    """At most so many rows, with rare strata kept whole, and weights that undo the thinning."""
    groups = sorted((rows[strata == each] for each in range(strata.max() + 1)), key=len)
    rng, kept, weights = np.random.default_rng(0), [], []
    for place, group in enumerate(groups):
        size = min(len(group), most // (len(groups) - place))
        most -= size
        # One row from each of `size` equal parts: spread evenly, yet in step with no cycle.
        spacing = len(group) / max(size, 1)
        kept.append(group[((np.arange(size) + rng.random(size)) * spacing).astype(np.int64)])
        weights.append(np.full(size, spacing))
    order = np.argsort(np.concatenate(kept), kind="stable")
    return np.concatenate(kept)[order], np.concatenate(weights)[order]


def grow(
    params: dict[str, Any], cases: Cases, rounds: int, check: Cases | None = None
) -> lightgbm.Booster:
    """With `check`, stop where its error was least."""
    return lightgbm.train(
        _COMMON | params,
        cases.dataset(),
        rounds,
        valid_sets=[check.dataset()] if check else None,
        callbacks=[lightgbm.early_stopping(_PATIENCE, verbose=False)] if check else None,
    )


def load(text: str) -> lightgbm.Booster:
    return lightgbm.Booster(model_str=text)


def correction(trees: lightgbm.Booster, table: NDArray[np.float32]) -> Floats:
    return np.asarray(trees.predict(table, raw_score=True, num_threads=1))


def calibrate(log_odds: Floats, cases: Cases, doubt: float) -> tuple[float, float]:
    """Platt's slope and intercept. `doubt` holds them near 1 and 0 where cases are few."""
    inputs, neutral = np.array([log_odds, np.ones_like(log_odds)]), np.array([1.0, 0.0])
    line = neutral.copy()
    for _ in range(12):
        chance = expit(line[0] * log_odds + line[1])
        slope = (inputs * cases.weight * (chance - cases.answer)).sum(axis=1)
        curve = np.einsum("in,jn,n->ij", inputs, inputs, cases.weight * chance * (1 - chance))
        move = np.linalg.solve(curve + doubt * np.eye(2), slope + doubt * (line - neutral))
        line -= move.clip(-0.3, 0.3)
    return max(float(line[0]), 0.0), float(line[1])
