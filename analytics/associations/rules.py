"""Same-hour rules (the associations paper, §3.3): the mined counts that pass some limits."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..model.arrays import Counts, Mask
from ..model.house import House
from . import measures
from .counts import RuleCounts, mine, record_days
from .history import STATUSES
from .presets import PRESETS, Limits, SharedLimits

__all__ = ["BOUNDS", "Bound", "RuleCounts", "Rules", "mine", "rule_table", "too_short"]

FEWEST_DAYS = 2  # whatever the limits: within one day, nothing can be seen to repeat


@dataclass(frozen=True)
class Bound:
    """The test that one field of Limits puts to one column of the rule table."""

    limit: str
    column: str
    passes: Callable[[Any, Any], Any]
    complaint: str  # formatted with the value and the limit


BOUNDS = (
    Bound("min_days", "days_together", operator.ge, "together only {} of the {} times needed"),
    Bound("min_confidence", "confidence", operator.ge, "confidence of {:.1%} is under {:.1%}"),
    Bound("max_q", "q_value", operator.le, "could be chance: q-value of {:.3g} is over {:g}"),
    Bound("min_lift", "lift", operator.ge, "lift of {:.3g} is under {:g}"),
    Bound("min_ftu", "ftu", operator.gt, "FTU of {:.3g} is not above {:g}"),
    Bound("min_ftu", "ftu_antecedent", operator.gt, "antecedent's FTU of {:.3g} is not above {:g}"),
    Bound(
        "min_utility_confidence",
        "utility_confidence",
        operator.gt,
        "utility confidence of {:.1%} is not above {:.1%}",
    ),
    Bound(
        "min_energy_kwh",
        "energy_kwh",
        lambda kwh, least: np.nan_to_num(kwh) >= least,
        "{:.3g} kWh is under {:g} kWh",
    ),
)


@dataclass(frozen=True, eq=False)
class Rules:
    """Some of the rules in a set of counts, as indices into its tables."""

    counts: RuleCounts
    at: Counts  # indices into counts.slots
    x: Counts  # and into counts.keys, like y
    y: Counts

    @classmethod
    def in_view(cls, counts: RuleCounts, limits: Limits) -> Rules:
        """Return the rules with a day together, in the slots, pairs and statuses asked for."""
        pairs = pairs_shown(counts.keys, counts.background, counts.contains, limits)
        shown = (counts.together > 0) & pairs
        shown &= _chosen(counts.slots, limits.slots)[:, None, None]
        if limits.statuses:
            shown &= _chosen(STATUSES, limits.statuses)[counts.status]
        return cls(counts, *np.nonzero(shown & (counts.record_days >= FEWEST_DAYS)))

    @classmethod
    def passing(cls, counts: RuleCounts, limits: Limits) -> Rules:
        """Return the rules that pass every limit."""
        rules = cls.in_view(counts, limits)
        for bound in BOUNDS:
            if (limit := getattr(limits, bound.limit)) is not None:
                rules = rules.only(bound.passes(rules.column(bound.column), limit))
        return rules

    @classmethod
    def named(cls, counts: RuleCounts, antecedent: str, consequent: str, slot: int) -> Rules:
        """Return one rule by its keys and slot, whatever its counts."""
        x, y = map(counts.keys.index, (antecedent, consequent))
        return cls(counts, *np.array([[counts.slots.index(slot)], [x], [y]]))

    def only(self, which: NDArray[Any]) -> Rules:
        """Return the rules that a mask or an array of indices selects."""
        return Rules(self.counts, self.at[which], self.x[which], self.y[which])

    def take(self, table: NDArray[Any]) -> NDArray[Any]:
        """Return each rule's value in a table of slots × antecedents × consequents."""
        return table.take(self._flat_indices)

    @cached_property
    def _flat_indices(self) -> Counts:
        return np.ravel_multi_index((self.at, self.x, self.y), self.counts.together.shape)

    @cached_property
    def days(self) -> tuple[Counts, Counts, Counts, Counts]:
        """Each rule's days with both on, x on, y on, and both observed."""
        counts = self.counts
        tables = counts.together, counts.antecedent, counts.antecedent.mT, counts.observed
        both, x_on, y_on, observed = (self.take(table).astype(np.int64) for table in tables)
        return both, x_on, y_on, observed

    @cached_property
    def _utilities(self) -> tuple[Counts, Counts, Counts]:
        iu = self.counts.iu
        return iu[self.at, self.x], iu[self.at, self.y], iu.max(axis=1, initial=0)[self.at]

    def column(self, name: str) -> Any:
        """Return one column of the rule table, as an array."""
        return self._columns()[name]()

    def table(self) -> pd.DataFrame:
        """Return the rule table, with a row for each rule. docs/associations.md has its columns."""
        return pd.DataFrame({name: make() for name, make in self._columns().items()}, copy=False)

    def _columns(self) -> dict[str, Callable[[], Any]]:
        """Made on demand, so that a limit costs only its own column."""
        counts, take = self.counts, self.take
        return {
            "antecedent": lambda: texts(counts.keys, self.x),
            "consequent": lambda: texts(counts.keys, self.y),
            counts.factor: lambda: self.at + counts.slots.start,
            "days_together": lambda: self.days[0],
            "days_antecedent": lambda: self.days[1],
            "days_observed": lambda: self.days[3],
            "confidence": lambda: measures.confidence(*self.days[:2]),
            "lift": lambda: measures.lift(*self.days),
            "q_value": lambda: take(counts.q_value),
            "ftu": lambda: measures.pair_ftu(self.days[0], *self._utilities),
            "utility_confidence": lambda: measures.utility_confidence(
                self.days[0], *self._utilities[:2]
            ),
            "first_day": lambda: iso_dates(take(counts.first_day)),
            "last_day": lambda: iso_dates(take(counts.last_day)),
            "days_consequent": lambda: self.days[2],
            "energy_kwh": lambda: take(counts.energy_wh).astype(np.float64) / 1000,
            "ftu_antecedent": lambda: measures.ftu(self._utilities[0], self._utilities[2]),
            "strength": lambda: measures.strength(*self.days),
            "status": lambda: texts([each.value for each in STATUSES], take(counts.status)),
        }

    def strongest_first(self) -> Rules:
        """Return the same rules, sorted by `measures.strength`."""
        return self.only(np.argsort(-self.column("strength"), kind="stable"))


