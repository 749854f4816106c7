"""The part of a record from which automatic thresholds and parts are found.

It depends on the record alone, and not on how that arrived. On a long record it grows in steps,
so that most nights change none of it, and need read no old month.
"""

import numpy as np

from ..model.blocks import LONGEST_STEP
from ..model.channels import Channel
from ..model.clock import MINUTES_A_DAY
from ..model.house import House
from ..model.spans import Spans
from .thresholds import automatic_threshold

WHOLE_DAYS = 64  # A shorter record is used whole.
_STEPS_A_DOUBLING = 8  # So at most an eighth of a longer one is left out.


def settled_end(channel: Channel) -> int:
    """Return the minute before which a channel's readings decide its automatic settings.

    Steps are a power of two days, counted from 1970, so a house's channels take them together.
    """
    metered = Spans.of((each.start, each.end) for each in channel.stretches)
    days = int(metered.lengths.sum()) // MINUTES_A_DAY
    if days < WHOLE_DAYS:
        return channel.end
    step = 2 ** (days.bit_length() - 1) // _STEPS_A_DOUBLING * MINUTES_A_DAY
    return channel.end // step * step


def settled_threshold(house: House, key: str) -> float:
    """Return a channel's automatic threshold in watts, from its readings before `settled_end`."""
    channel = house.readings.channels[key]
    if len(spans := channel.extent.within(channel.start, settled_end(channel))) > 1:
        parts = [house.readings.watts(key, *span) for span in spans]
        return automatic_threshold(np.concatenate(parts), 1)
    readings = house.readings.in_steps(key, channel.start, settled_end(channel), LONGEST_STEP)
    return automatic_threshold(*readings)
