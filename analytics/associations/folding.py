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

_REPEAT_WEIGHT = 0.3  # on a pair's strength, each time that one of its appliances is listed
# Each summed column, with the name of its sum. A day counts once in each hour, so these are hours.
SUMMED = {f"days_{each}": f"hours_{each}" for each in ("together", "antecedent", "observed")}
SUMMED |= {"energy_kwh": "energy_kwh", "strength": "strength"}
RANGED = ("confidence", "lift", "q_value", "ftu", "utility_confidence")


@dataclass(frozen=True, eq=False)
class RulesByPair:
    """Rules grouped by ordered pair."""

    rules: Rules  # a pair's rules are neighbours
    starts: Counts  # where each pair's begin
    order: Counts  # the pairs, by their summed strength
    best: Rules  # each pair's strongest rule, in that order

    @classmethod
    def of(cls, rules: Rules) -> RulesByPair:
        """Group some rules by antecedent and consequent."""
        pairs = rules.x * len(rules.counts.keys) + rules.y
        grouped = np.argsort(pairs, kind="stable")
        rules, starts = rules.only(grouped), np.flatnonzero(np.diff(pairs[grouped], prepend=-1))
        strength = rules.column("strength")
        order = np.argsort(-np.add.reduceat(strength, starts), kind="stable")
        peak = np.repeat(np.maximum.reduceat(strength, starts), np.diff(starts, append=len(pairs)))
        peaks = np.flatnonzero(strength == peak)
        return cls(rules, starts, order, rules.only(peaks[peaks.searchsorted(starts)][order]))

    def reduce(self, how: np.ufunc, values: Any) -> Any:
        """Reduce a value for each rule to one for each pair, strongest pair first."""
        return how.reduceat(values, self.starts)[self.order]

    def reverse(self, at: int) -> Counts:
        """Return the index of pair `at` the other way round, in an array that may be empty."""
        return np.flatnonzero((self.best.x == self.best.y[at]) & (self.best.y == self.best.x[at]))

    def leading(self, most: int) -> list[int]:
        """Return the indices of the `most` pairs with the greatest summed strength, one way each.

        A pair counts for less each time that one of its appliances, or a part or container of one,
        is listed. Otherwise the devices around one TV would fill the list.
        """
        best, contains = self.best, self.rules.counts.contains
        worth = self.reduce(np.add, self.rules.column("strength"))
        remaining, found = np.ones(len(worth), np.bool_), list[int]()
        while remaining.any() and len(found) < most:
            found.append(at := int(np.where(remaining, worth, -np.inf).argmax()))
            remaining[[at, *self.reverse(at)]] = False
            for listed in (best.x[at], best.y[at]):
                same = contains[listed] | contains[:, listed]
                same[listed] = True
                worth[(same[best.x] | same[best.y]) & (worth > 0)] *= _REPEAT_WEIGHT
        return found

    def slot_bits(self) -> list[int]:
        """Return a number for each pair, with bit i set if it has a rule in `counts.slots[i]`."""
        return self.reduce(np.bitwise_or, 1 << self.rules.at).tolist()

    def slots(self, bits: int) -> tuple[int, ...]:
        """Return the slots that one of those numbers stands for."""
        return tuple(slot for at, slot in enumerate(self.rules.counts.slots) if bits >> at & 1)


@dataclass(frozen=True, eq=False)
class PairMap:
    """One measure for the leading pairs in every slot, to draw as a heatmap."""

    pairs: tuple[tuple[str, str], ...]  # antecedent and consequent
    slots: range
    values: Floats  # pairs × slots; NaN where no rule passes, as in the next two
    days_together: Floats
    days_antecedent: Floats
    all_pairs: int  # how many there were to choose from


def folded_table(counts: RuleCounts, limits: Limits) -> pd.DataFrame:
    """Return a row for each ordered pair that passes the limits, strongest first.

    `when` gives its slots in words. Counts and energy are summed over them, and each measure has
    its min_ and max_. The slot column and the status are those of the pair's strongest rule.
    """
    by_pair = RulesByPair.of(Rules.passing(counts, limits))
    rules, best = by_pair.rules, by_pair.best
    words = cache(lambda bits: slots_text(counts.factor, by_pair.slots(bits)))
    columns = {
        "antecedent": best.column("antecedent"),
        "consequent": best.column("consequent"),
        "when": pd.array([words(bits) for bits in by_pair.slot_bits()], dtype="str"),
        "rules": by_pair.reduce(np.add, np.ones_like(rules.at)),
        counts.factor: best.column(counts.factor),
    }
    for name in RANGED:
        values = rules.column(name)
        columns[f"min_{name}"] = by_pair.reduce(np.minimum, values)
        columns[f"max_{name}"] = by_pair.reduce(np.maximum, values)
    columns |= {total: by_pair.reduce(np.add, rules.column(each)) for each, total in SUMMED.items()}
    columns["first_day"] = iso_dates(by_pair.reduce(np.minimum, rules.take(counts.first_day)))
    columns["last_day"] = iso_dates(by_pair.reduce(np.maximum, rules.take(counts.last_day)))
    return pd.DataFrame(columns | {"status": best.column("status")})


def pair_map(
    counts: RuleCounts, limits: Limits, measure: str = "confidence", most: int = 30
) -> PairMap:
    """Return `measure`, any numeric column of the rule table, for up to `most` leading pairs.

    Where there is room, a pair's other direction stands below it.
    """
    by_pair = RulesByPair.of(Rules.passing(counts, limits))
    leading, rows = by_pair.leading(most), list[int]()
    for done, at in enumerate(leading):
        has_room = len(rows) + len(leading) - done < most
        rows += [at, *(by_pair.reverse(at) if has_room else ())]
    best = by_pair.best.only(np.array(rows, np.int64))
    row_of = np.full(counts.contains.shape, -1)
    row_of[best.x, best.y] = np.arange(len(best.x))
    rules = by_pair.rules.only(row_of[by_pair.rules.x, by_pair.rules.y] >= 0)
    tables = np.full((3, len(best.x), len(counts.slots)), np.nan)
    tables[:, row_of[rules.x, rules.y], rules.at] = rules.column(measure), *rules.days[:2]
    pairs = tuple(zip(best.column("antecedent"), best.column("consequent"), strict=True))
    return PairMap(pairs, counts.slots, tables[0], tables[1], tables[2], len(by_pair.order))
