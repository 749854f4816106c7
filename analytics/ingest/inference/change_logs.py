"""Infers whether a series is a change log, which has a row only when its value changes.

In a change log a long silence means that the last value held. In sampled data it is an outage.
"""

from collections.abc import Sequence

import numpy as np

from ..base.api import Unit
from ..base.series import DAY, HOUR, MINUTE, Times, median_gap, regularity
from .intervals import LOOSE_TOLERANCE, REGULAR_SHARE
from .samples import SeriesSample

_MAX_REPEATED_SHARE = 0.02  # A log repeats a value only now and then, as after a restart.
_SLOWEST_POLL = 3 * MINUTE  # Irregular rows that are further apart are unlikely to be polls.
_SLOWEST_STATE_POLL = 5 * MINUTE  # the same for on and off, which repeat in a log too

# One series.
_MIN_SILENCE = HOUR / 2  # A silence is longer than this,
_SILENCE_GAPS = 5  # and than so many median gaps, so it is more than a few lost rows.
_IDLE_PARTS = 20  # The lowest twentieth of the range is standby.
_MIN_CASES = 5  # Fewer silences or idle rows could fit by chance.
_IDLE_SHARE = 0.8  # A log falls silent when idle, though its rows are mostly of use. Outages don't.

# Several series in the same rows.
_MIN_SHARED_SILENCES = 20  # Fewer could be outages, as is any that lasts over a day.
_MIN_LONE_CHANGE_SHARE = 0.5  # Most rows are written for the change of one series,
_MIN_CHANGED_SHARE = 0.98  # and nearly all for some change.
_NOISY_SHARE = 0.99  # A series that changes in every row is sampled noise.


def is_change_log(sample: SeriesSample, unit: Unit) -> bool:
    """Return whether a series of power or of states has rows only when its value changes."""
    gaps, values = np.diff(sample.times), sample.values
    if len(gaps) < 2:
        return False
    repeats = bool((np.diff(values) == 0).mean() > _MAX_REPEATED_SHARE)
    if unit == "state":  # In a wide table, a row for one column's change repeats the others.
        is_irregular = regularity(gaps, LOOSE_TOLERANCE) < REGULAR_SHARE
        return is_irregular and (not repeats or median_gap(gaps) > _SLOWEST_STATE_POLL)
    if repeats:
        return False
    is_idle = values[:-1] <= values.min() + np.ptp(values) / _IDLE_PARTS
    # However long it runs, samples of an appliance would find it idle twice in a row.
    never_idles_twice = is_idle.sum() >= _MIN_CASES and not (is_idle[1:] & is_idle[:-1]).any()
    if never_idles_twice and _is_irregular(gaps) and median_gap(gaps) > _SLOWEST_POLL:
        return True
    is_silence = gaps > max(_MIN_SILENCE, _SILENCE_GAPS * median_gap(gaps))
    if is_silence.sum() < (1 if _is_irregular(gaps) else _MIN_CASES):
        return False
    return bool(is_idle[is_silence].mean() > _IDLE_SHARE > is_idle.mean())


def is_shared_change_log(samples: Sequence[SeriesSample]) -> bool:
    """Return whether the series share their rows, each written because one of them changed."""
    if len(samples) < 2 or not all(np.array_equal(s.times, samples[0].times) for s in samples):
        return False
    gaps = np.diff(samples[0].times)
    silences = gaps[gaps > _SLOWEST_POLL]
    is_mostly_silent = 2 * silences.sum() >= gaps.sum()
    if len(silences) < _MIN_SHARED_SILENCES or not is_mostly_silent or silences.max() > DAY:
        return False
    changed = np.diff([sample.values for sample in samples]) != 0  # series × rows
    return bool(
        (changed.sum(axis=0) == 1).mean() > _MIN_LONE_CHANGE_SHARE
        and changed.any(axis=0).mean() > _MIN_CHANGED_SHARE
        and changed.mean(axis=1).max() < _NOISY_SHARE
        and _is_irregular(gaps)
    )


def _is_irregular(gaps: Times) -> bool:
    return regularity(gaps) < REGULAR_SHARE
