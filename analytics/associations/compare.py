"""Two sets of counts side by side: two periods, or a house before and after an append.

A rule that passes the limits on one side only has often just had more days there. So it is said to
have appeared or gone only if the counts themselves differ by more than chance.
"""

from enum import StrEnum

import numpy as np
import pandas as pd

from ..model.arrays import Counts, Floats, Mask
from . import measures
from .counts import TESTED_DAYS
from .presets import Limits
from .rules import RuleCounts, Rules, texts
from .significance import benjamini_hochberg, share_change_p_value

CHANGE_Q = 0.05  # the q-value at which a change is real, as for a rule
KEPT_SHARE = 0.9  # of the old days, which an append must keep: it may mark a few as away


class Change(StrEnum):
    """What became of a rule between two sets of counts. The first that applies is given."""

    APPEARED = "appeared"
    WENT = "went"
    STRONGER = "stronger"  # passes on both sides, with a higher confidence
    WEAKER = "weaker"
    MORE_OFTEN = "more often"  # as reliable as it was, on more of the days
    LESS_OFTEN = "less often"
    SAME = "same"
    UNCLEAR = "no clear change"  # passes on one side, but the counts could differ by chance
    NO_DATA = "too little data"  # passes on one side, and was hardly observed on the other


REAL_CHANGES = tuple(Change)[:6]


def compare(before: RuleCounts, after: RuleCounts, limits: Limits) -> pd.DataFrame:
    """Return a row for each rule that passes the limits on either side, with its `change`.

    Rows are in the order of Change, and then strongest first. If `after` is `before` with days
    added, it is the added days that are tested against the old.
    """
    if before.factor != after.factor:
        raise ValueError("Only counts of the same time factor can be compared.")
    keys = tuple(dict.fromkeys(before.keys + after.keys))
    passes = np.stack([_passing(counts, limits, keys) for counts in (before, after)])
    at, x, y = np.nonzero(passes.any(axis=0))
    was, now = passes[:, at, x, y]
    old, new = (_day_counts(counts, keys, at, x, y) for counts in (before, after))
    later = _added(old, new) if _extends(before, after) else new
    # Two questions of each rule: has its confidence moved, and has its share of the days?
    shares = old[0], old[[1, 3]], later[0], later[[1, 3]]
    rises = shares[2] * shares[1] - shares[0] * shares[3]
    change, q_value = classify(was, now, old, new, share_change_p_value(*shares), rises)
    strength = np.fmax(measures.strength(*old), measures.strength(*new))
    order = np.lexsort((-strength, change))

    columns = {
        "antecedent": texts(keys, x[order]),
        "consequent": texts(keys, y[order]),
        after.factor: at[order] + after.slots.start,
        "change": texts([each.value for each in Change], change[order]),
        "q_value": q_value[order],
    }
    for name, passed, days in (("before", was, old[:, order]), ("after", now, new[:, order])):
        columns |= {
            f"passes_{name}": passed[order],
            f"days_together_{name}": days[0],
            f"days_antecedent_{name}": days[1],
            f"days_observed_{name}": days[3],
            f"confidence_{name}": measures.confidence(days[0], days[1]),
            f"lift_{name}": measures.lift(*days),
        }
    return pd.DataFrame(columns, copy=False)


def leading_changes(changes: pd.DataFrame, most: int) -> pd.DataFrame:
    """Return up to `most` rows of a comparison: two pairs at most for each real change.

    Its first two columns name the pair.
    """
    real = changes[changes["change"].isin(REAL_CHANGES)]
    pairs = [",".join(sorted(each)) for each in real.iloc[:, :2].to_numpy()]
    is_repeat = real.assign(pair=pairs).duplicated(["change", "pair"])
    return real[~is_repeat].groupby("change").head(2).head(most)


def _passing(counts: RuleCounts, limits: Limits, keys: tuple[str, ...]) -> Mask:
    """Return whether each rule passes the limits, as slots × keys × keys."""
    rules = Rules.passing(counts, limits)
    indices = np.array([*map(keys.index, counts.keys)], np.int64)
    passes = np.zeros((len(counts.slots), len(keys), len(keys)), np.bool_)
    passes[rules.at, indices[rules.x], indices[rules.y]] = True
    return passes


def classify(
    was: Mask, now: Mask, old: Counts, new: Counts, p_values: Floats, rises: Floats | Counts
) -> tuple[Counts, Floats]:
    """Return each rule's index in Change, and the q-value of its change.

    `was` and `now` say whether it passed the limits. `old` and `new` are 4 × rules, as in
    `Rules.days`. The last two are 2 × rules: the test and the sign of a change in how reliably it
    held, and then in how often.
    """
    q_values = benjamini_hochberg(p_values.ravel()).reshape(p_values.shape)
    moved = np.sign(rises) * (q_values <= CHANGE_Q)
    confidence, frequency = moved
    # A rule that held as reliably on a fair number of days was there, even if it failed a limit.
    was_rare, is_rare = old[0] < TESTED_DAYS, new[0] < TESTED_DAYS
    cases = {
        Change.APPEARED: ~was & ((confidence > 0) | (was_rare & (frequency > 0))),
        Change.WENT: ~now & ((confidence < 0) | (is_rare & (frequency < 0))),
        Change.STRONGER: was & now & (confidence > 0),
        Change.WEAKER: was & now & (confidence < 0),
        Change.MORE_OFTEN: now & (frequency > 0),
        Change.LESS_OFTEN: was & (frequency < 0),
        Change.SAME: was & now,
        Change.UNCLEAR: np.minimum(old[3], new[3]) >= TESTED_DAYS,
        Change.NO_DATA: np.ones_like(was),
    }
    change = np.argmax([cases[each] for each in Change], axis=0)
    return change, q_values.min(axis=0)


def _day_counts(
    counts: RuleCounts, keys: tuple[str, ...], at: Counts, x: Counts, y: Counts
) -> Counts:
    """Rules.days for rules named by their indices in keys; zeros where an appliance is missing."""
    indices = np.array([counts.keys.index(key) if key in counts.keys else -1 for key in keys])
    x, y = indices[x], indices[y]
    metered = (x >= 0) & (y >= 0)
    days = np.zeros((4, len(at)), np.int64)
    if metered.any():
        days[:, metered] = Rules(counts, at, x, y).only(metered).days
    return days


def _extends(before: RuleCounts, after: RuleCounts) -> bool:
    """Return whether `after` has the days of `before`, and others too, wherever they fall."""
    added = np.setdiff1d(after.days, before.days)
    if not len(before.days) or not len(added):
        return False
    # A few days within the record may only have stopped counting as away.
    is_beyond = added[0] < before.days[0] or added[-1] > before.days[-1]
    kept = np.isin(before.days, after.days).mean()
    keeps_ends = after.days[0] <= before.days[0]
    return bool((is_beyond or len(added) >= TESTED_DAYS) and keeps_ends and kept > KEPT_SHARE)


def _added(old: Counts, new: Counts) -> Counts:
    """The counts of the added days, or all the new ones where the old days were counted afresh."""
    together, antecedent, consequent, observed = added = new - old
    neither = observed - antecedent - consequent + together
    possible = np.min([together, antecedent - together, consequent - together, neither], axis=0)
    return np.where(possible >= 0, added, new)
