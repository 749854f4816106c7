"""Finds the appliances that say most about another one.

The prediction paper (§3.4) suggests partitioning a large house, but gives no rule for it.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Floats, Mask
from .steps import States


class RelatedAppliances:
    """Ranks appliances by the mutual information between their state and a target's truth."""

    def __init__(self, states: Mapping[str, States]) -> None:
        self._states = states
        self._on = np.array([_bits(each.on) for each in states.values()])

    def ranked(self, target: str, m: int, split: int) -> list[str]:
        """Return the other appliances' keys, most informative first. Ties keep the house's order.

        The truth looks `m` steps ahead, and only the steps before `split` count.
        """
        own, keys = self._states[target], list(self._states)
        truth, trainable = own.truth(m), own.trainable(m, m, split)
        sides = [trainable & truth, trainable & ~truth]
        on = np.array([np.bitwise_count(self._on & _bits(side)).sum(axis=1) for side in sides])
        totals = np.array([[np.count_nonzero(side)] for side in sides])
        joint = np.array([on, totals - on], np.float64) / max(totals.sum(), 1)
        order = np.argsort(-_mutual_information(joint), kind="stable")
        return [keys[row] for row in order if keys[row] != target]


def _mutual_information(joint: Floats) -> Floats:
    """In nats, from joint probabilities of shape (2, 2, appliances). Rounded, so that ties tie."""
    independent = joint.sum(axis=0, keepdims=True) * joint.sum(axis=1, keepdims=True)
    lift = np.divide(joint, independent, out=np.ones_like(joint), where=joint > 0)
    return (joint * np.log(lift)).sum(axis=(0, 1)).round(12)


def _bits(mask: Mask) -> NDArray[np.uint64]:
    """Pack 64 steps into each word, so that they are counted together."""
    packed = np.packbits(mask)
    return np.pad(packed, (0, -len(packed) % 8)).view(np.uint64)
