"""The day-ahead model on real homes: groups beside the ten-day mean, single homes beside Chronos.

The model's settings were chosen on the days before those that are scored here. For Chronos, set
CHRONOS_PYTHON to a Python that has `chronos-forecasting`. CHRONOS_CACHE may name a folder in which
its answers are kept.
"""

import hashlib
import math
import os
import subprocess
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analytics.api import read, read_houses
from analytics.model.arrays import Floats
from analytics.model.clock import to_day
from analytics.model.peak_days import PeakDays, Ranking, window_mean
from analytics.prediction.day_ahead.backtest import on_peak_days, score, scored_hours
from analytics.prediction.day_ahead.degrees import Degrees
from analytics.prediction.day_ahead.group import Member, group_outlook
from analytics.prediction.day_ahead.model import Forecast, forecast
from analytics.prediction.day_ahead.ranges import LEVELS
from analytics.prediction.steps import TRAINING_SHARE
from benchmarks.timing import Table, milliseconds
from harness.event_houses import write_realigned_london
from harness.real_data import FOLDER
from harness.simulated_groups import simulated_group

EVENING = np.isin(range(24), (17, 18, 19))
DAYS_A_HOME = 20  # on which Chronos is asked, evenly spread
CONTEXT_HOURS = 2048  # the most that it takes
ERRORS = "Error, all days", "Peak days", "Peak days, 17:00 to 20:00"
COLUMNS = "Days", "Of which peak", *ERRORS, "In range", "On peak days"
MONDAY = date(2024, 1, 1)  # on which a simulated record starts
# The first day of its weather, which is in July, or in December for cooling
FIRST_DAYS = {"London": 200, "Smart* B": 200, "REFIT 3": 290, "Fontana": 150}

SOURCES: dict[str, tuple[str, dict[str, Any]]] = {
    "Fontana": (
        "meters/fontana_17_homes.csv.gz",
        {"weather": FOLDER / "meters/fontana_weather.csv.gz", "meters_are_houses": True},
    ),
    # Only its weather is taken from here, as its load is out of step with that.
    "London": ("meters/london_mean_home.csv.gz", {"timezone": "Europe/London"}),
    "REFIT": (
        "refit/twelve_homes.zip",
        {"weather": FOLDER / "refit/weather.csv.gz", "timezone": "Europe/London"},
    ),
    "Smart* B": (
        "smartstar/HomeB-meter1_2014.csv.gz",
        {"weather": FOLDER / "smartstar/weather_2014.csv.gz", "timezone": "America/New_York"},
    ),
    "REFIT 3": (
        "refit/house_3_hourly.csv.gz",
        {"timezone": "Europe/London", "source_timezone": "UTC"},
    ),
} | {
    f"OPSD {number}": (f"opsd/residential_{number}.csv.gz", {"timezone": "Europe/Berlin"})
    for number in (1, 2, 4)
}
SINGLE = ("Fontana", "Smart* B", "REFIT 3", "OPSD 1", "OPSD 2", "OPSD 4")


@cache
def homes(source: str) -> list[Member]:
    file, options = SOURCES[source]
    houses = read_houses(FOLDER / file, **options).values()
    return [Member.of(each._subject.house) for each in houses]


def group_row(name: str, members: list[Member], ranking: Ranking, split: date | None = None) -> Any:
    found = group_outlook(members, split)
    assert found is not None
    made, measure = found.outlook.forecast, found.outlook.celsius
    if ranking == "highest":
        measure = window_mean(made.actual_kw, PeakDays().window)
    on_peak = on_peak_days(scored := scored_hours(made), ranking, measure)
    every, peak, evening = (score(made, each) for each in (scored, on_peak, on_peak & EVENING))
    ratios = (f"{each.error_ratio:.2f}" for each in (every, peak, evening))
    held = (f"{each.in_range:.0%}" for each in (every, peak))
    return [name, every.days, f"{peak.days} {ranking}", *ratios, *held]


def groups(folder: Path) -> Table:
    realigned = read(write_realigned_london(folder)[0], timezone="Europe/London")
    london = [Member.of(realigned._subject.house)]
    fontana, opsd = homes("Fontana"), [homes(f"OPSD {each}")[0] for each in (1, 2, 4)]
    rows = [
        group_row("Fontana, 17 homes", fontana, "hottest"),
        group_row("Fontana, the first 8", fontana[:8], "hottest"),
        group_row("Fontana, the last 9", fontana[8:], "hottest"),
        group_row("London's mean home", london, "coldest", date(2013, 2, 5)),
        group_row("London's mean home", london, "hottest", date(2013, 2, 5)),
        group_row("REFIT, 12 homes' appliances", homes("REFIT"), "coldest", date(2014, 12, 25)),
        group_row("OPSD, 3 homes, no temperature", opsd, "highest", date(2016, 8, 17)),
    ]
    return Table(["Group", *COLUMNS], rows)


