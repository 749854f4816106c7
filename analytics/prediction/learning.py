"""Fitting one forecast on the training part, and judging it there against the baselines."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from lightgbm import Booster
from scipy.special import logit

from ..model.clock import MINUTES_A_DAY
from ..model.grid import stretches
from . import boosting, choice
from .baselines import energy_baselines, off_power, state_baselines, usually_on
from .boosting import Cases
from .features import Inputs, Source, Track, memory
from .forecasts import Fitted, Forecast, Reliance
from .scores import Model, Task
from .steps import Mask, any_ahead, any_behind

_QUARTERS = 4
_FEWEST_ROWS = 200
_DOUBT = {True: 50.0, False: 2000.0}  # in calibration, by whether the forecast sees its appliance
_MARGIN = {True: 0.5, False: 1.0}  # standard errors by which to beat the best baseline, likewise
_SHORT_DAYS = 84  # a training part under this is too short for its last quarter alone to judge
_CONFIRMED = 1.0  # standard errors by which the trees must then win over all of it


@dataclass(frozen=True)
class Effort:
    """What each forecast may cost. It shrinks as the house grows."""

    rows: int  # to learn from
    rounds: int
    refit: bool  # on the whole training part, once the number of trees is known
    stride: int  # steps between forecasts while nothing happens

    @classmethod
    def of(cls, appliances: int, steps: int) -> "Effort":
        stride = min(appliances * steps // 4_000_000 + 1, 20)
        rows = min(max(400_000 // appliances, 16_000), 60_000)
        return cls(rows, 100 if stride < 5 else 50, stride < 5, stride)


def learn(forecast: Forecast, inputs: Inputs, target: Track, m: int, effort: Effort) -> Fitted:
    """`target` gives the answers. Only `inputs` reach the trees."""
    steps, is_power = inputs.steps, forecast.task is Task.ENERGY
    split, own = steps.split, target.states
    learnable = own.learnable(m, forecast.horizon, split)[:split]
    rows, on, truth = np.flatnonzero(learnable), own.on[:split], own.truth(forecast.horizon)[:split]
    usual = usually_on(truth, learnable, steps.minute_of_day[:split])
    now = on & forecast.sees_itself
    rates = [_rate(truth, learnable & side, odds) for side, odds in ((~now, 0.1), (now, 0.9))]
    forecast = replace(
        forecast,
        chosen=Model.SAME_AS_NOW if inputs.own else _commoner(rates[0]),
        offsets=(0.0, 0.0) if is_power else (float(logit(rates[0])), float(logit(rates[1]))),
        off_w=off_power(target.watts, own, split) if is_power else None,
        longest=(_longest(own.known[:split] & ~on, steps.step), _longest(on, steps.step)),
    )
    # What always comes on within the horizon, as a fridge does in an hour, gives trees no cases.
    plain = Model.ALWAYS_ON if not is_power and min(rates) > 0.5 else forecast.chosen
    treeless = Fitted(replace(forecast, chosen=plain), "", usual)
    if len(rows) < _FEWEST_ROWS:
        return treeless

    quarters = np.append(rows[np.arange(_QUARTERS) * len(rows) // _QUARTERS], split)
    is_short, judged_from = len(rows) * steps.step < _SHORT_DAYS * MINUTES_A_DAY, quarters[-2]
    most = effort.rows if inputs.own else effort.rows // 2
    rows, weight = boosting.sample(rows, _strata(forecast, target, truth)[rows], most)
    answer = target.at(rows + 1) - target.at(rows) if is_power else truth[rows]
    offset = forecast.offset(now[rows])
    cases = Cases(inputs.table(rows), answer.astype(np.float64), weight, offset)
    is_fit, is_judged = rows < judged_from - forecast.horizon, rows >= judged_from
    fit, check = cases.part(is_fit), cases.part(is_judged)
    if not len(fit.answer) or not len(check.answer) or np.ptp(fit.answer) == 0:
        return treeless

    params = boosting.POWER if is_power else boosting.STATE if inputs.own else boosting.BLIND
    if forecast.mains:
        params = params | {"num_leaves": boosting.STATE["num_leaves"]}
    trees = boosting.grow(params, fit, effort.rounds, check)
    said = check.offset + boosting.correction(trees, check.table)

    def by_time_of_day(first: int, end: int) -> Mask:
        """As learnt without the steps from `first` to `end`."""
        others = learnable.copy()
        others[first:end] = False
        return usually_on(truth, others, steps.minute_of_day[:split])

    if is_power:
        watts = target.at(rows)
        levels = energy_baselines(watts, forecast.off_w)
        errors = {model: cases.errors(each - watts) for model, each in levels.items()}
    else:
        slope, intercept = boosting.calibrate(said, check, _DOUBT[forecast.sees_itself])
        forecast = replace(forecast, slope=slope, intercept=intercept)
        said = (slope * said + intercept > 0).astype(np.float64)
        earlier, minutes = by_time_of_day(judged_from, split), steps.minute_of_day[rows]
        rules = state_baselines(forecast.task, on[rows], earlier, minutes)
        errors = {model: cases.errors(each) for model, each in rules.items()}
    margin = _MARGIN[forecast.sees_itself]
    plain = choice.plainest(forecast.chosen, errors, rows, margin)
    rivals = choice.rivals(plain, errors, is_judged) | {Model.FORECASTER: check.errors(said)}
    chosen = choice.clearly_best(plain, rivals, rows[is_judged], margin)

    if chosen is Model.FORECASTER and is_short and not is_power:
        # A few days can flatter the trees, which were also tuned on them. So try each quarter.
        timed, guessed = rules[Model.TIME_OF_DAY], np.zeros(len(rows))
        guessed[is_judged] = said
        for first, end in pairwise(quarters[:-1]):
            is_tried = (rows >= first) & (rows < end)
            apart = (rows < first - forecast.horizon) | (rows >= end + forecast.horizon)
            fold = boosting.grow(params, cases.part(apart), trees.current_iteration())
            log_odds = offset[is_tried] + boosting.correction(fold, cases.table[is_tried])
            guessed[is_tried] = log_odds > 0
            timed[is_tried] = by_time_of_day(first, end)[minutes[is_tried]]
        tried = {Model.TIME_OF_DAY: cases.errors(timed), Model.FORECASTER: cases.errors(guessed)}
        chosen = choice.clearly_best(plain, {plain: errors[plain]} | tried, rows, _CONFIRMED)
    forecast = replace(forecast, chosen=chosen)

    if is_power and forecast.chosen.is_baseline:
        return Fitted(forecast, "", usual)
    if effort.refit:
        trees = boosting.grow(params, cases, trees.current_iteration())
    forecast = replace(forecast, reliance=_reliance(trees, inputs.sources()))
    return Fitted(forecast, trees.model_to_string(), usual)


def _strata(forecast: Forecast, target: Track, truth: Mask) -> np.typing.NDArray[np.uint8]:
    """Kinds of step to sample evenly, as nearly all of the learning is near a change."""
    if not forecast.sees_itself:
        return truth.view(np.uint8)
    on = target.states.on[: len(truth)]
    changes = on != truth
    if forecast.task is Task.ENERGY:
        changes[target.jumps[target.jumps < len(truth)] - 1] = True
    near = changes | any_ahead(changes, 10, beyond=False)
    near |= any_behind(changes, 5, beyond=False)
    return on.view(np.uint8) + near * np.uint8(2) + changes * np.uint8(2)


def _longest(spells: Mask, step: int) -> int:
    starts, ends = stretches(spells)
    return min(int((ends - starts).max(initial=0)), memory(step))


def _rate(truth: Mask, cases: Mask, prior: float) -> float:
    return float((np.count_nonzero(truth & cases) + prior) / (np.count_nonzero(cases) + 1))


def _commoner(rate: float) -> Model:
    return Model.ALWAYS_ON if rate > 0.5 else Model.ALWAYS_OFF


def _reliance(trees: Booster, sources: list[Source]) -> tuple[Reliance, ...]:
    gains: dict[Source, float] = defaultdict(float)
    for source, gain in zip(sources, trees.feature_importance("gain"), strict=True):
        gains[source] += float(gain)
    total = sum(gains.values())
    ranked = sorted(gains.items(), key=lambda each: -each[1])
    return tuple(
        Reliance(cue.name, key, round(gain / total, 3))
        for (cue, key), gain in ranked
        if gain > total / 100
    )
