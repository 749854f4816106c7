"""Where each appliance stands in the network of rules."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..model.days import DaySelection
from ..model.house import House
from .clusters import cluster


@dataclass(frozen=True)
class Node:
    """An appliance's position in the drawing."""

    key: str
    x: float  # on the unit circle
    y: float


def network_order(house: House) -> tuple[str, ...]:
    """Return the appliances' keys, each beside those it is used with, whatever the view."""
    return cluster(house, DaySelection(), "together").leaves


def ring(keys: Sequence[str]) -> tuple[Node, ...]:
    """Place keys clockwise from the top, evenly in height on each side so labels never meet."""
    half = (len(keys) + 1) // 2
    return tuple(
        Node(key, side * math.sqrt(1 - height**2), side * height)
        for side, of_side in ((1, keys[:half]), (-1, keys[half:]))
        for at, key in enumerate(of_side)
        for height in [1 - (2 * at + 1) / len(of_side)]
    )
