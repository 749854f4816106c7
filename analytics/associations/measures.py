"""Every measure of a rule, from counts of days. Equation numbers are the associations paper's.

Functions work element by element, unless they give shapes. For one hour, `n` is the days observed
and `top` is the largest IU of any appliance. `together`, `antecedent` and `consequent` are the days
with both on, x on and y on, out of those on which both were `observed`.

Each ratio is one division of whole numbers, so it is the float nearest its true value. That puts a
value exactly on a limit (7 of 25 against 0.28) on the side that the sign says.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..model.arrays import Counts, Floats, Mask, ratio

_Z_95 = 1.959963984540054


def internal_utility(on: Mask) -> Counts:
    """Return IU (Eq. 1), the days on, as hours × appliances from appliances × days × hours."""
    return on.sum(axis=1, dtype=np.int32).T.astype(np.int64)


def external_utility(iu: Counts, days: Counts) -> Floats:
    """Return EU = IU / n (Eq. 2), the share of the n `days` on which an appliance was on."""
    return ratio(iu, days, empty=0)


def utility(iu: Counts, eu: Floats) -> Floats:
    """Return U = IU × EU (Eq. 3)."""
    return iu * eu


def transaction_weighted_utility(iu: Counts, eu: Floats) -> Floats:
    """Return TWU = max IU × max EU (Eq. 4), over the appliances on the last axis."""
    return iu.max(axis=-1, initial=0) * eu.max(axis=-1, initial=0)


def ftu(iu: Counts, top: Counts) -> Floats:
    """Return one appliance's support, FTU (Eq. 6), from 0 to 1.

    It is (IU / top) × U / TWU, which reduces to (IU / top)³.
    """
    return ratio(iu**3, top**3, empty=0)


def pair_utility(iu_x: Counts, iu_y: Counts) -> Counts:
    """Return n × (U(x) + U(y)), a pair's utility (Eq. 5) in whole numbers.

    This is the sum that the paper's text asks for, where its equation prints a product.
    """
    return iu_x**2 + iu_y**2


def pair_ftu(together: Counts, iu_x: Counts, iu_y: Counts, top: Counts) -> Floats:
    """Return a pair's support, FTU (Eq. 6), from 0 to 1.

    It is (together / top) × (U(x) + U(y)) / (2 × TWU), in which n cancels.
    """
    return ratio(together * pair_utility(iu_x, iu_y), 2 * top**3, empty=0)


def utility_confidence(together: Counts, iu_x: Counts, iu_y: Counts) -> Floats:
    """Return FTU(x, y) / FTU(x) (Eq. 7), capped at 1. It is not a probability."""
    return np.minimum(1, ratio(together * pair_utility(iu_x, iu_y), 2 * iu_x**3))


def confidence(together: Counts, antecedent: Counts) -> Floats:
    """Return the share of x's days on which y was on too, or NaN if x never was."""
    return ratio(together, antecedent)


def lift(together: Counts, antecedent: Counts, consequent: Counts, observed: Counts) -> Floats:
    """Return the confidence over y's usual share of days. It is 1 if the two are independent."""
    return ratio(together * observed, antecedent * consequent)


def wilson_interval(successes: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    """Return the two ends of a share's 95% Wilson interval, or NaN with no trials."""
    share, weight = ratio(successes, trials), ratio(_Z_95**2, trials)
    middle = (share + weight / 2) / (1 + weight)
    half = np.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    # Rounding must not put a bound on the wrong side of a share of 0 or 1.
    return np.clip(middle - half, 0, share), np.clip(middle + half, share, 1)


def interval_over_days(successes: Counts, trials: Counts) -> tuple[float, float]:
    """Return the two ends of a share's 95% interval from each day's counts, or NaN with none.

    One day's trials may all agree, so together they weigh no more than one: the Wilson interval is
    taken at Kish's effective number of days. With a trial a day, that is the number of trials.
    """
    days = ratio(trials.sum() ** 2, (trials**2).sum(), empty=0)
    low, high = wilson_interval(successes.sum() * ratio(days, trials.sum(), empty=0), days)
    share = ratio(successes.sum(), trials.sum())  # which rounding must not put outside
    return float(np.minimum(low, share)), float(np.maximum(high, share))


def strength(together: Counts, antecedent: Counts, consequent: Counts, observed: Counts) -> Floats:
    """Return what ranks rules: days together beyond chance × the confidence's lower bound."""
    beyond_chance = together - ratio(antecedent * consequent, observed)
    return beyond_chance * wilson_interval(together, antecedent)[0]
