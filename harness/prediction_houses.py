"""Houses for the prediction tests: the prediction paper's two from ECO, and simulated series."""

from datetime import date
from functools import cache

import numpy as np

from analytics.prediction.settings import SpmmSettings
from analytics.prediction.spmm import evaluate
from harness.houses import house_of, real_house
from harness.literal_spmm import LiteralSpmm

ECO = {
    "ECO 1": ("01", date(2012, 11, 1), ("fridge", "dryer", "washing_machine", "freezer")),
    "ECO 2": (
        "02",
        date(2012, 10, 6),
        ("dishwasher", "air_exhaust", "fridge", "freezer", "lamp", "tv", "stereo"),
    ),
}


def eco(name):
    """Return an ECO house with the paper's appliances, on above 10 W, and the paper's split."""
    number, split, only = ECO[name]
    return real_house(f"eco/{number}_plugs_csv.zip", threshold_w=10, only=only), split


def spells(rng, length, on, off):
    """Return `length` states, off and on by turns for random times up to `off` and `on` steps."""
    lengths = np.column_stack([rng.integers(1, off + 1, length), rng.integers(1, on + 1, length)])
    return np.repeat(np.tile([False, True], length), lengths.ravel())[:length]


def random_series(seed, appliances=4, length=400):
    """Return {name: watts each minute}, with gaps too long to be filled (3 minutes or more)."""
    rng, series = np.random.default_rng(seed), {}
    for name in "abcdefghijkl"[:appliances]:
        on = spells(rng, length, *rng.integers(1, 12, 2))
        watts = np.where(on, rng.choice([20, 45, 50, 90], length), rng.choice([1, 2], length)) * 1.0
        for start in rng.integers(5, length - 20, 2):
            watts[start : start + rng.integers(3, 9)] = np.nan
        series[name] = watts
    return series


def home(days=12, seed=0):
    """Return {name: watts each minute} for a cycling fridge, a tv, its amplifier and a kettle."""
    rng, length = np.random.default_rng(seed), days * 1440
    tv = spells(rng, length, 120, 300)
    return {
        "fridge": np.where(np.arange(length) % 47 < 17, 80.0, 1.0),
        "tv": np.where(tv, rng.normal(120, 5, length), 2.0),
        "amp": np.where(tv, rng.normal(40, 12, length).clip(15), 1.0),
        "kettle": np.where(spells(rng, length, 3, 400), 2000.0, 0.5),
    }


@cache
def small_spmm():
    """Return a house of three random appliances, its SPMM, and the literal model of it."""
    house = house_of(random_series(3, appliances=3))
    series = {key: house.watts(key, house.start, house.end) for key in "abc"}
    return house, evaluate(house, SpmmSettings()), LiteralSpmm(series, 240)