def simulated_year(source: str, warmer: float, equipment: str, count: int, seed: int = 0) -> Member:
    """A group in a year of a source's weather, from its off season on."""
    hours = pd.Series(homes(source)[0].celsius[:365].ravel()).interpolate(limit_direction="both")
    celsius = np.roll(hours.to_numpy().reshape(-1, 24), -FIRST_DAYS[source], axis=0) + warmer
    kw = simulated_group(celsius, [equipment], count, seed)
    return Member("UTC", to_day(MONDAY), kw, celsius)


def simulated_row(name: str, source: str, warmer: float, equipment: str, count: int) -> Any:
    """It is scored after the first 30 days."""
    ranking: Ranking = "hottest" if equipment == "cooling" else "coldest"
    group = [simulated_year(source, warmer, equipment, count)]
    return group_row(f"{count} homes, {equipment}, {name}", group, ranking, MONDAY + timedelta(30))


def simulated_groups() -> Table:
    rows = [
        simulated_row("London", "London", 0, "resistance", 30),
        simulated_row("London", "London", 0, "heat pump", 100),
        simulated_row("Massachusetts", "Smart* B", 0, "resistance", 100),
        simulated_row("Massachusetts", "Smart* B", 0, "heat pump", 200),
        simulated_row("Massachusetts less 10 °C", "Smart* B", -10, "heat pump", 30),
        simulated_row("Fontana", "Fontana", 0, "cooling", 100),
        simulated_row("Fontana plus 6 °C", "Fontana", 6, "cooling", 50),
    ]
    return Table(["Simulated group", *COLUMNS], rows)


def whole_record(home: Member) -> Forecast:
    days = range(home.first_day, home.first_day + len(home.kw))
    return forecast(home.kw, days, Degrees.of(home.celsius[: len(days)]))


def asked_days(home: Member) -> list[int]:
    whole = np.flatnonzero(np.isfinite(home.kw).all(axis=1))
    whole = whole[whole >= math.ceil(TRAINING_SHARE * len(home.kw))]
    return list(whole[np.linspace(0, len(whole) - 1, DAYS_A_HOME).astype(int)])


def contexts(singles: list[Member]) -> Floats:
    padding = np.full(CONTEXT_HOURS, np.nan)
    pasts = (np.append(padding, home.kw[:day]) for home in singles for day in asked_days(home))
    return np.array([each[-CONTEXT_HOURS:] for each in pasts], np.float32)


def chronos(pasts: Floats, folder: Path) -> tuple[Floats, float]:
    """Its quantiles as homes × days × 24 × levels, and its CPU milliseconds for one day."""
    digest = hashlib.sha256(pasts.tobytes()).hexdigest()[:16]
    answers = Path(os.environ.get("CHRONOS_CACHE", folder), f"chronos-{digest}.npz")
    if not answers.exists():
        np.save(asked := folder / "contexts.npy", pasts)
        peer = Path(__file__).with_name("chronos_peer.py")
        subprocess.run([os.environ["CHRONOS_PYTHON"], "-P", peer, asked, answers], check=True)
    with np.load(answers) as saved:
        quantiles = saved["quantiles"].reshape(-1, DAYS_A_HOME, 24, len(LEVELS))
        return quantiles, 1000 * float(saved["seconds"])


def quantile_loss(actual: Floats, quantiles: Floats) -> float:
    """Twice the mean pinball loss at the three levels, over the mean load."""
    miss, levels = actual[..., None] - quantiles, np.array(LEVELS)
    return float(2 * np.nanmean(np.maximum(levels * miss, (levels - 1) * miss)) / actual.mean())


def single_homes(folder: Path) -> Table:
    singles = [home for source in SINGLE for home in homes(source)]
    peer, peer_ms = chronos(contexts(singles), folder)
    losses = []
    for home, theirs in zip(singles, peer, strict=True):
        days, ours = asked_days(home), whole_record(home)
        ranges = (
            np.dstack([ours.low_kw, middle, ours.high_kw])[days]
            for middle in (ours.median_kw, ours.forecast_kw)
        )
        plain = np.array(
            [np.nanquantile(home.kw[day - 14 : day], LEVELS, axis=0).T for day in days]
        )
        losses.append([quantile_loss(home.kw[days], each) for each in (*ranges, theirs, plain)])
    year_ms = milliseconds(partial(whole_record, singles[0]))
    names = "Coload", "Coload, with its mean as the median", "Chronos-Bolt small"
    times = f"{year_ms:.0f} for all 365 days", "The same", f"{peer_ms:.0f} for one day", None
    table = np.array(losses)
    rows = [
        [name, f"{own.mean():.3f}", None if at == 2 else int((own < table[:, 2]).sum()), times[at]]
        for at, (name, own) in enumerate(zip([*names, "The last 14 days"], table.T, strict=True))
    ]
    wins = f"Homes of {len(singles)} in which it beats Chronos"
    return Table(["Forecast", "Quantile loss", wins, "CPU ms"], rows)


def tables(folder: Path) -> Iterator[Table]:
    yield groups(folder)
    yield simulated_groups()
    if "CHRONOS_PYTHON" in os.environ:
        yield single_homes(folder)
