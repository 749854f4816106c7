"""What a channel's readings cover: their span, energy, gaps, frozen values and stretches."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from ...model import clock
from ...model.blocks import Block, at_common_step, repeated
from ...model.channels import STRETCH_GAP_MINUTES, Stretch, merge_stretches
from ...model.readings import FROZEN_MINUTES, HELD_MINUTES
from ...model.spans import Span, Spans, true_spans

_COMMON_PERCENT = 5  # A step whose rows give no more of the minutes does not set the channel's.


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
    offset, step = clock.month_start(min(months)), blocks[0].step
    watts = np.full((clock.month_start(max(months) + 1) - offset) // step, np.nan, np.float32)
    for month, block in zip(months, blocks, strict=True):
        watts[(clock.month_start(month) - offset) // step :][: len(block.means)] = block.means
    is_known = ~np.isnan(watts)
    known = Spans(*(offset + edges * step for edges in true_spans(is_known)))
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


def mixed_stretches(
    months: Mapping[int, Block], steps: Collection[int], main_step: int
) -> tuple[Stretch, ...]:
    """Return the stretches of a channel whose rows had these steps, as its weights show them.

    `main_step` is the step of most of its rows. A few coarser rows must not make the whole
    channel coarse, so they are listed under its coarsest common step.
    """
    minutes, found = dict.fromkeys(steps, 0), []
    for month, block in months.items():
        row_steps = np.where(block.weights > 0, min(steps), 0)
        for step in steps:
            has_step = block.weights == np.float32(1 / step)
            minutes[step] += int(np.count_nonzero(has_step)) * block.step
            row_steps[has_step] = step
        for step in steps:
            edges = clock.month_start(month) + np.array(true_spans(row_steps == step)) * block.step
            found += [Stretch(*span, step) for span in Spans(*edges).joined(STRETCH_GAP_MINUTES)]
    total = sum(minutes.values())
    common = (step for step in steps if 100 * minutes[step] > _COMMON_PERCENT * total)
    coarsest = max([main_step, *common])
    return merge_stretches(each._replace(step=min(each.step, coarsest)) for each in found)
