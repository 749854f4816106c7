"""The few main findings, or else the strongest rules that are not proven."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .counts import TESTED_DAYS
from .factors import Factor
from .folding import RulesByPair
from .presets import Limits, Status
from .rules import BOUNDS, RuleCounts, Rules

FEWEST_NEAR_MISS = 3  # days together, in a record too short to ask for TESTED_DAYS


@dataclass(frozen=True)
class Finding:
    """A pair of appliances, described by its strongest rule."""

    antecedent: str
    consequent: str
    factor: Factor
    slot: int
    slots: tuple[int, ...]  # all in which this direction passes the limits
    both_ways: bool  # whether the reverse rule also passes in `slot`
    days_together: int
    days_antecedent: int
    confidence: float
    lift: float
    status: Status

    @classmethod
    def of(cls, rule: Rules, slots: tuple[int, ...] = (), both_ways: bool = False) -> Finding:
        """Return the finding for a `Rules` that holds exactly one rule."""
        factor, column = rule.counts.factor, rule.column
        pair, slot = (column("antecedent")[0], column("consequent")[0]), column(factor).item()
        names = "days_together", "days_antecedent", "confidence", "lift"
        figures = {name: column(name).item() for name in names}
        status = Status(column("status")[0])
        return cls(*pair, factor, slot, slots, both_ways, status=status, **figures)


def main_findings(counts: RuleCounts, limits: Limits, most: int = 5) -> tuple[Finding, ...]:
    """Return up to `most` pairs that pass the limits, each in its stronger direction.

    They are chosen by `RulesByPair.leading`.
    """
    by_pair = RulesByPair.of(Rules.passing(counts, limits))
    best, bits = by_pair.best, by_pair.slot_bits()

    def finding(at: int) -> Finding:
        both_ways = any(bits[each] >> int(best.at[at]) & 1 for each in by_pair.reverse(at))
        return Finding.of(best.only(np.array([at])), by_pair.slots(bits[at]), both_ways)

    return tuple(map(finding, by_pair.leading(most)))


def candidates(counts: RuleCounts, limits: Limits, most: int = 10) -> pd.DataFrame:
    """Return the rule table of the `most` strongest pairs that fail the limits, with a `reason`.

    They keep to the appliances and slots asked for, and are together more often than chance or
    never apart. Two that are on every evening have a lift of 1, and are still worth showing. Two
    that met only once or twice are no near miss, whatever their confidence.
    """
    passed = np.zeros(counts.together.shape, np.bool_)
    passing = Rules.passing(counts, limits)
    passed[passing.at, passing.x, passing.y] = True
    rules = Rules.in_view(counts, limits)
    together, antecedent, consequent, observed = rules.days
    is_notable = (rules.column("lift") > 1) | (2 * together == antecedent + consequent)
    is_notable &= together >= np.clip(observed / 2, FEWEST_NEAR_MISS, TESTED_DAYS)
    rules = rules.only(~rules.take(passed) & is_notable)
    best = RulesByPair.of(rules).best.strongest_first()
    pairs = np.minimum(best.x, best.y) * len(counts.keys) + np.maximum(best.x, best.y)
    table = best.only(np.sort(np.unique(pairs, return_index=True)[1])[:most]).table()
    reasons = [why_not(row, limits) for _, row in table.iterrows()]
    return table.assign(reason=pd.array(reasons, dtype="str"))


def why_not(rule: pd.Series[float], limits: Limits) -> str:
    """Return in words each limit that a row of the rule table fails, or "" if it fails none."""
    return "; ".join(
        bound.complaint.format(rule[bound.column], limit)
        for bound in BOUNDS
        if (limit := getattr(limits, bound.limit)) is not None
        and not bound.passes(rule[bound.column], limit)
    )
