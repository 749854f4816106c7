"""The houses to enrol for a kW target, on the programme's own days, and a test of that choice."""

from dataclasses import dataclass

import numpy as np

from ..flexibility.dependable import dependable, dependable_rank
from ..model.arrays import Counts, Floats, Mask, known_mean
from ..model.days import Days
from .programme import Participant, Programme

FEWEST_DAYS = 3  # of the peak days, on which a house must be replayed to be chosen
FOLDS = 10  # into which the days are dealt, each to be held out in its turn
LEAST_KW = 0.001  # A house whose mean is less sheds nothing worth recruiting.
_ROUNDING = 1e-9  # kW


@dataclass(frozen=True, eq=False)
class Selection:
    """The houses that are chosen for a target, and how such a choice does on a day it never saw."""

    target_kw: float
    houses: list[Participant]  # the highest mean first
    candidates: int  # the houses that had enough of the days
    promised_kw: float  # what they shed together on 9 peak days in 10
    days: Days  # the peak days, in order
    test_kw: Floats  # on each, from the houses that are chosen without that day
    test_houses: Counts  # how many those are

    @property
    def mean_kw(self) -> float:
        """The chosen houses' part of the programme: the sum of their means."""
        return sum(each.mean_kw for each in self.houses)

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
    kw, folds = _filled(table), np.arange(len(programme.days)) % FOLDS
    test_kw, test_houses = np.zeros(len(folds)), np.zeros(len(folds), np.int64)
    for held in (folds == each for each in np.unique(folds)):
        rows = _recruited(_filled(table[:, ~held]), target_kw)
        test_kw[held], test_houses[held] = kw[rows][:, held].sum(axis=0), len(rows)
    chosen = _recruited(kw, target_kw)
    return Selection(
        target_kw,
        houses=[houses[row] for row in chosen],
        candidates=len(houses),
        promised_kw=dependable(kw[chosen].sum(axis=0)),
        days=np.array(programme.days),
        test_kw=test_kw,
        test_houses=test_houses,
    )


def _recruited(kw: Floats, target_kw: float) -> Counts:
    """Return the rows of houses × days that a target takes, the highest mean first."""
    means = kw.mean(axis=1)
    order = np.argsort(-means, kind="stable")[: np.count_nonzero(means >= LEAST_KW)]
    levels = np.sort(kw[order].cumsum(axis=0), axis=1)[:, dependable_rank(np.array(kw.shape[1]))]
    return order[: min(np.flatnonzero(levels >= target_kw - _ROUNDING) + 1, default=None)]


def _filled(table: Floats) -> Floats:
    """A house's missing day counts at its mean."""
    return np.where(np.isnan(table), np.nan_to_num(known_mean(table, axis=1))[:, None], table)
