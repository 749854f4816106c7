"""Prediction's accuracy and speed. All but `large` read the public data that the tests use."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from analytics.model.house import House
from analytics.prediction.forecaster import train
from analytics.prediction.scores import OVERALL, Model, Scores, Task
from analytics.prediction.settings import ForecastSettings, SpmmSettings
from analytics.prediction.spmm import evaluate
from benchmarks.timing import Table, peak_gb, timed
from harness.houses import house_of, real_house
from harness.large_house import large_house
from harness.literal_spmm import LiteralSpmm
from harness.prediction_houses import eco

# From the prediction paper: Correct (Table 4), the same with a failed sensor (Table 6), and MAE
# in watts (Table 5).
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
    "Smart\\* B, half-hourly": "smartstar/HomeB-meter1_2014.csv.gz",
}
COLUMNS = (
    *("State: SPMM", "baseline", "forecaster"),
    *("Failed sensor: SPMM", "baseline", "forecaster"),
    *("MAE (W): SPMM", "baseline", "forecaster"),
)
# Short records cut from long ones: the first days of the weeks, and of the coarse 38-day cuts.
CUTS = {
    "ECO 1": ("eco/01_plugs_csv.zip", None, (0, 50, 100, 150, 195), (0, 50, 100, 150, 195)),
    "REFIT 2": (HOUSES["REFIT 2"], "Europe/London", (0, 60, 150, 240, 330, 420), range(0, 401, 80)),
}
LITERAL_DAYS = 10  # its time grows with the steps, so it is timed on these and scaled up


def accuracy(_folder: Path) -> Iterator[Table]:
    """Yield the prediction tables of docs/results.md."""
    yield Table(["Appliance", *COLUMNS, "Paper: state", "failed sensor", "MAE (W)"], list(_paper()))
    rows = [house_row(name, real_house(path, _zone(path))) for name, path in HOUSES.items()]
    yield Table(["House", *COLUMNS], rows)
    headings = ["Forecasts", "Over 2 points worse", "Over 2 points better", "Worst", "Mean"]
    yield Table(["Short records", "Task", *headings], list(_short_records()))


def _zone(path: str) -> str:
    return "America/New_York" if path.startswith(("redd", "smartstar")) else "Europe/London"


def _short_records() -> Iterator[list[str]]:
    """Each forecast's Correct, less that of the baseline that proved best for it."""
    exports = (f"exports/8C9E94-Barn-{step}.csv" for step in ("1MIN", "15MIN", "1H"))
    houses = {"Emporia": list(map(real_house, exports))}
    for name, (path, zone, weeks, months) in CUTS.items():
        spans = [(day, 7, 1) for day in weeks] + [(d, 38, s) for d in months for s in (15, 60)]
        cuts = (_cut(real_house(path, zone), *span) for span in spans)
        houses[name] = [each for each in cuts if each]
    for name, records in houses.items():
        results = [train(each, ForecastSettings(mains_assisted=False)).scores for each in records]
        for task in (Task.STATE, Task.FAILED_SENSOR):
            points = 100 * np.array([margin for each in results for margin in _margins(each, task)])
            counts = len(points), (points < -2).sum(), (points > 2).sum()
            figures = f"{points.min():+.1f}", f"{points.mean():+.2f}"
            yield [name, f"`{task}`", *map(str, counts), *figures]


def _cut(house: House, day: int, days: int, step: int) -> House | None:
    """Some days, in means of `step` minutes, of the appliances known for over half of them."""
    start = (house.start + day * 1440) // 60 * 60
    read = {each.key: house.watts(each.key, start, start + days * 1440) for each in house.loads}
    series = {
        key: watts.reshape(-1, step).mean(axis=1).repeat(step)
        for key, watts in read.items()
        if np.isnan(watts).mean() < 0.5
    }
    facts = {key: {"step": step} for key in series}
    return house_of(series, start, house.timezone, None, facts) if series else None


def _margins(scores: Scores, task: Task) -> Iterator[float]:
    for each in scores.states:
        if (
            (each.task, each.model) == (task, Model.FORECASTER)
            and each.key != OVERALL
            and each.steps
        ):
            best = scores.of_state(each.key, task, each.horizon)[scores.best_baseline(each)]
            yield each.correct - best.correct


def _paper() -> Iterator[list[str]]:
    for name, printed in PAPER.items():
        house, split = eco(name)
        spmm = evaluate(house, SpmmSettings(split=split)).scores
        forecaster = train(house, ForecastSettings(split, minutes=())).scores
        rows = [[*_figures(spmm, forecaster, key), *theirs] for key, theirs in printed.items()]
        for key, row in zip(printed, rows, strict=True):
            yield _row(f"{name} {key}", row)
        yield _summary(name, rows)


def house_row(name: str, house: House) -> list[str]:
    """Return a house's row of scores under COLUMNS, with default settings."""
    spmm = evaluate(house, SpmmSettings()).scores
    forecaster = train(house, ForecastSettings(minutes=(), mains_assisted=False)).scores
    return _summary(name, [_figures(spmm, forecaster, each.key) for each in house.loads])


def tables(_folder: Path) -> Iterator[Table]:
    """Yield the times of the SPMM, its literal version and the forecaster on ECO 2."""
    house, split = eco("ECO 2")
    spmm = timed(partial(evaluate, house, SpmmSettings(split=split)), runs=3)
    result = spmm.result
    steps = LITERAL_DAYS * 1440
    first = result.steps.split_minute - steps * result.steps.split // result.steps.count
    series = {each.key: house.watts(each.key, first, first + steps) for each in house.loads}

    def literally() -> None:
        model = LiteralSpmm(series, result.steps.split_minute - first)
        for each in result.targets:
            model.power(each.key, each.bands, model.predict_on(each.key))
            model.predict_on(each.key, failed=True)

    literal, scale = timed(literally), result.steps.count / steps
    forecaster = timed(partial(train, house, ForecastSettings(split, minutes=())))
    yield Table(
        ["ECO 2, 7 appliances × 245 days", "Seconds", "CPU seconds"],
        [
            ["SPMM", spmm.seconds, spmm.cpu],
            [
                "The literal SPMM of the tests, scaled up",
                scale * literal.seconds,
                scale * literal.cpu,
            ],
            ["Forecaster", forecaster.seconds, forecaster.cpu],
        ],
    )


def large(_folder: Path) -> Iterator[Table]:
    """Yield the time, stored size and memory of both models on the simulated large house."""
    house, rows = large_house(), []
    three_tasks = ForecastSettings(minutes=(), mains_assisted=False)
    for name, job in (
        ("SPMM", partial(evaluate, house, SpmmSettings())),
        ("Forecaster", partial(train, house, three_tasks)),
    ):
        took = timed(job)
        rows.append([name, took.seconds, took.cpu, len(took.result.pack()) / 1e6, peak_gb()])
    yield Table(["The large house", "Seconds", "CPU seconds", "Stored MB", "Peak GB so far"], rows)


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


def _summary(name: str, rows: list[list[float]]) -> list[str]:
    """Correct is averaged over the appliances, and MAE summed."""
    known = (column[~np.isnan(column)] for column in np.array(rows).T)
    figures = [
        (np.sum if _is_watts(place) else np.mean)(column) if len(column) else np.nan
        for place, column in enumerate(known)
    ]
    return _row(f"**{name}**", figures)


def _row(name: str, row: list[float]) -> list[str]:
    cells = (f"{each:.{2 if _is_watts(place) else 4}f}" for place, each in enumerate(row))
    return [name, *(each.replace("nan", "–") for each in cells)]
