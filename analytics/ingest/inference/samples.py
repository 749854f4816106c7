"""The sample of a series from which its unit, step and kind are inferred."""

from dataclasses import dataclass

import numpy as np

from ...model.channels import Channel
from ..base import limits, names
from ..base.series import DAY, RawSeries, Times, Values

# Two houses in one table repeat half of its times, and the repeated autumn hour far fewer.
_MIN_REPEATED_SHARE = 0.3
# A column of ids has about as many distinct values as a time has rows. Readings have far more.
_MAX_IDS_PER_ROW = 2


@dataclass(frozen=True, eq=False)
class SeriesSample:
    """Some thousands of consecutive readings of one series, in time order and without NaN."""

    series: RawSeries
    name: str  # of its channel, after any renaming
    stored: Channel | None  # on an append, how the house read this series earlier
    times: Times
    values: Values

    @property
    def peak(self) -> float:
        """The largest absolute value, in the file's own unit."""
        return float(np.abs(self.values).max(initial=0))

    @property
    def is_binary(self) -> bool:
        """Whether every value is 0 or 1."""
        return bool(np.isin(self.values, (0, 1)).all())

    @property
    def is_named_power(self) -> bool:
        """Whether its name in the file has the word "power"."""
        return "power" in names.words(self.series.source)

    @property
    def is_named_energy(self) -> bool:
        """Whether its name in the file has a word such as "energy" or "daily"."""
        return names.suggests_energy(self.series.source)


def is_rounded(values: Values, decimals: int) -> bool:
    """Return whether no value has more than this many decimals, to the precision of a float32."""
    rounded = values.round(decimals)
    return bool((np.abs(values - rounded) <= 1e-7 * np.abs(rounded)).all())


def is_identifier(sample: SeriesSample) -> bool:
    """Return whether whole numbers without a unit are serial, row or house numbers."""
    values = sample.values
    if sample.series.unit or sample.stored or (values != values.round()).any():
        return False
    if values.min() == values.max():
        return bool(values[0] > limits.WATTS)
    if np.ptp(sample.times) >= DAY and (np.abs(np.diff(values)) == 1).all() and values.min() <= 1:
        return bool(np.ptp(values) == len(values) - 1)
    return _numbers_houses(sample)


def _numbers_houses(sample: SeriesSample) -> bool:
    """Whether each time has several rows, which go through the same few values."""
    repeats = np.diff(sample.times) == 0
    if repeats.mean() < _MIN_REPEATED_SHARE or not np.diff(sample.values)[repeats].all():
        return False
    return bool(len(np.unique(sample.values)) * (1 - repeats.mean()) < _MAX_IDS_PER_ROW)
