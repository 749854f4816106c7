"""Array types, and division where there may be no cases."""

from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

Counts = NDArray[Any]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

Watts = NDArray[np.float32]
"""Mean power in each minute or step. NaN is unknown, which is never read as off."""


@overload
def ratio(part: float, whole: float, empty: float = ...) -> float: ...
@overload
def ratio(part: ArrayLike, whole: ArrayLike, empty: float = ...) -> Floats: ...
def ratio(part: ArrayLike, whole: ArrayLike, empty: float = np.nan) -> Floats | float:
    """Return part / whole for each element, or `empty` where whole is 0."""
    if isinstance(part, (int, float)) and isinstance(whole, (int, float)):
        return part / whole if whole else empty  # a plain float, and far faster than numpy
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.equal(whole, 0), empty, np.divide(part, whole, dtype=np.float64))


def known_mean(values: Floats, axis: int) -> Floats:
    """Return the mean along an axis of the values that are not NaN, or NaN with none."""
    is_known = ~np.isnan(values)
    return ratio(np.where(is_known, values, 0).sum(axis), is_known.sum(axis))
