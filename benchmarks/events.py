"""Baselines on placebo peak days with a known cut, beside the operators' and OpenDSM's.

The days are the most extreme weekdays with no event, or every second one of them, all given at
once. For OpenDSM, set OPENDSM_PYTHON to a Python that has `opendsm` and `multimethod<2`.
"""

import os
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.api import read
from analytics.events.baselines.estimate import METHODS, Baseline, Method, baselines
from analytics.events.baselines.ranges import (
    Reduction,
    hourly_reductions,
    mean_reduction,
    reduction,
)
from analytics.events.baselines.record import Indices, Record, Window
from analytics.events.timing import window_of
from analytics.model.arrays import Floats, known_mean
from analytics.model.peak_days import Ranking
from analytics.prediction.day_ahead.group import Member, summed_kw
from analytics.prediction.day_ahead.outlook import hourly_kw
from benchmarks.day_ahead import SOURCES, homes, simulated_year
from benchmarks.timing import Table, milliseconds
from harness.event_houses import write_realigned_london
from harness.real_data import FOLDER

START, STOP = 17, 20
ADJUSTMENT = slice(13, 16)
CUT = 0.2  # of the window's mean load on the placebo days
FIRST_DAY = 14  # so that the operators' baselines have their ten days
FOLDS = 20  # For the ranges, every day is an event in one of so many runs.
MOST_EXTREME = (5, 10, 15, 20)  # days, all of which are events
# Few sets of days are extreme, so their ranges are also tried on events that start at these hours.
OTHER_STARTS = {"hottest": (14, 19), "coldest": (6, 12), "highest": (6, 12)}


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    record: Record  # with its real events
    celsius: Floats
    ranking: Ranking
    lag: int = 0  # A day is ranked by the measure of so many days before it.

    @classmethod
    def of(
        cls, name: str, group: Sequence[Member], ranking: Ranking, events: Sequence[Window] = ()
    ) -> Case:
        """A group's mean home, in the weather of its longest record."""
        longest = max(group, key=lambda each: len(each.kw))
        days = range(
            min(each.first_day for each in group),
            max(each.first_day + len(each.kw) for each in group),
        )
        celsius = pd.DataFrame(longest.celsius).reindex(np.array(days) - longest.first_day)
        record = Record(summed_kw(group, days) / len(group), days, events)
        return cls(name, record, celsius.to_numpy(), ranking)

    @property
    def free_days(self) -> Indices:
        days = self.record.free_shifts(Window(ADJUSTMENT.start, STOP))
        return days[days >= FIRST_DAY]

    @property
    def ranked_days(self) -> Indices:
        """Its weekdays with no event, the most extreme first."""
        warmth, load = self.celsius.mean(axis=1), self.record.kw[:, START:STOP].mean(axis=1)
        measures = {"hottest": warmth, "coldest": -warmth, "highest": load}
        measure = np.roll(measures[self.ranking], self.lag)
        days = self.record.free_shifts(Window(ADJUSTMENT.start, STOP))
        days = days[~self.record.is_weekend[days] & ~np.isnan(measure[days])]
        return days[np.argsort(-measure[days], kind="stable")]

    @property
    def peak_days(self) -> Indices:
        days = self.ranked_days[: len(self.ranked_days) // 7 : 2]
        return np.sort(days[days >= FIRST_DAY])

    def with_events(self, days: Indices, cut_kw: float = 0, start: int = START) -> Record:
        """Its record with these events alone, each of which gives its cut back in the next hour."""
        kw, stop = self.record.undisturbed_kw.copy(), start + STOP - START
        kw[days, start:stop] -= cut_kw
        kw[days, stop] += cut_kw * (stop - start)
        windows = [Window(24 * day + start, 24 * day + stop) for day in days]
        return Record(kw, self.record.days, windows, self.record.is_event_day)

    def measured(
        self,
        days: Indices,
        cut_kw: float = 0,
        methods: Sequence[Method] = METHODS,
        start: int = START,
    ) -> dict[Method, list[Baseline]]:
        record = self.with_events(days, cut_kw, start)
        return baselines(
            record.kw,
            record.days,
            record.windows,
            celsius=self.celsius,
            unlearnt=record.unlearnt,
            methods=methods,
        )


def london(folder: Path) -> Case:
    readings, calendar = write_realigned_london(folder)
    house = read(readings, timezone="Europe/London", events=calendar)._subject.house
    windows = [window_of(each, house.timezone, house.usage.days) for each in house.events]
    return Case.of("London's mean home", [Member.of(house)], "coldest", windows)


def real_groups(folder: Path) -> list[Case]:
    return [
        london(folder),
        Case.of("Fontana, 17 homes", homes("Fontana"), "hottest"),
        Case.of("REFIT, 12 homes' appliances", homes("REFIT"), "coldest"),
        Case.of("OPSD, 3 homes", [homes(f"OPSD {each}")[0] for each in (1, 2, 4)], "highest"),
    ]


def single_homes() -> list[Case]:
    return [
        *(Case.of("Fontana", [home], "hottest") for home in homes("Fontana")),
        Case.of("Smart* B", homes("Smart* B"), "hottest"),
        Case.of("REFIT 3", homes("REFIT 3"), "coldest"),
    ]


def air_conditioner() -> Case:
    file, options = SOURCES["Smart* B"]
    house = read(FOLDER / file, only=["AC"], **options)._subject.house
    home = replace(Member.of(house), kw=hourly_kw(house, house.loads_with_power[0].key))
    return Case.of("Smart* B's air conditioner", [home], "hottest")


def simulated_groups() -> list[Case]:
    return [
        Case.of(
            f"Simulated: {count} homes, {equipment}, {place}",
            [simulated_year(source, 0, equipment, count)],
            "coldest",
        )
        for count, equipment, place, source in (
            (30, "resistance", "London", "London"),
            (200, "heat pump", "Massachusetts", "Smart* B"),
        )
    ]


def held_out() -> list[tuple[str, list[Case]]]:
    """Records that had no part in choosing how ranges allow for extreme days."""
    fontana, opsd = homes("Fontana")[8:], [homes(f"OPSD {each}")[0] for each in (1, 2, 4)]
    heated = [
        simulated_year("REFIT 3", 0, "resistance", 50, seed=11),
        simulated_year("REFIT 3", -6, "heat pump", 150, seed=12),
        simulated_year("Fontana", -10, "heat pump", 80, seed=13),
    ]
    cooled = [
        simulated_year("REFIT 3", 9, "cooling", 120, seed=14),
        simulated_year("Smart* B", 7, "cooling", 60, seed=15),
        simulated_year("Fontana", 3, "cooling", 200, seed=16),
    ]
    by_load = [Case.of("OPSD", each, "highest") for each in (opsd, *([home] for home in opsd))]
    return [
        ("Fontana's last 9 homes, together", [Case.of("Fontana", fontana, "hottest")]),
        ("The same, singly", [Case.of("Fontana", [home], "hottest") for home in fontana]),
        ("OPSD's 3 homes and their sum", [replace(each, lag=1) for each in by_load]),
        ("Simulated: 3 heated groups", [Case.of("", [each], "coldest") for each in heated]),
        ("Simulated: 3 cooled groups", [Case.of("", [each], "hottest") for each in cooled]),
    ]


def relative_rmse(made: Floats, actual: Floats) -> float:
    return float(np.sqrt(np.nanmean((made - actual) ** 2)) / actual.mean())


def in_window(found: Sequence[Baseline]) -> Floats:
    return np.array([each.baseline_kw[each.hours_of("event")] for each in found])


def holds(found: Reduction, truth: float = 0) -> bool:
    return found.low_kw <= truth <= found.high_kw


def error_row(name: str, cases: Sequence[Case]) -> list[object]:
    """Each figure is the mean over the cases."""
    figures = []
    for case in cases:
        days = case.peak_days
        actual = case.record.kw[days, START:STOP]
        found = case.measured(days, cut := CUT * actual.mean())
        errors = [relative_rmse(in_window(found[method]), actual) for method in METHODS]
        held = np.mean([holds(reduction(each), cut) for each in found["model"]])
        recovered = np.divide(astuple(mean_reduction(found["model"])), actual.mean())
        figures.append([len(days), *errors, errors[0] / errors[1], *recovered, held])
    count, *errors, ratio, middle, low, high, held = np.mean(figures, axis=0)
    shares = (f"{each:.1%}" for each in errors)
    measured = f"{middle:.0%} ({low:.0%} to {high:.0%})"
    return [name, round(count), *shares, f"{ratio:.2f}", measured, f"{held:.0%}"]


def extreme_row(name: str, cases: Sequence[Case]) -> list[object]:
    biases, sets = [], []
    for count in MOST_EXTREME:
        errors = []
        for case in cases:
            days = case.ranked_days[:count]
            sets += [case.measured(days, start=each) for each in OTHER_STARTS[case.ranking]]
            sets.append(found := case.measured(days))
            actual = case.record.kw[days, START:STOP].mean()
            errors.append((mean_reduction(found["model"]).kw, actual))
        biases.append(f"{np.divide(*np.sum(errors, axis=0)):+.0%}")
    events = [reduction(each) for found in sets for each in found["model"]]
    held = np.mean([holds(each) for each in events if not np.isnan(each.low_kw)])
    means = (sum(holds(mean_reduction(found[each])) for found in sets) for each in METHODS)
    return [name, *biases, f"{held:.0%}", *(f"{each} of {len(sets)}" for each in means)]


def range_row(name: str, cases: Sequence[Case]) -> list[object]:
    hours, events, snapbacks, means, cuts = [], [], [], [], []
    for case in cases:
        for fold in range(FOLDS):
            found = case.measured(case.free_days[fold::FOLDS], methods=["model"])["model"]
            for each in found:
                hours += list(np.array(hourly_reductions(each))[each.hours_of("event")])
            events += [reduction(each) for each in found]
            snapbacks += [reduction(each, "snapback") for each in found]
            means.append(mean_reduction(found))
            cuts.append(means[-1].kw / case.record.kw[case.free_days, START:STOP].mean())
    held = (
        np.mean([holds(each) for each in kind if not np.isnan(each.low_kw)])
        for kind in (hours, events, snapbacks, means)
    )
    return [name, len(events), f"{np.mean(cuts):+.1%}", *(f"{each:.0%}" for each in held)]


def peer_row(case: Case, folder: Path) -> list[object]:
    days = case.peak_days
    record, asked, out = case.with_events(days), folder / "asked.npz", folder / "answer.npz"
    np.savez(asked, kw=record.learnt_kw, celsius=case.celsius, first_day=record.days.start)
    command = [os.environ["OPENDSM_PYTHON"], "-P", Path(__file__).with_name("opendsm_peer.py")]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([*command, asked, out], check=True, env=one_thread)
    with np.load(out) as saved:
        theirs, their_ms = saved["kw"][days], 1000 * float(saved["seconds"])
    adjusted = theirs + known_mean((record.kw[days] - theirs)[:, ADJUSTMENT], axis=1)[:, None]
    ours = partial(case.measured, days, methods=["model"])
    made = in_window(ours()["model"]), theirs[:, START:STOP], adjusted[:, START:STOP]
    errors = (f"{relative_rmse(each, record.kw[days, START:STOP]):.1%}" for each in made)
    our_ms = milliseconds(ours, runs=3)
    return [case.name, *errors, our_ms, their_ms, round(their_ms / our_ms)]


def tables(folder: Path) -> Iterator[Table]:
    groups, singles = real_groups(folder), single_homes()
    rows = [(each.name, [each]) for each in groups]
    rows.append(("OPSD, by the day before's load", [replace(groups[-1], lag=1)]))
    rows.append((f"{len(singles)} single homes", singles))
    rows += [(each.name, [each]) for each in simulated_groups()]
    methods = (f"`{each}`" for each in METHODS)
    headings = ["Peak days of", "Days", *methods, "Ratio", f"A cut of {CUT:.0%}", "In range"]
    yield Table(headings, [error_row(*each) for each in rows])
    by_weather = [each for each in rows if each[1][0].ranking != "highest"]
    by_weather += [(each.name, [each]) for each in (*singles[-2:], air_conditioner())]
    means = (f"Their mean, `{each}`" for each in METHODS)
    headings = [*map(str, MOST_EXTREME), "An event", *means]
    for title, chosen in (("The most extreme days of", by_weather), ("Held out", held_out())):
        yield Table([title, *headings], [extreme_row(*each) for each in chosen])
    headings = [
        "Every day of",
        "Days",
        "Bias",
        "An hour",
        "An event",
        "Its snapback",
        "A run's mean",
    ]
    yield Table(headings, [range_row(name, cases) for name, cases in rows if not cases[0].lag])
    if "OPENDSM_PYTHON" in os.environ:
        errors = "Coload", "OpenDSM", "OpenDSM, adjusted"
        headings = ["Peak days of", *errors, "Coload, CPU ms", "OpenDSM, CPU ms", "Times as fast"]
        with_weather = [*groups[:3], *singles[-2:]]
        peer_row(groups[1], folder)  # Its first run compiles code, which later ones reuse.
        yield Table(headings, [peer_row(each, folder) for each in with_weather])
