from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from analytics.describe.trace import Window, trace, wall_minute
from harness.houses import house_of, minute

ZONE, START = "Europe/London", minute("2024-03-20T05:07Z")


@pytest.fixture(scope="module")
def watts():
    values = np.random.default_rng(1).uniform(0, 500, 230 * 1440).astype(np.float32)
    values[5000:9000] = np.nan
    return values


@pytest.fixture(scope="module")
def house(watts):
    return house_of({"plug": watts}, START, ZONE)


@pytest.mark.parametrize(
    ("first", "last", "step"),
    [
        ("2024-03-23T10:03", "2024-03-24T02:00", 1),
        ("2024-03-31T00:00", "2024-03-31T04:00", 1),
        ("2024-10-27T00:00", "2024-10-27T04:00", 1),
        ("2024-03-21T10:03", "2024-04-05T02:20", 15),
        ("2024-08-01T10:03", "2024-11-01T02:20", 60),
        ("2024-01-01T00:00", "2025-01-01T00:00", 1440),
    ],
)
def test_every_level_equals_means_by_the_local_clock(house, watts, first, last, step):
    wanted = Window(*(wall_minute(datetime.fromisoformat(each)) for each in (first, last)))
    found = trace(house, ["plug"], wanted.within(Window.whole(house)))
    times = pd.to_datetime(START + np.arange(len(watts)), unit="m", utc=True)
    held = pd.Series(watts, times.tz_convert(ZONE).tz_localize(None), float).ffill(limit=2)
    means = held.groupby(held.index.floor(f"{step}min")).mean()
    steps = found.start + step * np.arange(found.values.shape[1])
    assert found.step == step
    assert steps[0] <= found.window.start and found.window.end <= steps[-1] + step
    expected = means.reindex(pd.to_datetime(steps, unit="m"))
    np.testing.assert_allclose(found.values[0], expected, rtol=1e-5)


def test_an_on_off_channel_shows_its_share_of_time_on():
    on = (np.arange(200 * 1440) % 1440 < 360).astype(float)
    house = house_of({"lamp": on}, facts={"lamp": {"is_state": True}})
    assert trace(house, ["lamp"], Window.whole(house)).values.tolist() == [[0.25] * 200]


@pytest.mark.parametrize(
    ("wanted", "shown"),
    [
        ((0, 50), (100, 150)),
        ((990, 1090), (900, 1000)),
        ((500, 501), (500, 510)),
        ((0, 5000), (100, 1000)),
    ],
)
def test_a_window_stays_inside_the_record(wanted, shown):
    assert Window(*wanted).within(Window(100, 1000)) == Window(*shown)
