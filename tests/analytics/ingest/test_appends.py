"""Any way of cutting a record into appends at whole minutes gives what one import does."""

from datetime import UTC, datetime
from itertools import pairwise

import numpy as np
import pytest

from analytics.prepare import extended, new_house
from tests.analytics.ingest.uploads import at, read_one

START = datetime(2024, 1, 31, 12, tzinfo=UTC)  # so that a month ends on the way
MINUTES = 1500


def stamp(minute):
    return at(float(minute), "%Y-%m-%dT%H:%M:%S.%fZ", START)


def sampled(rng):
    times = np.flatnonzero(np.repeat(rng.random(MINUTES // 5) < 0.9, 30)) / 6
    rows = [(t, f"{stamp(t)},{rng.choice([0, 2.5])},{rng.random() / 9:.4f}") for t in times]
    return "time,a (kW),b (kW)", rows


def intervals(rng):
    times = [t for t in range(0, MINUTES, 15) if t < 200 or rng.random() < 0.8]
    return "time,a (kWh),b (Wh)", [(t, f"{stamp(t)},{rng.random():.3f},{t % 7}") for t in times]


def totals(rng, count):
    """A counter that is sometimes reset, unavailable, or falsely 0."""
    total = 50.0
    for n in range(count):
        luck = rng.random() if n > 20 else 1
        total = 0 if luck < 0.02 else total + rng.choice([0, 0.003, 0.01])
        yield 0 if 0.02 < luck < 0.05 else "unavailable" if 0.05 < luck < 0.08 else f"{total:.3f}"


def counters(rng):
    times = np.arange(0, MINUTES, rng.choice([0.4, 1, 5])).round(1) + 0.25
    rows = zip(times, totals(rng, len(times)), totals(rng, len(times)), strict=True)
    return "time,a (kWh),b (kWh)", [(t, f"{stamp(t)},{a},{b}") for t, a, b in rows]


def changes(rng):
    rows = []
    for name in ("a_power", "b_power", "c_energy"):
        times = np.cumsum([0, *rng.choice([0.2, 0.7, 3, 90], 80, p=[0.3, 0.3, 0.2, 0.2])]).round(1)
        watts = ["5", *rng.choice(["0", "60.5", "2000", "unavailable"], 80)]
        states = totals(rng, 81) if "energy" in name else watts
        rows += [(t, f"sensor.{name},{v},{stamp(t)}") for t, v in zip(times, states, strict=True)]
    return "entity_id,state,last_changed", rows


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("make", [sampled, intervals, counters, changes])
def test_appends_equal_one_import(make, seed):
    rng = np.random.default_rng(seed)
    header, rows = make(rng)
    whole = read_one([header, *(line for _, line in rows)])
    expected = new_house(whole.channels, whole.blocks, "UTC", 10)

    house, cuts = None, rng.integers(200, MINUTES, 4)
    for start, end in pairwise([0, *sorted({*cuts, *(cuts + 1), *(cuts + 15)}), np.inf]):
        if lines := [line for time, line in rows if start <= time < end]:
            previous = [each.channel for each in house.appliances] if house else ()
            part = read_one([header, *lines], previous=previous)
            if house:
                house = extended(house, part.channels, part.blocks, threshold_w=10)
            else:
                house = new_house(part.channels, part.blocks, "UTC", 10)

    for each in expected.appliances:
        assert house[each.key].channel == each.channel
        got, wanted = (
            one.watts(each.key, expected.start, expected.end) for one in (house, expected)
        )
        np.testing.assert_allclose(got, wanted, rtol=1e-5, atol=1e-4)
    np.testing.assert_array_equal(house.usage.on, expected.usage.on)
