"""Suggests each appliance's flexibility from its end use, and checks that against its readings.

A wrong "fixed" only understates what a house can do, so a doubtful appliance is fixed.
"""

from dataclasses import dataclass

import numpy as np

from ..associations.activations import Timing
from ..model.days import days_with_any
from ..model.end_uses import FIXED, Flexibility, LoadClass
from ..model.house import Appliance, House, Role
from .load_history import LoadHistory
from .rating import Rating

LEAST_WATTS = 100  # while on; less is the controls of something that burns gas
PROGRAMME_MINUTES = range(10, 12 * 60 + 1)  # how long a schedulable appliance's longer runs last
LEAST_METERED = 0.5  # of the house's days, since a day is replayed only if all that moves is known
SAME_LOAD = 0.95  # A part with this share of its container's energy is a second meter of it.


@dataclass(frozen=True)
class Suggestion:
    """An appliance's suggested flexibility, with a sentence that gives the reason."""

    suggested: Flexibility
    reason: str


def suggest(history: LoadHistory, appliance: Appliance) -> Suggestion:
    """Return the flexibility that an appliance has where a plan gives none.

    That is the one kept with the house, or else the one that its end use suggests.
    """
    by_end_use = suggest_by_end_use(history, appliance)
    if kept := appliance.chosen_flexibility:
        return Suggestion(kept, f"Saved. Suggested: {by_end_use.suggested.load_class}.")
    return by_end_use


def suggest_by_end_use(history: LoadHistory, appliance: Appliance) -> Suggestion:
    """Return the flexibility of an appliance's end use, unless its readings speak against it."""
    if (end_use := appliance.end_use) is None:
        told_by = "end use" if appliance.chosen_end_use else "name"
        return Suggestion(FIXED, f"Its {told_by} does not show that it can wait.")
    flexibility = end_use.flexibility
    what = f"{'Set as' if appliance.chosen_end_use else 'Named like'} {end_use.named_like}"
    if not flexibility.is_fixed and (doubt := _doubt(history, appliance, flexibility)):
        return Suggestion(FIXED, f"{what}, but {doubt}.")
    return Suggestion(flexibility, f"{what}.")


def _doubt(history: LoadHistory, appliance: Appliance, flexibility: Flexibility) -> str | None:
    """Return a clause that says why the readings do not support this flexibility, or None."""
    house, key = history.house, appliance.key
    if appliance.channel.is_state:
        return "its meter gives only on and off"
    rating = Rating.of(house, key)
    if appliance.role is Role.UNUSED or not (len(history.activity.on[key]) or rating.never_rests):
        return "its power is steady" if appliance.role is Role.BACKGROUND else "it is never on"
    if _includes_others(house, key):
        return "it includes other appliances"
    observed, row = house.usage.observed, house.usage.keys.index(key)
    own_days, house_days = len(days_with_any(observed[row : row + 1])), len(days_with_any(observed))
    if own_days < LEAST_METERED * house_days:
        return f"it is metered on only {own_days:,} of {house_days:,} days"
    if rating.running_watts < LEAST_WATTS:
        return f"it draws only {rating.running_watts:.0f} W"
    if flexibility.load_class is not LoadClass.SCHEDULABLE:
        return None
    lengths = history.activity.activations(key, Timing()).lengths
    # Weighted by length, so that the blips between programmes do not count.
    usual = int(np.quantile(lengths, 0.5, weights=lengths, method="inverted_cdf"))
    return None if usual in PROGRAMME_MINUTES else f"it runs for {usual:,} minutes at a time"


def _includes_others(house: House, key: str) -> bool:
    """Whether a channel has a part, other than a second meter of the very same load."""
    usage, whole = house.usage, house.usage.keys.index(key)
    for part in (usage.keys.index(each.key) for each in house.loads if each.part_of == key):
        both = usage.observed[whole] & usage.observed[part]
        if usage.energy_wh[part][both].sum() <= SAME_LOAD * usage.energy_wh[whole][both].sum():
            return True
    return False
