"""A pair's rules across the day (or another factor's slots), as one row or one line of a map."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from ..model.arrays import Counts, Floats
from .factors import slots_text
from .presets import Limits
from .rules import RuleCounts, Rules, iso_dates

_RETOLD = 0.3  # what a pair is still worth for each time that one of its appliances has been told
_SUMMED = ("days_together", "days_antecedent", "days_observed", "energy_kwh", "strength")
RANGED = ("confidence", "lift", "q_value", "ftu", "utility_confidence")


@dataclass(frozen=True, eq=False)
class Folds:
    """Rules grouped by ordered pair."""

    rules: Rules  # a pair's rules are neighbours
    starts: Counts  # where each pair's begin
    order: Counts  # the pairs, by their summed strength
    best: Rules  # each pair's strongest rule, in that order

    @classmethod
    def of(cls, rules: Rules) -> "Folds":
        pairs = rules.x * len(rules.counts.keys) + rules.y
        grouped = np.argsort(pairs, kind="stable")
        rules, starts = rules.only(grouped), np.flatnonzero(np.diff(pairs[grouped], prepend=-1))
        strength = rules.column("strength")
        order = np.argsort(-np.add.reduceat(strength, starts), kind="stable")
        peak = np.repeat(np.maximum.reduceat(strength, starts), np.diff(starts, append=len(pairs)))
        peaks = np.flatnonzero(strength == peak)
        return cls(rules, starts, order, rules.only(peaks[peaks.searchsorted(starts)][order]))

    def reduce(self, how: np.ufunc, values: Any) -> Any:
        return how.reduceat(values, self.starts)[self.order]

    def reverse(self, at: int) -> Counts:
        """Where the same pair stands the other way round, if it has a rule that way."""
        return np.flatnonzero((self.best.x == self.best.y[at]) & (self.best.y == self.best.x[at]))

    def leading(self, most: int) -> list[int]:
        """The places of the pairs with the greatest summed strength, one direction of each.

        An appliance counts for less each time that it, its part or its container is told.
        Otherwise one TV corner would fill the list.
        """
        best, contains = self.best, self.rules.counts.contains
        worth = self.reduce(np.add, self.rules.column("strength"))
        untold, found = np.ones(len(worth), np.bool_), list[int]()
        while untold.any() and len(found) < most:
            found.append(at := int(np.where(untold, worth, -np.inf).argmax()))
            untold[[at, *self.reverse(at)]] = False
            for told in (best.x[at], best.y[at]):
                same = contains[told] | contains[:, told]
                same[told] = True
                worth[(same[best.x] | same[best.y]) & (worth > 0)] *= _RETOLD
        return found

    def slot_bits(self) -> list[int]:
        """For each pair, a number with a bit set for each place in counts.slots that has a rule."""
        return self.reduce(np.bitwise_or, 1 << self.rules.at).tolist()

    def slots(self, bits: int) -> tuple[int, ...]:
        return tuple(slot for at, slot in enumerate(self.rules.counts.slots) if bits >> at & 1)


@dataclass(frozen=True, eq=False)
class PairMap:
    pairs: tuple[tuple[str, str], ...]  # antecedent and consequent
    slots: range
    values: Floats  # pairs × slots; NaN where no rule passes, as in the next two
    days_together: Floats
    days_antecedent: Floats
    all_pairs: int  # how many there were to choose from


def folded_table(counts: RuleCounts, limits: Limits) -> pd.DataFrame:
    """A row for each ordered pair, strongest first, with its slots in words under `when`.

    Counts and energy are summed, and each measure has its min_ and max_. The slot column and
    the status are those of the pair's strongest rule.
    """
    folds = Folds.of(Rules.passing(counts, limits))
    rules, best = folds.rules, folds.best
    words = cache(lambda bits: slots_text(counts.factor, folds.slots(bits)))
    columns = {
        "antecedent": best.column("antecedent"),
        "consequent": best.column("consequent"),
        "when": pd.array([words(bits) for bits in folds.slot_bits()], dtype="str"),
        "rules": folds.reduce(np.add, np.ones_like(rules.at)),
        counts.factor: best.column(counts.factor),
    }
    for name in RANGED:
        values = rules.column(name)
        columns[f"min_{name}"] = folds.reduce(np.minimum, values)
        columns[f"max_{name}"] = folds.reduce(np.maximum, values)
    columns |= {name: folds.reduce(np.add, rules.column(name)) for name in _SUMMED}
    columns["first_day"] = iso_dates(folds.reduce(np.minimum, rules.take(counts.first_day)))
    columns["last_day"] = iso_dates(folds.reduce(np.maximum, rules.take(counts.last_day)))
    return pd.DataFrame(columns | {"status": best.column("status")})


def pair_map(
    counts: RuleCounts, limits: Limits, measure: str = "confidence", most: int = 30
) -> PairMap:
    """Any numeric column of the rule table, for the leading pairs in every slot.

    Where there is room, a pair's other direction stands below it.
    """
    folds = Folds.of(Rules.passing(counts, limits))
    leading, rows = folds.leading(most), list[int]()
    for done, at in enumerate(leading):
        has_room = len(rows) + len(leading) - done < most
        rows += [at, *(folds.reverse(at) if has_room else ())]
    best = folds.best.only(np.array(rows, np.int64))
    row_of = np.full(counts.contains.shape, -1)
    row_of[best.x, best.y] = np.arange(len(best.x))
    rules = folds.rules.only(row_of[folds.rules.x, folds.rules.y] >= 0)
    tables = np.full((3, len(best.x), len(counts.slots)), np.nan)
    tables[:, row_of[rules.x, rules.y], rules.at] = rules.column(measure), *rules.days[:2]
    pairs = tuple(zip(best.column("antecedent"), best.column("consequent"), strict=True))
    return PairMap(pairs, counts.slots, tables[0], tables[1], tables[2], len(folds.order))
