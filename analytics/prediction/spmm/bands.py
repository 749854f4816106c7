"""The SPMM's energy model: a Markov chain over power bands (the prediction paper, §2.2.2)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...model.arrays import Floats, Mask, Watts

ORDER = 3  # past steps that predict the next, as in the paper
ON_BANDS = 8  # by default: more would leave each history few cases to learn from


def default_bands(off_w: float | None, on_watts: Watts) -> tuple[float, ...]:
    """Return rising bands in watts: the off power, and evenly spaced quantiles of `on_watts`."""
    shares = (np.arange(ON_BANDS) + 0.5) / ON_BANDS
    bands = np.quantile(np.sort(on_watts), shares).tolist() if len(on_watts) else []
    return tuple(sorted({*bands, *([] if off_w is None else [off_w])})) or (0.0,)


def nearest_band(watts: Watts, bands: Floats) -> NDArray[np.uint8]:
    """Return the index of each step's nearest band: the lower on a tie, and len(bands) at NaN."""
    nearest = np.isnan(watts).view(np.uint8) * np.uint8(len(bands))
    for middle in ((bands[1:] + bands[:-1]) / 2).astype(np.float32):
        nearest += watts > middle
    return nearest


@dataclass(frozen=True, eq=False)
class BandModel:
    """The most likely next band of one appliance, given its last ORDER bands."""

    bands: Floats  # rising watts
    likeliest: NDArray[np.uint8]  # the index of the next band, for each code of a history

    @classmethod
    def fit(cls, watts: Watts, levels: tuple[float, ...]) -> BandModel:
        """Count the transitions in the training `watts`, rounded to the bands `levels`.

        Of equally likely bands, the lowest wins. An unseen history repeats its last band.
        """
        bands, base = np.array(levels), len(levels) + 1
        codes = _encode_histories(nearest_band(watts, bands), base, ORDER + 1)
        counts = np.bincount(codes, minlength=base ** (ORDER + 1)).reshape((base,) * (ORDER + 1))
        for axis in range(counts.ndim):
            counts.swapaxes(0, axis)[-1] = 0  # histories with an unknown step
        likeliest = np.where(counts.any(axis=-1), counts.argmax(axis=-1), np.arange(base))
        return cls(bands, likeliest.astype(np.uint8).ravel())

    def predict(self, watts: Watts, predicted_on: Mask) -> Watts:
        """Return the next step's watts, at each of the last len(predicted_on) steps of `watts`.

        Where the state prediction `predicted_on` is off, this is the lowest band.
        """
        recent = nearest_band(watts[-len(predicted_on) - ORDER :], self.bands)
        history = _encode_histories(recent, len(self.bands) + 1, ORDER)[-len(predicted_on) :]
        levels = np.append(self.bands, np.nan).astype(np.float32)
        return levels.take(self.likeliest.take(history) * predicted_on)


def _encode_histories(numbers: NDArray[np.uint8], base: int, length: int) -> NDArray[np.int32]:
    """Read the `length` band indices that end at each step as the digits of one number."""
    padded = np.pad(numbers, (length - 1, 0), constant_values=base - 1)
    codes = np.zeros(len(numbers), np.int32)
    for place in range(length):
        codes *= base
        codes += padded[place : place + len(numbers)]
    return codes
