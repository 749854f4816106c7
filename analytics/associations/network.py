"""Where each appliance stands in the network of rules."""

import math
from dataclasses import dataclass

from analytics.associations.clusters import cluster
from analytics.associations.days import DaySelection
from analytics.house import House


@dataclass(frozen=True)
class Node:
    key: str
    x: float  # on the unit circle
    y: float


def network_layout(house: House) -> tuple[Node, ...]:
    """Every mined appliance on a ring, clockwise from the top, beside those it is used with.

    It depends on the house alone, so that nodes stay still as hours and filters change. Each side
    is spaced evenly in height, so that no label lies over another.
    """
    keys = cluster(house, DaySelection(), "together").leaves
    half = (len(keys) + 1) // 2
    return tuple(
        Node(key, side * math.sqrt(1 - height**2), side * height)
        for side, of_side in ((1, keys[:half]), (-1, keys[half:]))
        for at, key in enumerate(of_side)
        for height in [1 - (2 * at + 1) / len(of_side)]
    )
