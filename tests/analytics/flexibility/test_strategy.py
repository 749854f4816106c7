import numpy as np
import pytest

from analytics.flexibility.plan import EventWindow, Strategy
from analytics.flexibility.strategy import apply_strategy


def from_17h(kw, strategy):
    """The reduction from 17:00 on, of a 3 kW unit that draws `kw` from then."""
    table = np.zeros((1, 24))
    table[0, 17 : 17 + len(kw)] = kw
    return apply_strategy(table, 3, EventWindow(), strategy)[0, 17:].tolist()


@pytest.mark.parametrize(
    ("kw", "strategy", "reduction"),
    [
        ([3, 3, 3], Strategy(), [1.5, 1.5, 1.5, -3, -1.5, 0, 0]),
        ([1, 1.5, 1], Strategy(), [0] * 7),  # It ran less than half of the time anyway.
        ([3, 0, 0], Strategy(), [1.5, -1.5, 0, 0, 0, 0, 0]),  # It catches up between its pauses.
        ([1, 1, 1, 1, 1], Strategy(100), [1, 1, 1, -2, -1, 0, 0]),
        ([1, 1, 1], Strategy(100, 120), [1, 1, 1, -0.75, -1.5, -0.75, 0]),
        ([1, 1, 1, np.nan], Strategy(100), [1, 1, 1, 0, -3, 0, 0]),
        ([3, 3, 3], Strategy(0), [0] * 7),
    ],
)
def test_an_evening_worked_out_by_hand(kw, strategy, reduction):
    assert from_17h(kw, strategy) == pytest.approx(reduction)


def thermostat(kw, full_kw, window, cycling):
    """A plain second way: it runs all that it may while it owes energy."""
    reduction, owed = np.zeros(48), 0
    for since in range(48):
        at = (window.start // 30 + since) % 48
        most = full_kw * (1 - cycling / 100 if since < window.length // 30 else 1)
        ran = min(most, kw[at] + owed)
        reduction[at], owed = kw[at] - ran, owed + kw[at] - ran
    return reduction


@pytest.mark.parametrize("seed", range(20))
def test_energy_is_kept_and_the_load_stays_between_nothing_and_full_power(seed):
    rng = np.random.default_rng(seed)
    start, cycling = 30 * int(rng.integers(48)), int(rng.integers(101))
    window = EventWindow(start, (start + 30 * int(rng.integers(1, 13))) % 1440)
    kw = rng.uniform(0, 4, (5, 48))
    kw[0] = rng.uniform(3.9, 4, 48)  # so that it cannot make up all that it would miss
    for release in (int(rng.integers(1, 241)), 0):
        reduction = apply_strategy(kw, 4, window, Strategy(cycling, release))
        assert reduction.sum(axis=1) == pytest.approx(0, abs=1e-9)
        assert -1e-9 < (kw - reduction).min() <= (kw - reduction).max() < 4 + 1e-9
    for day in range(1, 5):
        assert reduction[day] == pytest.approx(thermostat(kw[day], 4, window, cycling))
