"""One follow-on rule, activation by activation."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.arrays import Counts, Mask
from ...model.days import all_days
from ...model.spans import Spans, Times
from .. import measures
from ..evidence import RuleHistory, check_pair, confidence_over_time, day_outcomes, rule_history
from ..history import LoadStates
from ..rules import iso_dates
from .counts import FollowOnScope


@dataclass(frozen=True, eq=False)
class FollowOnPair:
    """The rule x → y, counted over y's activations."""

    scope: FollowOnScope
    x: str
    y: str

    def counted(self, key: str, other: str) -> Spans:
        """Return the selected activations of `key` throughout which `other` is known."""
        chosen = self.scope.chosen(key)
        return chosen.only(~self.scope.unknown[other].meets(chosen))

    @cached_property
    def starts(self) -> Times:
        """The first minute of each of y's counted activations."""
        return self.counted(self.y, self.x).starts

    @cached_property
    def _delays(self) -> NDArray[np.float64]:
        return self.scope.activations[self.x].latest(self.starts)[1]

    @cached_property
    def follows(self) -> Mask:
        """Whether each of those follows one of x's."""
        return self._delays <= self.scope.timing.within

    @property
    def delays(self) -> Times:
        """For each that follows, the minutes since x ended. Negative while x was still on."""
        return self._delays[self.follows].astype(np.int64)

    def per_day(self, starts: Times) -> Counts:
        """Return how many of these minutes fall on each of the house's days."""
        return np.bincount(self.scope.day_of(starts), minlength=len(self.scope.selected))

    @cached_property
    def held(self) -> Counts:
        """How many of y's activations follow x, on each of the house's days."""
        return self.per_day(self.starts[self.follows])

    @cached_property
    def observed(self) -> Mask:
        """Whether each day is selected, and has an hour in which both were observed."""
        usage = self.scope.house.usage
        x, y = (usage.observed[usage.keys.index(key)] for key in (self.x, self.y))
        return ((x & y).any(axis=1) & self.scope.selected) | (self.per_day(self.starts) > 0)


@dataclass(frozen=True, eq=False)
class FollowOnEvidence:
    """A follow-on rule's counts, delays, calendar and history."""

    following: int  # of y's activations
    consequents: int
    interval: tuple[float, float]  # of that share
    delays: Times  # as in FollowOnPair
    history: RuleHistory
    calendar: pd.DataFrame  # every day: day, outcome, and activations following, consequent, ...
    period: str  # "week" or "month"
    over_time: pd.DataFrame  # as for a same-hour rule: `together` follow, of `antecedent` of y's


def follow_on_evidence(scope: FollowOnScope, antecedent: str, consequent: str) -> FollowOnEvidence:
    """Return the evidence for antecedent → consequent, or raise InputError for an unknown pair.

    The rule *held* on a day when all of y's activations followed x, and *failed* when x was on and
    nothing followed.
    """
    house, pair = scope.house, FollowOnPair(scope, antecedent, consequent)
    check_pair(house, antecedent, consequent)
    held, observed, dates = pair.held, pair.observed, all_days(house)
    x_on, y_on = map(pair.per_day, (pair.counted(antecedent, consequent).starts, pair.starts))
    in_period = scope.selected | replace(scope.days, away=True).mask(house)
    period_days = scope.days.event_days(house), in_period, scope.selected
    calendar = {
        "day": iso_dates(dates),
        "outcome": day_outcomes(*period_days, observed, held, y_on, x_on, y_on),
        "following": held,
        "consequent": y_on,
        "antecedent": x_on,
    }
    states = LoadStates.of(house, scope.days, scope.selected)
    return FollowOnEvidence(
        int(held.sum()),
        int(y_on.sum()),
        measures.interval_over_days(held, y_on),
        pair.delays,
        rule_history(house, states, (antecedent, consequent), dates[observed], held[observed] > 0),
        pd.DataFrame(calendar),
        *confidence_over_time(dates, held, y_on, observed),
    )
