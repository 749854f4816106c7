"""The minute grid as it is stored: each channel's mean watts and weight, a UTC month at a time."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from . import clock
from .packing import pack, unpack

Watts = NDArray[np.float32]
"""Mean power for each minute or step. NaN is unknown, which is never read as off."""

Blocks = Mapping[tuple[str, int], bytes]
"""Packed Blocks by (channel, month). A month with no reading has no entry.

Where each look-up is a query, the mapping also has `several(keys)`, which fetches many at once.
"""

LONGEST_YEARS = 30  # of one house's record
_GENERATION = re.compile(
    r"solar|photovolt|generat|produc|export|inverter|batter|feed.in|"
    r"(pv|(?<![a-z])(gen|wind))(?![a-z])"
)


class Gaps(StrEnum):
    """What a minute with no reading means."""

    SAMPLED = "sampled"  # the last value for two minutes, then unknown
    EXACT = "exact"  # unknown: each row says how long it lasts
    OFF_AT_WALL = "off_at_wall"  # as sampled, but then off for as long as the mains reports


@dataclass(frozen=True)
class Channel:
    """What the source says of one metered series."""

    name: str
    start: int  # the first minute with a reading
    end: int  # the minute after the last one
    step: int = 1  # minutes that one row covers
    gaps: Gaps = Gaps.SAMPLED
    is_mains: bool = False  # a total or generation
    is_state: bool = False  # on and off, stored as 1 and 0: there is no power or energy
    part_of: str | None = None  # the name of a channel that is known to include this one
    unit: str = ""  # how the source's numbers were read, so that a short append is read alike
    change_only: bool = False  # each value held until the next row
    row_seconds: float = 0  # that each row's energy was used in; 0 for other units
    time_is_end: bool = False  # a row's time ended its interval
    sign: int = 0  # of its loads in the source: -1 for a reversed clamp, and 0 until one is seen
    summed: tuple["Channel", ...] = ()  # how each source was read, if it is the sum of several
    is_sum: bool = False  # a total that was found to be no meter, but the other channels added up
    # The last raw (epoch seconds, value) readings, which a counter or a change-only log needs in
    # order to carry on in the next upload. None marks a reading that said "unavailable".
    tail: tuple[tuple[float, float | None], ...] = ()

    @property
    def is_named_as_generation(self) -> bool:
        return bool(_GENERATION.search(self.name.lower()))


@dataclass(frozen=True)
class Block:
    """One channel's month, before any gap or outage rule.

    Weight says how full a minute is: its count of readings, 1 / step under a coarser row, or the
    share of it that a held value covers. Where it is 0, watts is NaN.
    """

    watts: Watts
    weight: NDArray[np.float32]

    def pack(self) -> bytes:
        return pack(watts=self.watts, weight=self.weight)

    @classmethod
    def unpack(cls, packed: bytes) -> "Block":
        return cls(**unpack(packed))

    def overlaid(self, newer: "Block") -> "Block":
        """Where both have a minute, the fuller one wins, and on a tie the newer."""
        keep = self.weight > newer.weight
        return Block(np.where(keep, self.watts, newer.watts), np.maximum(self.weight, newer.weight))


def read_minutes(blocks: Blocks, channel: str, start: int, end: int) -> Watts:
    """A channel's stored minutes over any span."""
    watts = np.full(end - start, np.nan, np.float32)
    months = clock.months_in(start, end)
    if several := getattr(blocks, "several", None):
        blocks = several((channel, month) for month in months)
    for month in months:
        if (packed := blocks.get((channel, month))) is not None:
            stored, offset = unpack(packed, count=1)["watts"], clock.month_start(month)
            first, last = max(start, offset), min(end, offset + len(stored))
            watts[first - start : last - start] = stored[first - offset : last - offset]
    return watts


def to_blocks(channel: str, start: int, watts: Watts) -> dict[tuple[str, int], bytes]:
    """Blocks for a series of whole minutes that begins at `start`."""
    blocks = {}
    for month in clock.months_in(start, start + len(watts)):
        first, last = clock.month_start(month), clock.month_start(month + 1)
        values = np.full(last - first, np.nan, np.float32)
        part = watts[max(first - start, 0) : last - start]
        values[max(start - first, 0) :][: len(part)] = part
        if (known := ~np.isnan(values)).any():
            blocks[channel, month] = Block(values, known.astype(np.float32)).pack()
    return blocks


def stretches(mask: NDArray[np.bool_]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The starts and ends of a mask's unbroken runs of True."""
    padded = np.concatenate([[False], mask, [False]])
    edges = np.flatnonzero(padded[1:] != padded[:-1])
    return edges[::2], edges[1::2]
