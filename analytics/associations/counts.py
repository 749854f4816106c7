"""Mining: everything that rules need, counted for every pair and slot, and not yet filtered."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from ..model.arrays import Counts, Floats, Mask
from ..model.days import Days, DaySelection, all_days
from ..model.house import House, Role
from ..model.keeping import kept_with_house
from . import kernels
from .bits import day_bits
from .factors import SLOTS, Factor, partition
from .history import LoadStates
from .pooling import design_effect
from .presets import PRESETS
from .seasons import seasonal_loads
from .significance import benjamini_hochberg, cmh_p_value

DEFAULT_DAYS = PRESETS["default"].days
TESTED_DAYS = 5  # each of a pair must be on this often for the pair to be tested
_CELLS_AT_ONCE = (
    2**17
)  # of slots × pairs. A status needs some 200 bytes for each while it is found.

# The matrix products are small. Shared among threads on a busy machine, they take 50 times as long.
one_blas_thread = ThreadpoolController().wrap(limits=1, user_api="blas")


@dataclass(frozen=True, eq=False)
class RuleCounts:
    """Tables of slots × antecedents × consequents, where no other shape is given.

    With a factor other than the hour, the counts are of day-hours.
    """

    factor: Factor
    keys: tuple[str, ...]
    days: Days  # the selected days on which anything was observed
    record_days: int  # see record_days()
    background: Mask  # appliances
    contains: Mask  # appliances × appliances: whether the second is part of the first
    together: Counts  # days with both on; its diagonal is IU
    antecedent: Counts  # days with x on and y observed; transposed, it counts the consequent
    observed: Counts  # days with both observed
    expected: Floats  # the days together that chance explains
    variance: Floats  # of the days together, by chance
    q_value: Floats
    first_day: Counts  # together, in days since 1970, like the next
    last_day: Counts
    energy_wh: NDArray[np.float32]  # of both, when together; NaN if either has no watts
    status: NDArray[np.int8]  # indices in STATUSES

    @property
    def slots(self) -> range:
        """The time factor's slots, such as the hours 0 to 23."""
        return SLOTS[self.factor]

    @property
    def iu(self) -> Counts:
        """The internal utility (days on), as slots × appliances."""
        return self.together.diagonal(axis1=1, axis2=2).astype(np.int64)


@one_blas_thread
def mine(house: House, days: DaySelection, factor: Factor = "hour") -> RuleCounts:
    """Count every pair of a house's appliances in every slot, over the selected days.

    The slots are the clock hours, or those of another time `factor`. No limit is applied yet: pass
    the result to `rule_table`.
    """
    bits, selected, slots = day_bits(house), days.mask(house), SLOTS[factor]
    keys = tuple(each.key for each in house.loads)
    shape = (len(slots), len(keys), len(keys))
    counts, status = np.zeros((3, *shape), np.int32), np.zeros(shape, np.int8)
    first_and_last = np.zeros((2, *shape), np.int32)
    states = LoadStates.of(house, days, selected)
    moments, energy_wh = np.zeros((2, *shape)), np.zeros(shape, np.float32)
    once = np.tri(len(keys), k=-1, dtype=np.bool_)  # each unordered pair
    together, antecedent, observed = counts
    effects, waiting = np.ones((len(slots), 1, 1) if factor == "hour" else shape), []

    for at, slot in enumerate(slots):
        hours, in_slot = partition(house, factor, slot)
        part = bits.select(hours, selected & in_slot)
        counts[:, at] = kernels.pair_counts(part)
        is_used = antecedent[at] > 0
        moments[:, at] = mirrored(np.array(kernels.chance(part, once & is_used & is_used.T)))
        energy_wh[at] = bits.energy_with(hours, selected & in_slot)
        waiting.append(kernels.timelines(part, once & (together[at] > 0)))
        first_and_last[:, at] = mirrored(waiting[-1][:2])
        if factor != "hour":
            effects[at] = design_effect(house, selected & in_slot)
            states = LoadStates(states.stopped, *seasonal_loads(house, selected & in_slot))
        # Hours share their states, so several can be judged at once, which is quicker.
        if factor != "hour" or slot == slots[-1] or len(waiting) * once.size >= _CELLS_AT_ONCE:
            status[at + 1 - len(waiting) : at + 1] = states.pair_statuses(np.stack(waiting, axis=1))
            waiting.clear()

    is_often = antecedent >= TESTED_DAYS
    q_value = _q_values(together, moments, effects, once & is_often & is_often.mT)
    contains = containment(house)
    energy_wh[:, contains.T] = 0  # a part's energy is already in its container's
    energy_wh[:, [each.channel.is_state for each in house.loads]] = np.nan
    return RuleCounts(
        factor=factor,
        keys=keys,
        days=all_days(house)[days.counted(house)],
        record_days=record_days(house),
        background=is_background(house),
        contains=contains,
        together=together,
        antecedent=antecedent,
        observed=observed,
        expected=moments[0],
        variance=moments[1],
        q_value=q_value,
        first_day=first_and_last[0],
        last_day=first_and_last[1],
        energy_wh=mirrored(energy_wh),
        status=status,
    )


@kept_with_house(latest_only=True)
def default_counts(house: House) -> RuleCounts:
    """Return `mine` over the default days. It is large, so rules and flexibility share one."""
    return mine(house, DEFAULT_DAYS)


def record_days(house: House) -> int:
    """Return the most days on which any one clock hour was observed."""
    observed = np.bitwise_or.reduce(day_bits(house).observed, axis=0)
    return int(np.bitwise_count(observed).sum(axis=1).max(initial=0))


def _q_values(together: Counts, moments: Floats, effects: Floats, wanted: Mask) -> Floats:
    """Test each wanted pair's days together beyond chance. An untested pair's q-value is 1.

    `effects` are the design effects, where hours are pooled.
    """
    at, x, y = tested = np.nonzero(wanted & (moments[1] > 0))
    excess, variance = together[tested] - moments[0][tested], moments[1][tested]
    effect = np.broadcast_to(effects, together.shape)[tested]
    found = benjamini_hochberg(cmh_p_value(excess / effect, variance / effect))
    q_value = np.ones(together.shape)
    q_value[at, x, y] = q_value[at, y, x] = found.clip(max=1)
    return q_value


def mirrored(table: NDArray[Any]) -> NDArray[Any]:
    """Return a table that is filled for each unordered pair once, filled both ways."""
    return table + table.mT


def is_background(house: House) -> Mask:
    """Return whether each appliance is background."""
    return np.array([each.role is Role.BACKGROUND for each in house.loads], np.bool_)


def containment(house: House) -> Mask:
    """Return whether the second is part of the first, as appliances × the same."""
    keys = [each.key for each in house.loads]
    contains = np.zeros((len(keys), len(keys)), np.bool_)
    for part, key in enumerate(keys):
        contains[[keys.index(each) for each in house.containers(key)], part] = True
    return contains
