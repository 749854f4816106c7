"""What a channel's readings cover: their span, energy, gaps and frozen values."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...model import clock
from ...model.blocks import Block, at_common_step, repeated
from ...model.channels import STRETCH_GAP_MINUTES
from ...model.readings import FROZEN_MINUTES, HELD_MINUTES
from ...model.spans import Span, Spans, true_spans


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
    blocks = at_common_step(months.values())
    step, means = blocks[0].step, dict(zip(months, (each.means for each in blocks), strict=True))
    # Months with no readings take no room: one unknown step stands for them.
    runs = Spans.of((month, month + 1) for month in months)
    gap = np.full(1, np.nan, np.float32)
    parts = [np.concatenate([*(means[month] for month in range(*run)), gap]) for run in runs]
    edges = [
        clock.month_start(first) + np.array(true_spans(~np.isnan(part))) * step
        for (first, _), part in zip(runs, parts, strict=True)
    ]
    watts, known = np.concatenate(parts), Spans(*np.concatenate(edges, axis=1))
    is_known = ~np.isnan(watts)
    silences = known.starts[1:] - known.ends[:-1]
    silences = silences[silences > HELD_MINUTES]
    starts, ends = true_spans((watts[1:] == watts[:-1]) & (watts[1:] != 0))
    still = (ends - starts + 1) * step
    still = still[still >= FROZEN_MINUTES]
    return Coverage(
        spans=tuple(known.joined(STRETCH_GAP_MINUTES)),
        minutes=int(known.lengths.sum()),
        # Summed by the minute, so that rounding does not depend on the blocks' step.
        kwh=float(repeated(watts[is_known], step).sum(dtype=np.float64)) / 60_000,
        gaps=len(silences),
        gap_minutes=int(silences.sum()),
        frozen=len(still),
        frozen_minutes=int(still.sum()),
    )
