"""The guide's examples run, and its figures are what Coload gives on the public data."""

import doctest
import re
import shlex
import textwrap
from functools import cache

import pandas as pd
import pytest

import coload
from analytics.simulation import SAMPLE_TIMEZONE, write_sample
from harness.event_houses import write_realigned_london
from harness.files import four_appliances, write_table
from harness.real_data import real_file
from harness.servers import ROOT
from services.cli import main

SMARTSTAR = "smartstar/HomeB-meter1_2014.csv.gz", "smartstar/weather_2014.csv.gz"
FONTANA = "meters/fontana_17_homes.csv.gz", "meters/fontana_weather.csv.gz"
REFIT = "refit/twelve_homes.zip", "refit/weather.csv.gz"


def page(name):
    return (ROOT / "docs" / "guide" / f"{name}.md").read_text()


def blocks(name, language):
    found = re.findall(rf"```{language}\n(.*?) *```", page(name), re.DOTALL)
    return [textwrap.dedent(each) for each in found]


def assert_told(name, *phrases):
    text = " ".join(page(name).split())
    assert [each for each in phrases if each not in text] == []


def run(command):
    main(shlex.split(command)[1:])


@cache
def smartstar():
    meters, weather = map(real_file, SMARTSTAR)
    return coload.read(meters, timezone="America/New_York", weather=weather)


@cache
def group(files, zone):
    meters, weather = map(real_file, files)
    return coload.Group(coload.read_houses(meters, timezone=zone, weather=weather).values())


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    write_sample(path := tmp_path_factory.mktemp("sample") / "sample.parquet")
    return coload.read(path, timezone=SAMPLE_TIMEZONE)


def pair_rows(house, count):
    return [
        f"| {each.first} and {each.second} | {each.hours_together} | {each.hours_expected:.0f} "
        f"| {each.kw_together:.1f} |"
        for each in house.pairs().head(count).itertuples()
    ]


def reductions_row(house):
    plans = (house.flexibility(cycling=percent) for percent in (50, 100))
    in_window = (each.query("appliance == '(total)' and 17 <= hour < 20") for each in plans)
    return "".join(f"| {each.reduction_kw.mean():.2f} kW " for each in in_window)


def test_the_simulated_samples_figures(sample):
    assert_told("home", *pair_rows(sample, 1))
    assert_told("programme", f"The simulated sample {reductions_row(sample)}")


def test_the_real_homes_figures():
    house = smartstar()
    usual, hot = (
        house.load_shape(**days).query("appliance == '(total)'").nlargest(1, "mean_kw").iloc[0]
        for days in ({}, {"peak_days": "hottest:10"})
    )
    cooling = house.temperature_response().set_index("term").loc["cooling"]
    dryer, scores = house.follow_on().iloc[0], house.day_ahead_scores(loads=False).iloc[0]
    assert usual.hour == hot.hour
    assert_told(
        "home",
        f"peaks at {usual.mean_kw:.2f} kW from {usual.hour}:00",
        f"that hour is {hot.mean_kw:.2f} kW",
        f"{1.8 * cooling.balance_c + 32:.0f} °F, each further degree",
        f"adds {cooling.kwh_per_degree / 1.8:.2f} kWh",
        f"flat for {house.appliances().flat_days.max()} days",
        *pair_rows(house, 2),
        *pair_rows(coload.read(real_file("eco/01_plugs_csv.zip")), 1),
        f"{dryer.following} of the dryer's {dryer.consequent_activations} uses",
        f"{dryer.consequent_share:.0%}, against {dryer.chance:.0%} by chance",
        f"error is {1 - scores.error_ratio:.0%} lower",
        f"held {scores.in_range:.0%} of the hours",
    )


def test_the_real_programmes_figures():
    with pytest.warns(UserWarning, match="far too low"):
        fontana = group(FONTANA, "America/Los_Angeles").programme().iloc[0]
    refit = group(REFIT, "Europe/London").programme().iloc[0]
    rows = [
        f"| {each.reduction_kw:.3f} | {each.low_kw:.3f} to {each.high_kw:.3f} "
        f"| {each.snapback_kw:.3f} |"
        for each in (refit, fontana)
    ]
    assert_told("programme", f"Smart\\* B {reductions_row(smartstar())}", *rows)


def test_londons_figures(tmp_path):
    readings, events = write_realigned_london(tmp_path)
    house = coload.read(readings, timezone="Europe/London", events=events)
    summary = house.event_summary(kind="high price")
    rows = [
        f"| {1000 * each.reduction_kw:.0f} | {1000 * each.low_kw:.0f} to {1000 * each.high_kw:.0f} "
        f"| `{each.verdict}` | {1000 * each.placebo_rmse_kw:.0f} |"
        for each in summary.itertuples()
    ]
    verdicts = house.event_results(kind="high price").verdict.value_counts()
    assert_told(
        "event",
        *rows,
        f"{summary.reduction_kw[0] / summary.expected_kw[0]:.0%} of the expected load",
        f"{verdicts.reduction} of the {verdicts.sum()} events",
    )


def test_the_events_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table(tmp_path / "house.csv", four_appliances())
    (tmp_path / "events.csv").write_text(*blocks("event", "csv"))
    run(*blocks("event", "sh"))
    assert set(pd.read_csv("results/event_summary.csv").events) == {2}


def test_the_fleets_commands(tmp_path, monkeypatch, sqlite_store, capsys, caplog):
    monkeypatch.chdir(tmp_path)
    rows, weather = (pd.read_csv(real_file(each)) for each in FONTANA)
    is_last_day = rows.timestamp >= rows.timestamp.max()[:10]
    rows[~is_last_day].to_csv("history.csv", index=False)
    rows[is_last_day].to_csv("night.csv", index=False)
    weather.to_csv("weather.csv", index=False)
    for command in blocks("fleet", "sh"):
        run(command)
    assert blocks("fleet", "text")[0] in capsys.readouterr().out
    assert list(pd.read_csv("report.csv").house_name) == [f"Home M{n:03}" for n in range(1, 18)]
    assert [each.message for each in caplog.records if each.exc_info] == []


def test_the_fleets_figures():
    every, hot = group(FONTANA, "America/Los_Angeles").day_ahead_scores().itertuples()
    assert_told(
        "fleet",
        f"last {every.days} days, the forecast's error is {1 - every.error_ratio:.0%} lower",
        f"the {hot.days} hottest of them, it is only {1 - hot.error_ratio:.0%} lower",
        f"held {every.in_range:.0%} of the hours",
    )


def test_the_notebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in map(real_file, [*SMARTSTAR, FONTANA[0]]):
        (tmp_path / path.name).symlink_to(path)
    examples = doctest.DocTestParser().get_doctest(page("notebook"), {}, "notebook", None, 0)
    results = doctest.DocTestRunner().run(examples)
    assert results.attempted and not results.failed
