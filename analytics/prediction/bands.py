"""The SPMM's energy model (P §2.2.2): the last three bands give the likeliest next one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..model.grid import Watts
from .steps import Mask

HISTORY = 3
ON_BANDS = 8


def default_bands(off_w: float | None, on_watts: Watts) -> tuple[float, ...]:
    """The median off power, and evenly spaced mid-quantiles of on power."""
    shares = (np.arange(ON_BANDS) + 0.5) / ON_BANDS
    bands = np.quantile(np.sort(on_watts), shares).tolist() if len(on_watts) else []
    return tuple(sorted({*bands, *([] if off_w is None else [off_w])})) or (0.0,)


def nearest_band(watts: Watts, bands: NDArray[np.float64]) -> NDArray[np.uint8]:
    """Each step's band number: the lower on a tie, and len(bands) where unknown."""
    nearest = np.isnan(watts).view(np.uint8) * np.uint8(len(bands))
    for middle in ((bands[1:] + bands[:-1]) / 2).astype(np.float32):
        nearest += watts > middle
    return nearest


@dataclass(frozen=True, eq=False)
class BandModel:
    bands: NDArray[np.float64]
    likeliest: NDArray[np.uint8]  # the next band, by the last three read as digits

    @classmethod
    def fit(cls, watts: Watts, levels: tuple[float, ...]) -> "BandModel":
        """Of equally likely bands, the lowest wins. An unseen history repeats its last band."""
        bands, base = np.array(levels), len(levels) + 1
        runs = _runs(nearest_band(watts, bands), base, HISTORY + 1)
        seen = np.bincount(runs, minlength=base ** (HISTORY + 1)).reshape((base,) * (HISTORY + 1))
        for axis in range(seen.ndim):
            seen.swapaxes(0, axis)[-1] = 0  # runs with an unknown step
        likeliest = np.where(seen.any(axis=-1), seen.argmax(axis=-1), np.arange(base))
        return cls(bands, likeliest.astype(np.uint8).ravel())

    def predict(self, watts: Watts, said_on: Mask) -> Watts:
        """The next step's watts, at each of the last len(said_on) steps."""
        recent = nearest_band(watts[-len(said_on) - HISTORY :], self.bands)
        history = _runs(recent, len(self.bands) + 1, HISTORY)[-len(said_on) :]
        levels = np.append(self.bands, np.nan).astype(np.float32)
        return levels.take(self.likeliest.take(history) * said_on)


def _runs(numbers: NDArray[np.uint8], base: int, length: int) -> NDArray[np.int32]:
    """The band numbers that end at each step, as digits. Steps before the first are unknown."""
    padded = np.pad(numbers, (length - 1, 0), constant_values=base - 1)
    runs = np.zeros(len(numbers), np.int32)
    for place in range(length):
        runs *= base
        runs += padded[place : place + len(numbers)]
    return runs
