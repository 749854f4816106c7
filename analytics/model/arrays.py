"""Array types, and division where there may be no cases."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Counts = NDArray[Any]
Floats = NDArray[np.float64]


def ratio(part: ArrayLike, whole: ArrayLike, empty: float = np.nan) -> Floats:
    """part / whole for each element, or `empty` where whole is 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.equal(whole, 0), empty, np.divide(part, whole, dtype=np.float64))
