"""The hard cases give the same minutes as a wide table, a long one, and a file per appliance."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from tests.analytics.ingest.uploads import START, at, channel, read_one, seen

NAN, EVE = np.nan, START - timedelta(hours=1)
AUTUMN, SPRING = datetime(2023, 10, 28, 23, tzinfo=UTC), datetime(2024, 3, 30, 23, tzinfo=UTC)


def wide(rows, unit):
    return [f"time,tv ({unit}),pc ({unit})", *(f"{time},{value},{value}" for time, value in rows)]


def long(rows, unit):
    lines = (f"{time},{name},{value}" for time, value in rows for name in ("tv", "pc"))
    return [f"time,appliance,value ({unit})", *lines]


def by_appliance(rows, unit):
    lines = (f"{name},{time},{value}" for name in ("tv", "pc") for time, value in rows)
    return [f"device,time,{unit}", *lines]


def files(rows, unit):
    lines = [f"time,{unit}", *(f"{time},{value}" for time, value in rows)]
    return {"tv.csv": lines, "pc.csv": lines}


def timed(values, step=1, start=START, spelling="%Y-%m-%d %H:%M"):
    pairs = values.items() if isinstance(values, dict) else enumerate(values)
    return [(at(n * step, spelling, start), value) for n, value in pairs]


def london(when):
    return when.astimezone(ZoneInfo("Europe/London")).strftime("%Y-%m-%d %H:%M")


LOADS = [50 + n % 7 * 10 for n in range(60)]
HALF_HOURS = np.repeat(LOADS, 30)
ROWS = timed(LOADS)
CASES = {  # rows, unit, the first instant, and each minute's watts
    "autumn": (timed(LOADS, 30, AUTUMN, london), "W", AUTUMN, HALF_HOURS),
    "autumn, newest first": (timed(LOADS, 30, AUTUMN, london)[::-1], "W", AUTUMN, HALF_HOURS),
    "autumn, hourly": (timed(LOADS, 60, AUTUMN, london), "Wh", AUTUMN, np.repeat(LOADS, 60)),
    "spring": (timed(LOADS, 30, SPRING, london), "W", SPRING, HALF_HOURS),
    "unsorted and repeated": (ROWS[1::2] + ROWS[::2] + ROWS[:9], "W", START, LOADS),
    "day first": (
        timed(LOADS, 30, START - timedelta(days=3), "%-d-%-m-%Y %H:%M"),
        "W",
        START - timedelta(days=3),
        HALF_HOURS,
    ),
    "milliseconds": (timed(LOADS, spelling=lambda t: f"{t.timestamp():.0f}000"), "W", START, LOADS),
    "silence": (
        timed({0: 0, 1: 0, 2: 1500, 2882: 0, 2883: 0}),
        "W",
        START,
        [0, 0] + [1500] * 3 + [NAN] * 2877 + [0, 0],
    ),
    "change log": (timed({0: 0, 600: 1000, 603: 0}), "W", START, [0] * 600 + [1000] * 3 + [0]),
    "false zero": (timed([3.737, "unavailable", 0, 3.746]), "kWh", START, [180] * 3),
    "reset": (timed([9.8, 0.0, 0.2], 60, EVE), "kWh", EVE, [0] * 60 + [200] * 60),
    "garbled": ([*ROWS[:9], ("2024-01-1", ""), *ROWS[9:]], "W", START, LOADS),
}


@pytest.mark.parametrize("shape", [wide, long, by_appliance, files])
@pytest.mark.parametrize("kind", CASES)
def test_a_hard_case_reads_alike_in_every_shape(kind, shape):
    rows, unit, start, watts = CASES[kind]
    recording = read_one(shape(rows, unit), timezone="Europe/London")
    assert channel(recording, "tv").start == start.timestamp() // 60
    np.testing.assert_allclose(seen(recording, "tv"), watts, rtol=1e-5)