def rule_table(counts: RuleCounts, limits: Limits) -> pd.DataFrame:
    """Return a row for each rule that passes the limits, strongest first. Dates are ISO text."""
    return Rules.passing(counts, limits).strongest_first().table()


def too_short(house: House, limits: Limits = PRESETS["default"].limits) -> str | None:
    """Return a sentence on why the house has too few days or appliances for a rule, or None."""
    if len(house.loads) < 2:
        has = "only one" if house.loads else "none"
        return f"A rule needs two appliances, and this record has {has}."
    days, needed = record_days(house), max(FEWEST_DAYS, limits.min_days or 0)
    if days >= needed:
        return None
    covers = "a day or less" if days <= 1 else f"{days} days"
    return (
        f"This record is too short for rules: it covers {covers}, "
        f"and a rule needs the same hour on at least {needed} days."
    )


def texts(choices: Sequence[str], indices: Counts) -> Any:
    """Return `choices[i]` for each index, as a pandas string array."""
    return pd.array(list(choices), dtype="str").take(indices)


def iso_dates(days: Counts) -> Any:
    """Return days since 1970 as a pandas string array of ISO dates."""
    first, last = (days.min(), days.max()) if len(days) else (0, 0)
    calendar = np.arange(first, last + 1).astype("datetime64[D]")
    return texts(np.datetime_as_string(calendar).tolist(), days - first)


def _chosen(choices: Sequence[object], wanted: Sequence[object]) -> Mask:
    return np.array([not wanted or each in wanted for each in choices], np.bool_)


def pairs_shown(
    keys: Sequence[str], background: Mask, contains: Mask, limits: SharedLimits
) -> Mask:
    """Return whether the limits allow each pair, as antecedents × consequents.

    `background` and `contains` are as in RuleCounts.
    """
    both = _chosen(keys, limits.among) & (limits.background | ~background)
    either = _chosen(keys, limits.involving)
    as_x, as_y = _chosen(keys, limits.antecedents), _chosen(keys, limits.consequents)
    shown = np.outer(both & as_x, both & as_y) & (either[:, None] | either)
    shown &= limits.part_of | ~(contains | contains.T)
    np.fill_diagonal(shown, False)
    return shown
