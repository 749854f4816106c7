"""Joins totals that follow one another, as a replaced meter's do, or those of a file a month."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ...model.channels import TOTAL_KINDS
from ...model.spelling import listed
from ..base.buffer import ReadingBuffer
from ..base.context import ImportContext
from ..base.series import DAY
from .samples import SeriesSample
from .sensor import Sensor

_HANDOVER = DAY  # Both meters may report for so long.


def follow_one_another(samples: Sequence[SeriesSample], buffer: ReadingBuffer) -> bool:
    """Return whether there are several series, and each ends before the next begins."""
    sampled = [(each.times[0], each.times[-1]) for each in samples if len(each.times)]
    if len(samples) < 2 or len(sampled) < len(samples) or not _are_apart(sampled):
        return False
    wholes = (buffer.whole(each.series)[0] for each in samples)
    return _are_apart([(times[0], times[-1]) for times in wholes])


def _are_apart(spans: Sequence[tuple[int, int]]) -> bool:
    return all(
        end - next_start <= min(_HANDOVER, (end - start) / 10, (next_end - next_start) / 10)
        for (start, end), (next_start, next_end) in pairwise(sorted(spans))
    )


def with_totals_joined(
    sensors: list[Sensor],
    samples: Sequence[SeriesSample],
    buffer: ReadingBuffer,
    context: ImportContext,
) -> list[Sensor]:
    """Return the sensors, with totals that follow one another under the name of the last.

    That is the name which later uploads will have. `samples` has one for each sensor.
    """
    totals = {
        sensor.series: sample
        for sensor, sample in zip(sensors, samples, strict=True)
        if sensor.kind in TOTAL_KINDS and not sensor.direction
    }
    own = list(totals.values())
    is_settled = any(each.stored or each.name != each.series.source for each in own)
    if is_settled or len({each.name for each in own}) < 2 or not follow_one_another(own, buffer):
        return sensors
    names = list(dict.fromkeys(each.name for each in sorted(own, key=lambda each: each.times[0])))
    context.assume(f"These follow one another, so they are read as one total: {listed(names)}.")
    return [replace(each, name=names[-1]) if each.series in totals else each for each in sensors]
