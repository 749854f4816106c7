"""The houses to enrol for a kW target: chosen on some peak days, and scored on others."""

from dataclasses import dataclass

import numpy as np

from ..flexibility.dependable import dependable, dependable_rank
from ..model.arrays import Floats, Mask
from ..model.days import Days
from .programme import Participant, Programme

FEWEST_DAYS_A_SIDE = 3  # on which a house must be replayed, both to be chosen and to be scored
_ROUNDING = 1e-9  # kW


@dataclass(frozen=True, eq=False)
class Selection:
    """The houses that are chosen for a target, and what they shed together on other days."""

    target_kw: float
    houses: list[Participant]  # the most promising first
    candidates: int  # the houses that had enough of the days
    choosing_days: Days
    promised_kw: float  # what 9 in 10 of those days reached
    days: Days  # those that score it, in order
    kw: Floats  # on each of them

    @property
    def is_reached(self) -> bool:
        """Whether the days that chose the houses reached the target."""
        return self.promised_kw >= self.target_kw - _ROUNDING

    @property
    def is_met(self) -> Mask:
        """Whether each scoring day reaches the target."""
        return self.kw >= self.target_kw - _ROUNDING

    @property
    def dependable_kw(self) -> float:
        """What 9 in 10 of the scoring days reach."""
        return dependable(self.kw)


def select(programme: Programme, target_kw: float) -> Selection | None:
    """Return the houses with the highest means that reach a target on 9 choosing days in 10.

    Trial days choose and score by turns. If no set reaches the target, all that shed anything are
    chosen. A house's missing day counts at its mean on that side. None if no house has the days.
    """
    days = np.array(programme.trial_days, np.int64)
    present = [each for each in programme.participants if each.trial_kw]
    table = np.array([each.trial_kw for each in present]).reshape(len(present), len(days))
    sides = table[:, 1::2], table[:, ::2]
    counts = np.minimum(*(np.isfinite(each).sum(axis=1) for each in sides))
    if not len(rows := np.flatnonzero(counts >= FEWEST_DAYS_A_SIDE)):
        return None
    choosing, scoring = (_filled(each[rows]) for each in sides)
    means = choosing.mean(axis=1)
    order = np.argsort(-means, kind="stable")[: np.count_nonzero(means > 0)]
    rank = dependable_rank(np.array(choosing.shape[1]))
    levels = np.append(0, np.sort(choosing[order].cumsum(axis=0), axis=1)[:, rank])
    chosen = order[: min(np.flatnonzero(levels[1:] >= target_kw - _ROUNDING) + 1, default=None)]
    by_date = np.argsort(days[::2])
    return Selection(
        target_kw,
        houses=[present[row] for row in rows[chosen]],
        candidates=len(rows),
        choosing_days=np.sort(days[1::2]),
        promised_kw=float(levels[len(chosen)]),
        days=days[::2][by_date],
        kw=scoring[chosen].sum(axis=0)[by_date],
    )


def _filled(table: Floats) -> Floats:
    return np.where(np.isnan(table), np.nanmean(table, axis=1, keepdims=True), table)
