"""What an upload disproves when it fills a hole whose raw readings a channel no longer keeps.

A change log's last value was held across the hole, and a counter's rise was spread over it. Left
there, the rest of that level would be energy that was never used, or is counted twice. Where the
next raw reading lay is forgotten, so the minutes are unknown until the stored level changes.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ..ingest import Recording
from ..model import clock
from ..model.arrays import Watts
from ..model.blocks import Block, read_minutes
from ..model.channels import LONGEST_REST_MINUTES, Channel
from ..model.house import House
from ..model.spans import Span, Spans

_ROUNDING = 1e-5  # between the means of one level in two minutes
_COPY_SHARE, _COPY_WATTS = 0.03, 0.5  # Two copies of one reading may differ by their sum.


def with_disproved_cleared(
    house: House, recording: Recording, keys: Mapping[str, str]
) -> Recording:
    """Return an upload that also rewrites the stored minutes which its loose ends disprove.

    `keys` has the key of each uploaded channel by its name.
    """
    channels: list[Channel] = []
    empty: dict[tuple[str, int], bytes] = {}
    for each in recording.channels:
        if spans := list(_disproved(house, keys[each.name], recording, each)):
            each = replace(each, rewritten=tuple(Spans.of([*each.rewritten, *spans])))
            months = (month for span in spans for month in clock.months_in(*span))
            empty |= {(each.name, month): Block.empty(month).pack() for month in months}
        channels.append(each)
    return replace(recording, channels=tuple(channels), blocks={**empty, **recording.blocks})


def _disproved(house: House, key: str, recording: Recording, channel: Channel) -> Iterator[Span]:
    for seconds, held_w in recording.loose_ends.get(channel.name, ()):
        minute = int(seconds // 60)
        level, after = read_minutes(house.blocks, key, minute, minute + 2)
        if not np.isclose(level, after, _ROUNDING, 0):
            continue  # The stored minutes have this very reading, or nothing.
        start, end = _stored_level(house, key, minute)
        uploaded = read_minutes(recording.blocks, channel.name, start, end)
        is_unlike = _differs(_whole_levels(uploaded), level)
        if channel.unit.endswith("counter"):
            if is_unlike and channel.change_only and not level:
                # Its whole rise was put just before its next row, after a part of a minute.
                end = _stored_level(house, key, end + 1)[1]
            if is_unlike:
                yield start, end
            continue
        # What a log held before the upload's first row is still right.
        start = min([minute, *(start + np.flatnonzero(~np.isnan(uploaded))[:1]).tolist()])
        if is_unlike if channel.sources else _differs(np.array([held_w], np.float32), level):
            yield start, end
        elif is_unlike:
            yield start, minute


def _differs(watts: Watts, level: float) -> bool:
    """Whether any of the values is unknown, or further from a level than a copy of it would be."""
    return not np.allclose(watts, level, _COPY_SHARE, _COPY_WATTS)


def _whole_levels(watts: Watts) -> Watts:
    """Return the known values but those of the first and last level, which may reach further."""
    changes = np.flatnonzero(np.diff(np.nan_to_num(watts, nan=-1)))
    inner = watts[changes[0] + 2 : changes[-1]] if len(changes) else watts[:0]
    return inner[~np.isnan(inner)]


def _stored_level(house: House, key: str, minute: int) -> Span:
    """Return the minutes around one that have its value. If that is unknown, there are none."""
    start, end = minute - LONGEST_REST_MINUTES, minute + LONGEST_REST_MINUTES
    watts = read_minutes(house.blocks, key, start, end)
    others = start + np.flatnonzero(~np.isclose(watts, watts[minute - start], _ROUNDING, 0))
    before, after = others[others <= minute], others[others >= minute]
    return int(before.max(initial=start - 1)) + 1, int(after.min(initial=end))
