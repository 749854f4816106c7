"""Where each appliance stands in the network of rules."""

import math
from dataclasses import dataclass

from analytics.associations.clusters import cluster
from analytics.associations.days import DaySelection
from analytics.house import House


@dataclass(frozen=True)
class Node:
    key: str
    x: float  # on the unit circle, so (x, y) is also the direction in which to set its label
    y: float


def network_layout(house: House) -> tuple[Node, ...]:
    """Every mined appliance on a ring, clockwise from the top, beside those it is used with.

    It depends on the house alone, so that nodes stay still as hours and filters change. Unlike a
    force layout, a ring never puts one label over another.
    """
    keys = cluster(house, DaySelection(), "together").leaves
    turn = math.tau / len(keys)
    return tuple(Node(key, math.sin(at * turn), math.cos(at * turn)) for at, key in enumerate(keys))
