from itertools import product

import numpy as np
import pytest

from analytics.flexibility.schedule import Delayable, schedule
from analytics.flexibility.ties import Tie
from analytics.model.spans import Spans

OPENS, CLOSES, END = 5, 9, 20
DAY, WINDOW = Spans(np.array([0]), np.array([END])), Spans(np.array([OPENS]), np.array([CLOSES]))
OVERLAP = Tie("a", "b", 18, 1, 1, "a", ("a",))


def delayable(rng, count):
    edges = np.sort(rng.choice(np.arange(1, 15), 2 * count, replace=False))
    return Delayable(Spans(edges[::2], edges[1::2]), np.full(count, rng.integers(0, 8)))


def brute_force(appliances, tied):
    """Every allowed schedule, by its minutes left in the window and then its total delay."""
    runs = [
        (key, int(start), int(end), int(limit))
        for key, each in appliances.items()
        for start, end, limit in zip(*vars(each.activations).values(), each.limits, strict=True)
    ]
    group = list(range(len(runs)))
    for (i, a), (j, b) in product(enumerate(runs), repeat=2):
        if tied and a[0] != b[0] and a[1] < b[2] and b[1] < a[2]:
            group = [group[i] if each == group[j] else each for each in group]

    def allowed(delays):
        moved = [(run[1] + d, run[2] + d) for run, d in zip(runs, delays, strict=True)]
        for i, run in enumerate(runs):
            mates = [j for j in range(len(runs)) if group[j] == group[i]]
            began_early = min(runs[j][1] for j in mates) < OPENS
            is_short = all(moved[j][1] <= OPENS for j in mates)
            is_clear = all(moved[j][0] >= CLOSES for j in mates)
            if (
                any(delays[j] != delays[i] for j in mates)
                or moved[i][1] > END
                or (i and runs[i - 1][0] == run[0] and moved[i][0] < moved[i - 1][1])
                or (delays[i] and began_early and not (is_short or is_clear))
            ):
                return False
        return True

    def cost(delays):
        moved = [(run[1] + d, run[2] + d) for run, d in zip(runs, delays, strict=True)]
        return sum(max(0, min(b, CLOSES) - max(a, OPENS)) for a, b in moved), sum(delays)

    return min(filter(allowed, product(*(range(run[3] + 1) for run in runs))), key=cost)


@pytest.mark.parametrize("tied", [False, True])
def test_schedules_equal_brute_force(tied):
    moved = 0
    for seed in range(250):
        rng = np.random.default_rng(seed)
        count = rng.integers(1, 4)
        appliances = {"a": delayable(rng, count), "b": delayable(rng, 4 - count)}
        delays = np.concatenate(
            [*schedule(appliances, [OVERLAP] * tied, DAY, WINDOW).delays.values()]
        )
        assert tuple(delays) == brute_force(appliances, tied), seed
        moved += delays.any()
    assert moved > 60
