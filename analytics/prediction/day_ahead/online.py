"""Learners that walk through the days. What each gives for a day rests only on earlier days."""

import numpy as np
from numpy.typing import NDArray

from ...compiling import kernel
from ...model.arrays import Floats, Mask
from ...model.clock import HOURS

BLOCK_HOURS = 4  # A regression has coefficients for each such part of the day.
NEIGHBOUR_WEIGHT = 0.4  # of the parts before and after, which it also learns from
DISTANT_WEIGHT = 0.03  # of the other parts

_BLOCKS = np.arange(HOURS // BLOCK_HOURS)
_APART = np.abs(_BLOCKS[:, None] - _BLOCKS)
_SHARES = np.select([_APART == 0, _APART == 1], [1, NEIGHBOUR_WEIGHT], DISTANT_WEIGHT)
_SHARES /= _SHARES.sum(axis=1, keepdims=True) * BLOCK_HOURS  # so that a day weighs 1
_CENTRES = _BLOCKS * BLOCK_HOURS + (BLOCK_HOURS - 1) / 2
_TO_HOURS = np.array([np.interp(range(HOURS), _CENTRES, each) for each in np.eye(len(_BLOCKS))]).T


def recent_mean(
    values: Floats, half_life: float, groups: NDArray[np.int64] | None = None
) -> Floats:
    """Return the weighted mean of each cell's known values on earlier days, or NaN with none.

    The first axis is days. A value's weight halves with every `half_life` known values after it.
    With `groups`, such as weekdays, only the days of a day's own group count.
    """
    groups = np.zeros(len(values), np.int64) if groups is None else groups
    cells = np.ascontiguousarray(values, np.float64).reshape(len(values), -1)
    return np.asarray(_recent_mean(cells, 0.5 ** (1 / half_life), groups)).reshape(values.shape)


def ridge_coefficients(
    features: Floats, target: Floats, learnt: Mask, half_life: float, penalty: float
) -> Floats:
    """Return days × 24 × features coefficients, from a ridge regression on the earlier days.

    Only the `learnt` hours count, and their weight halves every `half_life` days. The coefficients
    are fitted for each part of the day, and interpolated to its hours.
    """
    keep = 0.5 ** (1 / half_life)
    return np.asarray(_TO_HOURS @ _ridge(features, target, learnt, _SHARES, keep, penalty))


def tracked_quantile(
    features: Floats, target: Floats, level: float, first_weights: Floats, rate: float
) -> Floats:
    """Return the target's quantile at `level` in each hour, as a weighted sum of the features.

    After each day the weights take a step down the gradient of the quantile loss. So a quantile
    that is passed too often moves out, and one that is passed too seldom moves in.
    """
    return np.asarray(_track(features, target, level, first_weights.copy(), rate))


@kernel(error_model="numpy")
def _recent_mean(values: Floats, keep: float, groups: NDArray[np.int64]) -> Floats:
    means = np.empty(values.shape)
    sums = np.zeros((groups.max() + 1, values.shape[1]))
    weights = np.zeros(sums.shape)
    for day in range(len(values)):
        total, weight = sums[groups[day]], weights[groups[day]]
        for cell in range(values.shape[1]):
            means[day, cell] = total[cell] / weight[cell]
            if not np.isnan(values[day, cell]):
                total[cell] = keep * total[cell] + values[day, cell]
                weight[cell] = keep * weight[cell] + 1
    return means


@kernel(error_model="numpy")
def _ridge(
    features: Floats, target: Floats, learnt: Mask, shares: Floats, keep: float, penalty: float
) -> Floats:
    days, blocks, size = len(features), len(shares), features.shape[2]
    coefficients = np.zeros((days, blocks, size))
    # Each block's normal equations, flat: the upper half of XᵀX, with Xᵀy as one more column.
    sums, pooled = np.zeros((blocks, size * (size + 1))), np.zeros(size * (size + 1))
    by_row, system = sums.reshape(blocks, size, size + 1), pooled.reshape(size, size + 1)
    for day in range(days):
        for block in range(blocks):
            pooled[:] = 0
            for other in range(blocks):
                share = shares[block, other]
                for at in range(len(pooled)):
                    pooled[at] += share * sums[other, at]
            _solve(system, penalty, coefficients[day, block])
        for block in range(blocks):
            for at in range(len(pooled)):
                sums[block, at] *= keep
        for hour in range(HOURS):
            for i in range(size if learnt[day, hour] else 0):
                value, block = features[day, hour, i], hour // BLOCK_HOURS
                for j in range(i, size):
                    by_row[block, i, j] += value * features[day, hour, j]
                by_row[block, i, size] += value * target[day, hour]
    return coefficients


@kernel(error_model="numpy", inline="always")
def _solve(system: Floats, penalty: float, solution: Floats) -> None:
    """Gaussian elimination on the upper half. At this size, LAPACK's call costs more than this."""
    size = len(solution)
    for i in range(size):
        system[i, i] += penalty
        for j in range(i + 1, size):
            factor = system[i, j] / system[i, i]
            for k in range(j, size + 1):
                system[j, k] -= factor * system[i, k]
    for i in range(size - 1, -1, -1):
        rest = system[i, size]
        for k in range(i + 1, size):
            rest -= system[i, k] * solution[k]
        solution[i] = rest / system[i, i]


@kernel(error_model="numpy")
def _track(features: Floats, target: Floats, level: float, weights: Floats, rate: float) -> Floats:
    quantiles, gradient = np.zeros(target.shape), np.zeros(len(weights))
    for day in range(len(target)):
        gradient[:], squares = 0, 0.0
        for hour in range(HOURS):
            for i in range(len(weights)):
                quantiles[day, hour] += weights[i] * features[day, hour, i]
            miss = target[day, hour] - quantiles[day, hour]
            for i in range(0 if np.isnan(miss) else len(weights)):
                gradient[i] += (level - (miss < 0)) * features[day, hour, i]
                squares += features[day, hour, i] ** 2
        for i in range(len(weights) if squares > 0 else 0):
            # Dividing by the features' size makes the step the same for a lamp and for a town.
            weights[i] += rate * gradient[i] / np.sqrt(HOURS * squares)
    return quantiles
