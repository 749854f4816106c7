"""Every measure of a rule, from counts. Equation numbers are A's.

Each ratio is one division of whole numbers, so it is the float nearest its true value. That puts a
value exactly on a limit (7 of 25 against 0.28) on the side that the sign says.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..model.arrays import Counts, Floats, ratio

_Z_95 = 1.959963984540054


def internal_utility(on: NDArray[np.bool_]) -> Counts:
    """IU (Eq. 1): the days on, from appliances × days × hours to hours × appliances."""
    return on.sum(axis=1, dtype=np.int32).T.astype(np.int64)


def external_utility(iu: Counts, days: Counts) -> Floats:
    """EU (Eq. 2): the share of days on."""
    return ratio(iu, days, empty=0)


def utility(iu: Counts, eu: Floats) -> Floats:
    """U (Eq. 3)."""
    return iu * eu


def transaction_weighted_utility(iu: Counts, eu: Floats) -> Floats:
    """TWU (Eq. 4), over the appliances on the last axis."""
    return iu.max(axis=-1, initial=0) * eu.max(axis=-1, initial=0)


def ftu(iu: Counts, top: Counts) -> Floats:
    """One appliance's support (Eq. 6), with its frequency taken relative to the largest IU."""
    return ratio(iu**3, top**3, empty=0)


def pair_utility(iu_x: Counts, iu_y: Counts) -> Counts:
    """n × (U(x) + U(y)): the sum that A's text asks for, where its Eq. 5 prints a product."""
    return iu_x**2 + iu_y**2


def pair_ftu(together: Counts, iu_x: Counts, iu_y: Counts, top: Counts) -> Floats:
    """A pair's support (Eq. 6)."""
    return ratio(together * pair_utility(iu_x, iu_y), 2 * top**3, empty=0)


def utility_confidence(together: Counts, iu_x: Counts, iu_y: Counts) -> Floats:
    """ftu(x, y) / ftu(x) (Eq. 7), in which top cancels. Capped at 1, and not a probability."""
    return np.minimum(1, ratio(together * pair_utility(iu_x, iu_y), 2 * iu_x**3))


def confidence(together: Counts, antecedent: Counts) -> Floats:
    return ratio(together, antecedent)


def lift(together: Counts, antecedent: Counts, consequent: Counts, observed: Counts) -> Floats:
    return ratio(together * observed, antecedent * consequent)


def wilson_interval(successes: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    """The 95% score interval of a share, which stays honest at 5 of 5. NaN with no trials."""
    share, weight = ratio(successes, trials), ratio(_Z_95**2, trials)
    middle = (share + weight / 2) / (1 + weight)
    half = np.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    # Rounding must not put a bound on the wrong side of a share of 0 or 1.
    return np.clip(middle - half, 0, share), np.clip(middle + half, share, 1)


def interval_over_days(successes: Counts, trials: Counts) -> tuple[float, float]:
    """The 95% interval of a share, from each day's counts. NaN with no trials.

    One day's trials may all agree, so together they weigh no more than one: the Wilson interval is
    taken at Kish's effective number of days. With a trial a day, that is the number of trials.
    """
    days = ratio(trials.sum() ** 2, (trials**2).sum(), empty=0)
    low, high = wilson_interval(successes.sum() * ratio(days, trials.sum(), empty=0), days)
    share = ratio(successes.sum(), trials.sum())  # which rounding must not put outside
    return float(np.minimum(low, share)), float(np.maximum(high, share))


def strength(together: Counts, antecedent: Counts, consequent: Counts, observed: Counts) -> Floats:
    """What rules are ranked by: days together beyond chance, times the confidence's lower bound."""
    beyond_chance = together - ratio(antecedent * consequent, observed)
    return beyond_chance * wilson_interval(together, antecedent)[0]
