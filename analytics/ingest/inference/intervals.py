"""Infers the usual time between the rows of each series."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..base import limits
from ..base.api import Unit
from ..base.series import DAY, MINUTE, SECOND, Times, median_gap, regularity
from .samples import SeriesSample

REGULAR_SHARE = 0.6  # Rows come on a timer if this share of gaps is the median, as some get lost.
LOOSE_TOLERANCE = 0.4  # of the median gap: a poll may be this late, and a lost row is later

_MIN_OWN_GAPS = 10  # Fewer could be regular by chance.
_POOLED_GAPS = 2_000  # from each series, so that a busy one does not outvote the rest
_IRREGULAR_SHARE = 0.5  # If no more of the pooled gaps fit a step, there is none.
_MIN_GAPS_FOR_MODE = 20  # Among fewer, the commonest gap means nothing.
_MULTIPLES_SHARE = 0.95  # Lost rows leave gaps of whole steps, all but a few.
_DEFAULT_SECONDS = 60  # A reading without a step stands for its own minute.


def infer_row_seconds(samples: Sequence[SeriesSample], units: Sequence[Unit]) -> list[float]:
    """Return the seconds between rows for each of a house's samples, given the unit of each.

    A series with few or irregular rows takes the step of the others of the same variant.
    """
    gaps = [(every := each.times[1:] - each.times[:-1])[every > 0] for each in samples]

    @cache
    def shared(variant: str) -> tuple[float, float]:
        alike = (own for s, own in zip(samples, gaps, strict=True) if s.series.variant == variant)
        return _shared_step(np.concatenate([each[:_POOLED_GAPS] for each in alike]))

    return [
        sample.series.step_seconds
        or _own_step(own)
        or _borrowed_step(sample, unit, own, *shared(sample.series.variant))
        for sample, unit, own in zip(samples, units, gaps, strict=True)
    ]


def _own_step(gaps: Times) -> float | None:
    """The seconds between a series' rows, if they come on a timer."""
    is_regular = len(gaps) >= _MIN_OWN_GAPS and regularity(gaps) >= REGULAR_SHARE
    return median_gap(gaps) / SECOND if is_regular else None


def _borrowed_step(
    sample: SeriesSample, unit: Unit, gaps: Times, shared: float, fitting: float
) -> float:
    """An irregular series' step in seconds, from its earlier one and what `_shared_step` found."""
    if stored := sample.stored:
        return min(shared or np.inf, stored.row_seconds or stored.step * 60) or _DEFAULT_SECONDS
    is_lone_gap = len(gaps) < 2 and shared > limits.STEP_SECONDS
    is_irregular = is_lone_gap or (shared % (DAY // SECOND) and fitting <= _IRREGULAR_SHARE)
    if "Wh" not in unit and is_irregular:
        shared = min(shared, _DEFAULT_SECONDS)
    return shared or _DEFAULT_SECONDS


def _shared_step(gaps: Times) -> tuple[float, float]:
    """The seconds between rows, and the share of the gaps that fit that step.

    Where half of the rows are lost the median gap is two steps, so the commonest is tried first.
    """
    lengths, counts = np.unique(gaps, return_counts=True)
    if len(gaps) >= _MIN_GAPS_FOR_MODE and (commonest := int(lengths[counts.argmax()])) >= MINUTE:
        fitting = float((gaps % commonest == 0).mean())
        if fitting > _MULTIPLES_SHARE and commonest < median_gap(gaps):
            return commonest / SECOND, fitting
    return median_gap(gaps) / SECOND, regularity(gaps, LOOSE_TOLERANCE)
