"""Related groups: the few appliances that say most about a target (after P §3.4)."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from .steps import Mask, States


class Relations:
    """Ranks appliances by the mutual information of their state with a target's truth."""

    def __init__(self, states: Mapping[str, States]) -> None:
        self._keys = list(states)
        self._on = np.array([_bits(each.on) for each in states.values()])

    def ranked(self, target: str, truth: Mask, learnable: Mask) -> list[str]:
        """The other appliances, most telling first. Ties keep the house's order."""
        sides = [learnable & truth, learnable & ~truth]
        on = np.array([np.bitwise_count(self._on & _bits(side)).sum(axis=1) for side in sides])
        totals = np.array([[np.count_nonzero(side)] for side in sides])
        joint = np.array([on, totals - on], np.float64) / max(totals.sum(), 1)
        independent = joint.sum(axis=0, keepdims=True) * joint.sum(axis=1, keepdims=True)
        ratio = np.divide(joint, independent, out=np.ones_like(joint), where=joint > 0)
        information = (joint * np.log(ratio)).sum(axis=(0, 1)).round(12)
        order = np.argsort(-information, kind="stable")
        return [self._keys[row] for row in order if self._keys[row] != target]


def _bits(mask: Mask) -> NDArray[np.uint64]:
    packed = np.packbits(mask)
    return np.pad(packed, (0, -len(packed) % 8)).view(np.uint64)
