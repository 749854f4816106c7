"""What a channel's readings cover: their span, energy, gaps and frozen values."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ...model import clock
from ...model.blocks import Block, at_common_step
from ...model.channels import STRETCH_GAP_MINUTES
from ...model.readings import FROZEN_MINUTES, HELD_MINUTES
from ...model.spans import Span, Spans, true_spans

_UNKNOWN = np.full(1, np.nan, np.float32)


@dataclass(frozen=True)
class Coverage:
    """The figures of one channel's import report."""

    spans: tuple[Span, ...] = ()  # that have readings, with gaps of up to a day bridged
    minutes: int = 0  # that are known
    kwh: float = 0
    gaps: int = 0  # that are too long for a sample to be held over them
    gap_minutes: int = 0
    frozen: int = 0  # spans of FROZEN_MINUTES or more at one value other than 0
    frozen_minutes: int = 0


def coverage(months: Mapping[int, Block]) -> Coverage:
    """Return the coverage of a channel's blocks, given by month. None of them may be empty."""
    if not months:
        return Coverage()
    order = sorted(months)
    blocks = at_common_step(months[month] for month in order)
    step, parts, edges = blocks[0].step, [], []
    # Months with no readings take no room: one unknown step stands for them.
    for _, run in groupby(range(len(order)), key=lambda n: order[n] - n):
        own = list(run)
        parts.append(np.concatenate([*(blocks[n].means for n in own), _UNKNOWN]))
        first = clock.month_start(order[own[0]])
        edges.append(first + np.array(true_spans(~np.isnan(parts[-1]))) * step)
    watts, known = np.concatenate(parts), Spans(*np.concatenate(edges, axis=1))
    total = np.add.reduce(watts, dtype=np.float64, where=~np.isnan(watts))
    silences = known.starts[1:] - known.ends[:-1]
    silences = silences[silences > HELD_MINUTES]
    starts, ends = true_spans((watts[1:] == watts[:-1]) & (watts[1:] != 0))
    still = (ends - starts + 1) * step
    still = still[still >= FROZEN_MINUTES]
    return Coverage(
        spans=tuple(known.joined(STRETCH_GAP_MINUTES)),
        minutes=int(known.lengths.sum()),
        kwh=float(total) * step / 60_000,
        gaps=len(silences),
        gap_minutes=int(silences.sum()),
        frozen=len(still),
        frozen_minutes=int(still.sum()),
    )
