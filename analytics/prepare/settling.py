"""The part of a record from which automatic thresholds and parts are found.

It depends on the record alone, and not on how that arrived. On a long record it grows in steps,
so that most nights change none of it. Each house takes its steps on nights of its own.
"""

from functools import cache
from zlib import crc32

import numpy as np

from ..model.blocks import LONGEST_STEP, read_minutes
from ..model.clock import MINUTES_A_DAY
from ..model.house import House
from ..model.spans import Spans
from .thresholds import automatic_threshold

WHOLE_DAYS = 64  # A shorter record is used whole.
_STEPS_A_DOUBLING = 8  # So at most an eighth of a longer one is left out.
_DOUBLING_DAYS = 32  # over which houses of one age pass to longer steps
_PHASE_MINUTES = 7 * MINUTES_A_DAY


def settled_ends(house: House) -> dict[str, int]:
    """Return, by key, the minute before which a channel's readings decide its automatic settings.

    Steps are a power of two days, counted from the house's phase, so its channels take them
    together.
    """
    ends, phase = {}, cache(lambda: _phase(house))
    for each in house.appliances:
        channel = each.channel
        metered = Spans.of(stretch[:2] for stretch in channel.stretches)
        if (days := int(metered.lengths.sum()) // MINUTES_A_DAY) < WHOLE_DAYS:
            ends[each.key] = channel.end
            continue
        age = max(days - phase() % _DOUBLING_DAYS, WHOLE_DAYS)
        step = 2 ** (age.bit_length() - 1) // _STEPS_A_DOUBLING * MINUTES_A_DAY
        ends[each.key] = channel.end - (channel.end - phase() * MINUTES_A_DAY) % step
    return ends


def _phase(house: House) -> int:
    """Return an arbitrary number of days, so that a fleet's houses do not all settle on one night.

    It comes from when the first channel peaked in its first week, which no unit or zone changes.
    """
    for each in sorted(house.meters, key=lambda each: (each.channel.start, each.key)):
        start = each.channel.start
        watts = read_minutes(house.blocks, each.key, start, start + _PHASE_MINUTES)
        if peak := int(np.nan_to_num(watts).argmax()):
            return crc32(str(peak).encode())
    return 0


def settled_threshold(house: House, key: str, end: int) -> float:
    """Return a channel's automatic threshold in watts, from its readings before a minute."""
    channel = house.readings.channels[key]
    if len(spans := channel.extent.within(channel.start, end)) > 1:
        parts = [house.readings.watts(key, *span) for span in spans]
        return automatic_threshold(np.concatenate(parts), 1)
    readings = house.readings.in_steps(key, channel.start, end, LONGEST_STEP)
    return automatic_threshold(*readings)
