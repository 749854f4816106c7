"""The usage matrix as bits: one 16-bit word for each 14-day block, with Monday in its lowest bit.

Selecting days is then an AND, and counting them a population count.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Mask
from ..model.days import FIRST_MONDAY, load_rows
from ..model.house import House
from ..model.keeping import kept_with_house

Words = NDArray[np.uint16]

BLOCK_DAYS = 14
WEEKDAYS = 0b00_11111_00_11111
WEEKENDS = 0b11_00000_11_00000


def to_words(flags: Mask, first_day: int) -> Words:
    """Pack a last axis of days, which starts at `first_day`, into one word for each block."""
    lead = (first_day - FIRST_MONDAY) % BLOCK_DAYS
    blocks = -(-(lead + flags.shape[-1]) // BLOCK_DAYS)
    padded = np.zeros((*flags.shape[:-1], blocks * BLOCK_DAYS), np.bool_)
    padded[..., lead : lead + flags.shape[-1]] = flags
    by_block = padded.reshape(*flags.shape[:-1], blocks, BLOCK_DAYS)
    return np.einsum("...d,d", by_block, 1 << np.arange(BLOCK_DAYS, dtype=np.uint16))


@dataclass(frozen=True, eq=False)
class DayBits:
    """A house's appliances, laid out for counting."""

    first_day: int
    on: Words  # appliances × 24 × blocks
    observed: Words
    is_on: Mask  # 24 × days × appliances
    energy_wh: NDArray[np.float32]  # the same, and 0 in the hours that are not on

    @classmethod
    def of(cls, house: House) -> DayBits:
        """Pack a house's usage matrix. `day_bits` does so only once."""
        rows, usage = load_rows(house), house.usage
        on = to_words(usage.on[rows].swapaxes(1, 2), usage.days.start)
        observed = to_words(usage.observed[rows].swapaxes(1, 2), usage.days.start)
        is_on = np.ascontiguousarray(usage.on[rows].T)
        energy_wh = np.ascontiguousarray(usage.energy_wh[rows].T)
        energy_wh *= is_on
        return cls(usage.days.start, on, observed, is_on, energy_wh)

    def energy_with(self, hours: slice, days: Mask) -> NDArray[np.float32]:
        """Return the Wh that x used in the hours when y was on too, as x × y.

        `hours` are clock hours, and `days` is a mask over the house's days.
        """
        if not len(self.on):
            return np.zeros((0, 0), np.float32)
        is_on = self.is_on[hours].compress(days, axis=1).reshape(-1, len(self.on))
        energy_wh = self.energy_wh[hours].compress(days, axis=1).reshape(is_on.shape)
        return energy_wh.T @ is_on.astype(np.float32)

    def select(self, hours: slice, days: Mask) -> SelectedBits:
        """Return the bits of some clock hours, on the days in a mask over the house's days."""
        wanted = to_words(days, self.first_day)
        blocks = np.flatnonzero(wanted)
        on = self.on[:, hours].take(blocks, axis=2) & wanted[blocks]
        observed = self.observed[:, hours].take(blocks, axis=2) & wanted[blocks]
        origin = self.first_day - (self.first_day - FIRST_MONDAY) % BLOCK_DAYS
        return SelectedBits(on, observed, origin + BLOCK_DAYS * blocks)


@dataclass(frozen=True, eq=False)
class SelectedBits:
    """The bits of some hours of some days. Blocks with no selected day are dropped."""

    on: Words  # appliances × hours × blocks
    observed: Words
    block_starts: NDArray[np.int64]  # each block's Monday, in days since 1970


@kept_with_house()
def day_bits(house: House) -> DayBits:
    """Return a house's bits."""
    return DayBits.of(house)
