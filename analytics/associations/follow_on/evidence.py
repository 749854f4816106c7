"""One follow-on rule, activation by activation."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.arrays import Counts
from ...model.days import all_days
from ...model.spans import Spans, Times
from .. import measures
from ..evidence import History, Outcome, check_pair, confidence_over_time, rule_history
from ..history import stopped_meters
from ..rules import iso_dates, texts
from .counts import Scope


@dataclass(frozen=True, eq=False)
class Pair:
    """x → y, from the side of y's activations."""

    scope: Scope
    x: str
    y: str

    def counted(self, key: str, other: str) -> Spans:
        chosen = self.scope.chosen(key)
        return chosen.only(~self.scope.unknown[other].meets(chosen))

    @cached_property
    def starts(self) -> Times:
        return self.counted(self.y, self.x).starts

    @cached_property
    def _delays(self) -> NDArray[np.float64]:
        return self.scope.activations[self.x].latest(self.starts)[1]

    @cached_property
    def follows(self) -> NDArray[np.bool_]:
        return self._delays <= self.scope.timing.within

    @property
    def delays(self) -> Times:
        """Minutes from the end of x's latest activation. Negative while x was still on."""
        return self._delays[self.follows].astype(np.int64)

    def per_day(self, starts: Times) -> Counts:
        return np.bincount(self.scope.day_of(starts), minlength=len(self.scope.selected))

    @cached_property
    def held(self) -> Counts:
        return self.per_day(self.starts[self.follows])

    @cached_property
    def observed(self) -> NDArray[np.bool_]:
        """The selected days with an hour in which both were observed."""
        usage = self.scope.house.usage
        x, y = (usage.observed[usage.keys.index(key)] for key in (self.x, self.y))
        return ((x & y).any(axis=1) & self.scope.selected) | (self.per_day(self.starts) > 0)


@dataclass(frozen=True, eq=False)
class FollowOnEvidence:
    following: int  # of y's activations
    consequents: int
    interval: tuple[float, float]  # of that share
    delays: Times
    history: History
    calendar: pd.DataFrame  # every day: day, outcome, and activations following, consequent, ...
    period: str  # "week" or "month"
    over_time: pd.DataFrame  # as for a same-hour rule: `together` follow, of `antecedent` of y's


def follow_on_evidence(scope: Scope, antecedent: str, consequent: str) -> FollowOnEvidence:
    """A day has *held* when all y's activations followed x, and *failed* when x had no follower."""
    house, pair = scope.house, Pair(scope, antecedent, consequent)
    check_pair(house, antecedent, consequent)
    held, observed, dates = pair.held, pair.observed, all_days(house)
    x_on, y_on = map(pair.per_day, (pair.counted(antecedent, consequent).starts, pair.starts))
    outcomes = {
        Outcome.NOT_SELECTED: ~replace(scope.days, away=True).mask(house),
        Outcome.AWAY: ~scope.selected,
        Outcome.UNOBSERVED: ~observed,
        Outcome.PARTLY: (held > 0) & (held < y_on),
        Outcome.HELD: held > 0,
        Outcome.FAILED: x_on > 0,
        Outcome.CONSEQUENT_ONLY: y_on > 0,
        Outcome.NEITHER: np.ones_like(observed),
    }
    first_true = np.argmax(list(outcomes.values()), axis=0)
    calendar = {
        "day": iso_dates(dates),
        "outcome": texts([each.value for each in outcomes], first_true),
        "following": held,
        "consequent": y_on,
        "antecedent": x_on,
    }
    silent = dict(zip(scope.activations, stopped_meters(house, scope.days), strict=True))
    stopped = tuple(key for key in (antecedent, consequent) if silent[key])
    return FollowOnEvidence(
        int(held.sum()),
        int(y_on.sum()),
        measures.interval_over_days(held, y_on),
        pair.delays,
        rule_history(dates[observed], held[observed] > 0, stopped),
        pd.DataFrame(calendar),
        *confidence_over_time(dates, held, y_on, observed),
    )
