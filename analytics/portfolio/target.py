"""The houses to enrol for a kW target, on the programme's own days, and a test of that choice."""

from dataclasses import dataclass

import numpy as np

from ..flexibility.dependable import dependable_rank
from ..model.arrays import Counts, Floats, Mask, known_mean
from ..model.days import Days
from .programme import Participant, Programme
from .resampling import DECIMALS

FEWEST_DAYS = 3  # of the peak days, on which a house must be replayed to be chosen
FOLDS = 10
LEAST_KW = 0.001  # A house whose mean is less sheds nothing worth recruiting.
_ROUNDING = 1e-9  # kW


@dataclass(frozen=True, eq=False)
class Selection:
    """The houses that are chosen for a target, and how such a choice does on a day it never saw."""

    target_kw: float
    houses: list[Participant]  # the highest mean first
    candidates: int  # the houses that had enough of the days
    promised_kw: float  # what they shed together on 9 peak days in 10, without their luck
    days: Days  # the peak days, in order
    test_kw: Floats  # on each, from the houses that are chosen without that day
    test_houses: Counts  # how many those are

    @property
    def is_reached(self) -> bool:
        """Whether they reach the target on 9 peak days in 10."""
        return self.promised_kw >= self.target_kw - _ROUNDING

    @property
    def is_met(self) -> Mask:
        """Whether each day's test reaches the target."""
        return self.test_kw >= self.target_kw - _ROUNDING


def select(programme: Programme, target_kw: float) -> Selection | None:
    """Return the houses with the highest means that reach a target on 9 peak days in 10.

    If no set does, all that shed anything are chosen. The days that choose a set flatter it, so
    the choice is cross-validated. None if no house has the days.
    """
    houses = [
        each for each in programme.participants if np.isfinite(each.daily_kw).sum() >= FEWEST_DAYS
    ]
    if not houses:
        return None
    table = np.array([each.daily_kw for each in houses])
    kw, days = _filled(table), np.array(programme.days)
    test_kw, test_houses = np.zeros(len(days)), np.zeros(len(days), np.int64)
    for held in _folds(len(days)):
        rows, _ = _recruited(_filled(table[:, ~held]), target_kw)
        test_kw[held], test_houses[held] = kw[:, held][rows].sum(axis=0), len(rows)
    chosen, promised_kw = _recruited(kw, target_kw)
    return Selection(
        target_kw,
        houses=[houses[row] for row in chosen],
        candidates=len(houses),
        promised_kw=promised_kw,
        days=days,
        test_kw=test_kw,
        test_houses=test_houses,
    )


def _recruited(kw: Floats, target_kw: float) -> tuple[Counts, float]:
    """Return the rows of houses × days that a target takes, and their kW on 9 days in 10.

    The highest means are partly luck. So as many of the best must also reach the target on each
    day when they are ranked without it.
    """
    sums = kw.sum(axis=1)
    if not len(rows := np.flatnonzero(sums >= LEAST_KW * kw.shape[1])):
        return rows, 0
    kw, sums = kw[rows], sums[rows]
    order, unseen = _best_first(sums), np.zeros(kw.shape)
    for held in _folds(kw.shape[1]):
        unseen[:, held] = kw[:, held][_best_first(sums - kw[:, held].sum(axis=1))]
    by_day = np.sort(np.cumsum([kw[order], unseen], axis=1), axis=2)
    levels = by_day[..., dependable_rank(np.array(kw.shape[1]))].min(axis=0)
    count = min(np.flatnonzero(levels >= target_kw - _ROUNDING) + 1, default=len(rows))
    return rows[order[:count]], float(levels[count - 1])


def _best_first(sums: Floats) -> Counts:
    """Ties keep the houses' order, which rounding must not decide."""
    return np.argsort(-sums.round(DECIMALS), kind="stable")


def _folds(days: int) -> list[Mask]:
    """Deal the days into sets, each of which is held out in its turn."""
    return [np.arange(days) % FOLDS == each for each in range(min(FOLDS, days))]


def _filled(table: Floats) -> Floats:
    """A house's missing day counts at its mean."""
    return np.where(np.isnan(table), np.nan_to_num(known_mean(table, axis=1))[:, None], table)
