"""Fits one estimator on the training part, and chooses there between its trees and a baseline."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from ...model.arrays import Floats, Mask
from ...model.clock import MINUTES_A_DAY
from ...model.spans import true_spans
from ..baselines import energy_baselines, median_off_watts, state_baselines, usually_on
from ..scores import Model, Task
from ..steps import Steps, any_ahead, any_behind
from .boosting import Samples, Trees, fit_trees, platt_scaling, stratified_sample
from .estimator import Estimator, EstimatorInfo, FeatureImportance
from .features import ChannelSeries, Features, FeatureSource, Rows, lookback_steps
from .selection import Errors, best_naive_baseline, candidate_baselines, select_model

_FOLDS = 4  # equal periods of the training part, of which the last is for validation
_MIN_STEPS = 200  # with fewer to learn from, no trees are fitted
_PRIOR_IF_OFF, _PRIOR_IF_ON = 0.1, 0.9  # rates of on, worth one step: states mostly persist
_BEFORE_CHANGE_STEPS, _AFTER_CHANGE_STEPS = 10, 5  # how near a change is sampled densely
_MIN_IMPORTANCE = 0.01  # a smaller share of the gain is not reported
# Without its sensor an appliance has few independent cases. So its calibration is regularised
# harder, and its trees must beat the baselines by more standard errors.
_PLATT_PENALTY, _PLATT_PENALTY_FAILED_SENSOR = 50.0, 2000.0
_MARGIN, _MARGIN_FAILED_SENSOR = 0.5, 1.0
# In a shorter training part one fold can flatter the trees, so they are also cross-validated.
_SHORT_DAYS = 84
_CROSS_VALIDATION_MARGIN = 1.0  # standard errors

# The training budget keeps a house of 50 appliances and several years to minutes.
_HOUSE_SAMPLES = 400_000  # shared among the appliances, within the next two limits
_MIN_SAMPLES, _MAX_SAMPLES = 16_000, 60_000
_READINGS_PER_STRIDE = 4_000_000  # appliances × steps that lengthen the stride by one
_MAX_STRIDE = 20
_LARGE_STRIDE = 5  # from here on, a house gets fewer trees and no refit
_ROUNDS, _LARGE_ROUNDS = 100, 50


@dataclass(frozen=True)
class TrainingBudget:
    """What each estimator may cost. It shrinks as the house grows."""

    samples: int  # steps to learn from, and half as many with a failed sensor
    rounds: int  # the most trees
    refit: bool  # on the whole training part, once the number of trees is known
    stride: int  # steps between predictions while nothing changes

    @classmethod
    def of(cls, appliances: int, steps: int) -> TrainingBudget:
        """Return the budget for a house with this many appliances and steps."""
        stride = min(appliances * steps // _READINGS_PER_STRIDE + 1, _MAX_STRIDE)
        samples = min(max(_HOUSE_SAMPLES // appliances, _MIN_SAMPLES), _MAX_SAMPLES)
        is_large = stride >= _LARGE_STRIDE
        return cls(samples, _LARGE_ROUNDS if is_large else _ROUNDS, not is_large, stride)


@dataclass(frozen=True, eq=False)
class _TrainingPart:
    """The target appliance before the split. The masks have one value for each of those steps."""

    steps: Steps
    target: ChannelSeries
    on: Mask
    truth: Mask
    trainable: Mask

    @classmethod
    def of(cls, steps: Steps, target: ChannelSeries, m: int, horizon: int) -> _TrainingPart:
        own, split = target.states, steps.split
        masks = own.on, own.truth(horizon), own.trainable(m, horizon, split)
        return cls(steps, target, *(each[:split] for each in masks))

    @cached_property
    def rows(self) -> Rows:
        return np.flatnonzero(self.trainable)

    @cached_property
    def folds(self) -> list[tuple[int, int]]:
        """Each fold's first step and its end. They have equally many trainable steps."""
        firsts = self.rows[np.arange(_FOLDS) * len(self.rows) // _FOLDS]
        return list(pairwise([*firsts, self.steps.split]))

    def usual(self, held_out: tuple[int, int] = (0, 0)) -> Mask:
        """The time_of_day baseline, learnt without the steps of one fold."""
        kept = self.trainable.copy()
        kept[slice(*held_out)] = False
        return usually_on(self.truth, kept, self.steps.minute_of_day[: self.steps.split])


def fit(
    info: EstimatorInfo, features: Features, target: ChannelSeries, m: int, budget: TrainingBudget
) -> Estimator:
    """Fit the estimator that `info` describes, on the steps before the split.

    The trees see only `features`, and `target` supplies the labels. A step is learnt from only if
    the target is known throughout its window of `m` steps and its horizon.
    """
    part = _TrainingPart.of(features.steps, target, m, info.horizon)
    info, usual = _with_base_rates(info, part), part.usual()
    if len(part.rows) < _MIN_STEPS:
        return _without_trees(info, usual)

    samples = _draw_samples(info, features, part, budget)
    validation_start = part.folds[-1][0]
    training = samples.subset(samples.rows < validation_start - info.horizon)
    validation = samples.subset(samples.rows >= validation_start)
    if not len(training.rows) or not len(validation.rows) or np.ptp(training.labels) == 0:
        return _without_trees(info, usual)

    trees = fit_trees(info.task, training, budget.rounds, validation)
    rounds = trees.current_iteration()
    info, predicted = _calibrate(info, validation, validation.raw_scores(trees))
    info = replace(info, chosen=_choose(info, part, samples, predicted, rounds))
    if info.task is Task.ENERGY and info.chosen.is_baseline:
        return Estimator(info, "", usual)
    if budget.refit:
        trees = fit_trees(info.task, samples, rounds)
    info = replace(info, importances=_importances(trees, features.sources()))
    return Estimator(info, trees.model_to_string(), usual)


def _with_base_rates(info: EstimatorInfo, part: _TrainingPart) -> EstimatorInfo:
    """Add what needs no trees: the default baseline, the base rates and the longest spells."""
    states, split, step = part.target.states, part.steps.split, part.steps.step
    longest = _longest_spell(states.known[:split] & ~part.on, step), _longest_spell(part.on, step)
    info = replace(info, chosen=Model.SAME_AS_NOW, longest_spells=longest)
    if info.task is Task.ENERGY:
        off_w = median_off_watts(part.target.watts, states, split)
        return replace(info, off_w=off_w, holds_watts_off=True)
    seen_on = part.on & info.has_sensor
    if_off = _log_odds(part.truth, part.trainable & ~seen_on, _PRIOR_IF_OFF)
    if_on = _log_odds(part.truth, part.trainable & seen_on, _PRIOR_IF_ON)
    if not info.has_sensor:
        info = replace(info, chosen=Model.ALWAYS_ON if if_off > 0 else Model.ALWAYS_OFF)
    return replace(info, base_log_odds=(if_off, if_on))


def _longest_spell(within: Mask, step: int) -> int:
    starts, ends = true_spans(within)
    return min(int((ends - starts).max(initial=0)), lookback_steps(step))


def _log_odds(truth: Mask, among: Mask, prior: float) -> float:
    return float(logit((np.count_nonzero(truth & among) + prior) / (np.count_nonzero(among) + 1)))


def _without_trees(info: EstimatorInfo, usual: Mask) -> Estimator:
    # What always comes on within the horizon, as a fridge does in an hour, gives trees no cases.
    chosen = Model.ALWAYS_ON if min(info.base_log_odds) > 0 else info.chosen
    return Estimator(replace(info, chosen=chosen), "", usual)


def _draw_samples(
    info: EstimatorInfo, features: Features, part: _TrainingPart, budget: TrainingBudget
) -> Samples:
    limit = budget.samples if info.has_sensor else budget.samples // 2
    rows, weights = stratified_sample(part.rows, _strata(info, part)[part.rows], limit)
    is_energy = info.task is Task.ENERGY
    labels = part.target.at(rows + 1) - part.target.at(rows) if is_energy else part.truth[rows]
    base_scores = info.base_scores(part.on[rows] & info.has_sensor)
    return Samples(rows, features.matrix(rows), labels.astype(np.float64), weights, base_scores)


def _strata(info: EstimatorInfo, part: _TrainingPart) -> NDArray[np.uint8]:
    """Number each step by its state and its nearness to a change, where most is to be learnt."""
    if not info.has_sensor:
        return part.truth.view(np.uint8)
    changes, jumps = part.on != part.truth, part.target.jumps
    if info.task is Task.ENERGY:
        changes[jumps[jumps < len(changes)] - 1] = True
    near = changes | any_ahead(changes, _BEFORE_CHANGE_STEPS, beyond=False)
    near |= any_behind(changes, _AFTER_CHANGE_STEPS, beyond=False)
    return part.on.view(np.uint8) + near * np.uint8(2) + changes * np.uint8(2)


def _calibrate(
    info: EstimatorInfo, validation: Samples, raw_scores: Floats
) -> tuple[EstimatorInfo, Floats]:
    """Add Platt scaling to an on/off estimator. Also return the labels that it then predicts."""
    if info.task is Task.ENERGY:
        return info, raw_scores
    penalty = _PLATT_PENALTY if info.has_sensor else _PLATT_PENALTY_FAILED_SENSOR
    slope, intercept = platt_scaling(raw_scores, validation, penalty)
    predicted = (slope * raw_scores + intercept > 0).astype(np.float64)
    return replace(info, slope=slope, intercept=intercept), predicted


def _choose(
    info: EstimatorInfo, part: _TrainingPart, samples: Samples, predicted: Floats, rounds: int
) -> Model:
    """Choose the trees, which `predicted` the validation fold, or else the best baseline."""
    rows, errors = samples.rows, _baseline_errors(info, part, samples)
    is_validation = rows >= part.folds[-1][0]
    held_out = np.zeros(len(rows))
    held_out[is_validation] = predicted
    margin = _MARGIN if info.has_sensor else _MARGIN_FAILED_SENSOR
    naive = best_naive_baseline(info.chosen, errors, rows, margin)
    candidates = candidate_baselines(naive, errors, is_validation)
    candidates[Model.FORECASTER] = samples.errors(held_out)[is_validation]
    chosen = select_model(naive, candidates, rows[is_validation], margin)

    is_short = len(part.rows) * part.steps.step < _SHORT_DAYS * MINUTES_A_DAY
    if chosen is not Model.FORECASTER or info.task is Task.ENERGY or not is_short:
        return chosen
    candidates = {naive: errors[naive], **_cross_validate(info, part, samples, held_out, rounds)}
    return select_model(naive, candidates, rows, _CROSS_VALIDATION_MARGIN)


def _baseline_errors(info: EstimatorInfo, part: _TrainingPart, samples: Samples) -> Errors:
    """Each baseline's error at each sample. time_of_day does not see the validation fold."""
    rows = samples.rows
    if info.task is Task.ENERGY:
        now = part.target.at(rows)
        watts = energy_baselines(now, info.off_w)
        return {model: samples.errors(each - now) for model, each in watts.items()}
    usual, times = part.usual(part.folds[-1]), part.steps.minute_of_day[rows]
    states = state_baselines(info.task, part.on[rows], usual, times)
    return {model: samples.errors(each) for model, each in states.items()}


def _cross_validate(
    info: EstimatorInfo, part: _TrainingPart, samples: Samples, held_out: Floats, rounds: int
) -> Errors:
    """The errors of time_of_day and of the trees, with each fold held out in turn.

    `held_out` has the trees' predictions for the last fold already.
    """
    rows, by_trees, by_time = samples.rows, held_out.copy(), np.zeros(len(held_out))
    for fold in part.folds:
        first, end = fold
        inside = (rows >= first) & (rows < end)
        by_time[inside] = part.usual(fold)[part.steps.minute_of_day[rows[inside]]]
        if fold != part.folds[-1]:
            # A gap of one horizon on each side keeps the fold's truth out of training.
            outside = (rows < first - info.horizon) | (rows >= end + info.horizon)
            trees = fit_trees(info.task, samples.subset(outside), rounds)
            by_trees[inside] = samples.subset(inside).raw_scores(trees) > 0
    return {Model.TIME_OF_DAY: samples.errors(by_time), Model.FORECASTER: samples.errors(by_trees)}


def _importances(trees: Trees, sources: list[FeatureSource]) -> tuple[FeatureImportance, ...]:
    gains: dict[FeatureSource, float] = defaultdict(float)
    for source, gain in zip(sources, trees.feature_importance("gain"), strict=True):
        gains[source] += float(gain)
    total = sum(gains.values())
    return tuple(
        FeatureImportance(group.name, key, round(gain / total, 3))
        for (group, key), gain in sorted(gains.items(), key=lambda each: -each[1])
        if gain > total * _MIN_IMPORTANCE
    )
