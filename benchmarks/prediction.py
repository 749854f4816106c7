"""Prediction's accuracy and speed: python -m benchmarks.prediction [paper|houses|speed|large]...

All parts but `large` read the public data that the tests use.
"""

import resource
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np

from analytics.house import House
from analytics.prediction.forecaster import train
from analytics.prediction.scores import Model, Scores, Task
from analytics.prediction.settings import ForecastSettings, SpmmSettings
from analytics.prediction.spmm import evaluate
from benchmarks.large_house import large_house
from tests.analytics.prediction.literal import LiteralSpmm
from tests.analytics.prediction.made import eco
from tests.houses import real_house

Result = TypeVar("Result")

# P's Correct (Table 4), Correct with a failed sensor (Table 6) and MAE in watts (Table 5).
PAPER = {
    "ECO 1": {
        "fridge": (0.8764, 0.5980, 9.88),
        "dryer": (0.9922, 0.9606, 3.67),
        "washing_machine": (0.9710, 0.9104, 19.89),
        "freezer": (0.7173, 0.4919, 5.23),
    },
    "ECO 2": {
        "dishwasher": (0.9929, 0.9842, 11.16),
        "air_exhaust": (0.9898, 0.9886, 3.26),
        "fridge": (0.6662, 0.5440, 33.99),
        "freezer": (0.6586, 0.5518, 33.56),
        "lamp": (0.9852, 0.8247, 3.55),
        "tv": (0.8851, 0.8850, 2.55),
        "stereo": (0.9728, 0.8932, 1.91),
    },
}
HOUSES = {
    "UK-DALE 1, a month": "ukdale/house_1_month.csv.gz",
    "UK-DALE 2, a month": "ukdale/house_2_month.zip",
    "UK-DALE 3, hourly": "ukdale/house_3_hourly_states.csv",
    "UK-DALE 4, a month": "ukdale/house_4_month.csv.gz",
    "REDD 5": "redd/house_5.zip",
    "REFIT 2": "refit/house_2_months.zip",
}
COLUMNS = (
    "State: SPMM | baseline | forecaster | Failed sensor: SPMM | baseline | forecaster "
    "| MAE (W): SPMM | baseline | forecaster"
)
LITERAL_DAYS = 10  # its time grows with the steps, so it is timed on these and scaled up


def paper() -> None:
    print(f"| Appliance | {COLUMNS} | P: state | failed sensor | MAE (W) |")
    for name, printed in PAPER.items():
        house, split = eco(name)
        spmm = evaluate(house, SpmmSettings(split=split)).scores
        forecaster = train(house, ForecastSettings(split, minutes=())).scores
        rows = [[*_figures(spmm, forecaster, key), *theirs] for key, theirs in printed.items()]
        for key, row in zip(printed, rows, strict=True):
            _print_row(f"{name} {key}", row)
        _print_summary(name, rows)


def houses() -> None:
    print(f"| House | {COLUMNS} |")
    for name, path in HOUSES.items():
        print_house(
            name, real_house(path, "America/New_York" if "redd" in path else "Europe/London")
        )


def print_house(name: str, house: House) -> None:
    spmm = evaluate(house, SpmmSettings()).scores
    forecaster = train(house, ForecastSettings(minutes=(), mains_assisted=False)).scores
    _print_summary(name, [_figures(spmm, forecaster, each.key) for each in house.mined])


def speed() -> None:
    house, split = eco("ECO 2")
    result, ours = _timed("ECO 2, SPMM", lambda: evaluate(house, SpmmSettings(split=split)))
    steps = LITERAL_DAYS * 1440
    first = result.steps.split_minute - steps * result.steps.split // result.steps.count
    series = {each.key: house.watts(each.key, first, first + steps) for each in house.mined}

    def literally() -> None:
        model = LiteralSpmm(series, result.steps.split_minute - first)
        for each in result.targets:
            model.power(each.key, each.bands, model.says_on(each.key))
            model.says_on(each.key, failed=True)

    _, literal = _timed(f"ECO 2, literal SPMM on {LITERAL_DAYS} days", literally)
    print(f"Step for step, {literal / steps * result.steps.count / ours:,.0f} times as fast")
    _timed("ECO 2, forecaster", lambda: train(house, ForecastSettings(split, minutes=())))


def large() -> None:
    house = large_house()
    three_tasks = ForecastSettings(minutes=(), mains_assisted=False)
    for name, job in (
        ("SPMM", partial(evaluate, house, SpmmSettings())),
        ("forecaster", partial(train, house, three_tasks)),
    ):
        result, _ = _timed(f"52 simulated appliances × 4.3 years, {name}", job)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"  stored in {len(result.pack()) / 1e6:.1f} MB; peak memory so far {peak:.2f} GB")


def _figures(spmm: Scores, forecaster: Scores, key: str) -> list[float]:
    """For each task: the SPMM, the baseline that proved best on the scored part, the forecaster."""
    figures = []
    for task in (Task.STATE, Task.FAILED_SENSOR):
        by_model = spmm.of_state(key, task) | forecaster.of_state(key, task)
        models = Model.SPMM, spmm.best_baseline(by_model[Model.SPMM]), Model.FORECASTER
        figures += [by_model[model].correct for model in models]
    if not (energy := spmm.of_energy(key) | forecaster.of_energy(key)):
        return [*figures, np.nan, np.nan, np.nan]
    models = Model.SPMM, spmm.best_baseline(energy[Model.SPMM]), Model.FORECASTER
    return figures + [energy[model].mae_w for model in models]


def _is_watts(column: int) -> bool:
    return column in (6, 7, 8, 11)


def _print_summary(name: str, rows: list[list[float]]) -> None:
    """Correct is averaged over the appliances, and MAE summed."""
    known = (column[~np.isnan(column)] for column in np.array(rows).T)
    figures = [
        (np.sum if _is_watts(place) else np.mean)(column) if len(column) else np.nan
        for place, column in enumerate(known)
    ]
    _print_row(f"**{name}**", figures)


def _print_row(name: str, row: list[float]) -> None:
    cells = (f"{each:.{2 if _is_watts(place) else 4}f}" for place, each in enumerate(row))
    print(f"| {name} | {' | '.join(cells).replace('nan', '–')} |", flush=True)


def _timed(name: str, job: Callable[[], Result]) -> tuple[Result, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    result = job()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{name}: {wall:.2f} s, {cpu:.2f} s of CPU", flush=True)
    return result, cpu


if __name__ == "__main__":
    parts = {each.__name__: each for each in (large, speed, paper, houses)}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    for part in sys.argv[1:] or parts:
        parts[part]()
