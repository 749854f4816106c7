"""Away days: those on which nobody seems to be at home.

With few appliances metered, a day at home can pass with none of them on. So a quiet day is away
only with evidence: a flat total, or a quiet spell too long for the house's own rhythm.
"""

import numpy as np

from .arrays import Floats, Mask, ratio
from .house import Appliance, House, Role
from .meters import hourly_total, meters_of

QUIET_SHARE = 0.1  # of the median day's activity
JUDGED_HOURS = 12  # A day with fewer observed may have been seen only while everybody slept.
WAKING = slice(6, 24)  # clock hours
# A day's swing is its highest waking hour of use less its lowest, as a share of the median day's.
STILL, FLAT, BUSY = 0.1, 0.3, 0.6
CHANCE_SPELLS = 0.1  # the share of the spells taken for absences that may be chance
RARE_SPELLS = 0.05  # Where spells begin on more of the days, they are part of the house's rhythm.


def absences(house: House, is_weekend: Mask) -> Mask:
    """Return whether there is evidence that the home was away, for each of its days."""
    by_hand = [each for each in house.loads if is_used_by_hand(each)]
    on, observed = _hours(house, by_hand)
    is_judged = observed.max(axis=0, initial=0) >= JUDGED_HOURS
    if not is_judged.any():
        return is_judged
    on, observed = on[:, is_judged], observed[:, is_judged]
    activity = on.sum(axis=0) / observed.sum(axis=0)
    is_quiet = _is_within(activity, QUIET_SHARE)
    is_long = _unlikely_spells(is_quiet, _chance_all_idle(on, observed), is_weekend[is_judged])
    # Where a swing is NaN, every comparison is false.
    swing, unmetered_swing = _swings(house, by_hand)[:, is_judged]
    away = np.zeros_like(is_judged)
    away[is_judged] = (
        # A day without laundry is flatter for that alone, so only the rest is new evidence.
        (is_quiet & (np.maximum(swing, unmetered_swing) <= FLAT))
        | (is_long & ~(swing > BUSY))
        # Whole circuits are seldom quiet, as something on them is always on.
        | ((swing <= STILL) & (activity < np.median(activity)))
    )
    return away


def quiet_days(house: House) -> Mask:
    """Return whether each day has at most a tenth of the usual activity, as version 0.1.0 asked."""
    loads = [each for each in house.loads if each.role is not Role.BACKGROUND]
    on, observed = (table.sum(axis=0) for table in _hours(house, loads))
    quiet = observed > 0
    if quiet.any():
        activity = on[quiet] / observed[quiet]
        quiet[observed > 0] = _is_within(activity, QUIET_SHARE) & (np.median(activity) > 0)
    return quiet


def is_used_by_hand(load: Appliance) -> bool:
    """Return whether it shows that someone is in. Heating, cooling and fridges do not."""
    end_use = load.end_use
    runs_itself = end_use is not None and (end_use.is_seasonal or end_use.never_stops)
    return load.role is Role.APPLIANCE and not runs_itself


def _hours(house: House, loads: list[Appliance]) -> tuple[Floats, Floats]:
    """The hours on and the hours observed, as loads × days."""
    usage = house.usage
    rows = [usage.keys.index(each.key) for each in loads]
    on, observed = (
        np.einsum("ldh->ld", table[rows].view(np.uint8)) for table in (usage.on, usage.observed)
    )
    return on.astype(np.float64), observed.astype(np.float64)


def _is_within(activity: Floats, share: float) -> Mask:
    """The margin keeps a day of exactly that share of the median on the right side of rounding."""
    return activity <= share * np.median(activity) * (1 + 1e-12)


def _chance_all_idle(on: Floats, observed: Floats) -> Floats:
    """Each day's chance that none of the loads observed on it is used, were they independent."""
    is_seen = observed >= JUDGED_HOURS
    idle_share = ratio((is_seen & (on == 0)).sum(axis=1), is_seen.sum(axis=1), empty=1)
    return np.where(is_seen, idle_share[:, None], 1).prod(axis=0)


def _unlikely_spells(is_quiet: Mask, chance_idle: Floats, is_weekend: Mask) -> Mask:
    """Whether each day is in a spell of quiet days that chance seldom gives in such a record."""
    begins = is_quiet & ~np.append(False, is_quiet[:-1])
    if not begins.any():
        return begins
    # Loads that are used together are idle together, which only the rate of spells shows.
    chance = chance_idle.copy()
    for days in (is_weekend, ~is_weekend):
        other_spells = max((begins & days).sum() - 1, 0)
        rate = other_spells / max(((begins | ~is_quiet) & days).sum(), 1)
        if rate > RARE_SPELLS:
            chance[days] = np.maximum(chance[days], rate)
    by_spell = np.multiply.reduceat(np.where(is_quiet, chance, 1), np.flatnonzero(begins))
    # Benjamini-Hochberg, with each day as a chance for a spell to begin.
    ordered = np.sort(by_spell)
    passes = ordered * len(is_quiet) <= CHANCE_SPELLS * np.arange(1, len(ordered) + 1)
    return is_quiet & (by_spell <= ordered[passes].max(initial=-1))[np.cumsum(begins) - 1]


def _swings(house: House, by_hand: list[Appliance]) -> Floats:
    """Each day's swing in the use less the loads that run themselves, and then less all loads."""
    usage, meters = house.usage, meters_of(house)
    swings = np.full((2, len(usage.days)), np.nan)
    if not meters.totals:
        return swings
    total = hourly_total(house, meters)
    # No house uses nothing, and a net total says nothing of the hours with generation.
    is_known = usage.observed[[usage.keys.index(key) for key in meters.totals]].all(axis=0)
    is_known &= (total > 0) & (meters.is_dark | (not meters.is_net))
    days = is_known[:, WAKING].sum(axis=1) >= JUDGED_HOURS
    if not days.any():
        return swings
    watts, hand_keys = np.where(is_known, total, np.nan), {each.key for each in by_hand}
    for swing, is_by_hand in zip(swings, (False, True), strict=True):
        for key in house.top_level_keys:
            if (key in hand_keys) == is_by_hand:
                watts -= np.nan_to_num(usage.mean_watts(key))
        spread = np.nanmax(watts[days, WAKING], axis=1) - np.nanmin(watts[days, WAKING], axis=1)
        swing[days] = spread / (np.median(spread) or np.nan)
    return swings
