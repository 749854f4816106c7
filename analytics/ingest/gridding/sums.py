"""Makes one channel of the sensors that were given one name.

Sources that run side by side are legs of one circuit, so a minute needs them all. Sources that take
turns, as when a plug is replaced, each count from their first reading to their last.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np

from ...errors import InputError
from ...model import clock
from ...model.blocks import Block, at_common_step
from ...model.channels import Channel
from ...model.spans import Span
from ...model.spelling import listed, matched
from .gridder import Gridded

Months = dict[int, bytes]  # one channel's packed blocks

_TOGETHER_MINUTES = 60  # Legs begin within so long of each other,
_SHARED_SHARE = 0.5  # or else all report for over this share of the record.
_SAME_LOAD = 0.02  # Sources that take turns, and are this close while both report, see one load.


def source_spans(parts: Sequence[Gridded], stored: Channel | None) -> dict[str, Span]:
    """Return the minutes from each source's first reading to its last, in all uploads so far."""
    spans: dict[str, list[Span]] = defaultdict(list)
    for part in parts:
        spans[part.sensor.series.source] += part.covered.spans
    if stored:
        sources = matched([each.name for each in stored.sources], {name: name for name in spans})
        for each in stored.sources:
            span = (each.start, each.end) if each.end else (stored.start, stored.end)
            spans[sources.get(each.name, each.name)].append(span)
    return {
        source: (min(own)[0], max(end for _, end in own)) if own else (0, 0)
        for source, own in sorted(spans.items())
    }


def are_legs(spans: Mapping[str, Span], stored: Channel | None) -> bool:
    """Return whether sources with these spans run side by side, and do not take turns."""
    starts, ends = zip(*([span for span in spans.values() if span[1]] or [(0, 0)]), strict=True)
    first = min(*starts, stored.start if stored else starts[0])
    last = max(*ends, stored.end if stored else 0)
    shared = min(ends) - max(starts)
    begin_together = max(starts) - first <= _TOGETHER_MINUTES and shared > 0
    return len(spans) > 1 and (begin_together or shared > _SHARED_SHARE * (last - first))


def merged(parts: Sequence[Gridded], stored: Channel | None) -> Months:
    """Return one channel's blocks: a source's sensors are overlaid, and sources are summed."""
    spans = source_spans(parts, stored)
    if len(parts) == len(spans) == 1:
        return parts[0].blocks
    if len({part.sensor.unit == "state" for part in parts}) > 1:
        raise InputError(f"{parts[0].sensor.name} cannot be both on/off states and power.")
    # A source that the channel has never had replaces those that this upload lacks.
    present = {part.sensor.series.source for part in parts}
    is_replaced = stored and 0 < len(stored.sources) < len(spans)
    spans = {source: span for source, span in spans.items() if source in present or not is_replaced}
    take_turns = len(spans) > 1 and not are_legs(spans, stored)
    months = {}
    for month in sorted({month for part in parts for month in part.blocks}):
        layers = {source: [Block.empty(month)] for source in spans}
        # On a tie the last wins, and power says more than energy that was rounded.
        for part in sorted(parts, key=lambda part: "Wh" not in part.sensor.unit):
            if month in part.blocks:
                layers[part.sensor.series.source].append(Block.unpack(part.blocks[month]))
        whole = at_common_step(reduce(Block.overlaid, each) for each in layers.values())
        block = _in_turn(whole, list(spans.values()), month) if take_turns else _added(whole)
        if block.weights.any():
            means = block.means.clip(max=1) if parts[0].sensor.unit == "state" else block.means
            months[month] = Block(means, block.weights, block.step).pack()
    if not months and not all(part.sensor.stored for part in parts):
        raise InputError(f"{listed(list(spans))} share no minute, so they cannot be summed.")
    return months


def _added(blocks: Sequence[Block]) -> Block:
    weights = np.stack([each.weights for each in blocks]).min(axis=0)
    return Block(np.sum([each.means for each in blocks], axis=0), weights, blocks[0].step)


def _in_turn(blocks: Sequence[Block], spans: Sequence[Span], month: int) -> Block:
    """The sum of the sources that are in use in each minute."""
    blocks = [each.by_minute() for each in blocks]
    minutes = np.arange(clock.month_start(month), clock.month_start(month + 1))
    in_use = np.array([(start <= minutes) & (minutes < end) for start, end in spans])
    watts = np.array([each.means for each in blocks])
    weights = np.where(in_use, [each.weights for each in blocks], np.inf).min(axis=0)
    weights[~in_use.any(axis=0)] = 0
    lowest, highest = np.fmin.reduce(watts), np.fmax.reduce(watts)
    means = np.where(np.isclose(lowest, highest, _SAME_LOAD), highest, np.nansum(watts, axis=0))
    return Block(np.where(weights > 0, means, np.nan).astype("f4"), weights.astype("f4"))
