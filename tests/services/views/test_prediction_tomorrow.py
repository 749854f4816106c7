"""Tomorrow's forecast as the page and the report tell it, for loads that repeat exactly."""

import re
from dataclasses import replace

import numpy as np
import pytest

from components.charts import day_ahead as told
from harness.files import write_table
from harness.houses import minute
from harness.stores import import_file
from services.views.prediction.query import PredictionQuery
from services.views.prediction.tomorrow import download, tomorrow

USUAL = PredictionQuery()
MINUTES = np.arange(20 * 1440)
OVEN = np.where(MINUTES // 60 % 24 == 18, 2000.0, 0)
LIGHTS = np.full(len(MINUTES), 500.0)


@pytest.fixture
def add(sqlite_store, tmp_path):
    def imported(series, *start, **choices):
        return import_file(write_table(tmp_path / "a.parquet", series, *start), **choices)

    return imported


def said(run, **link):
    found = tomorrow(run, PredictionQuery.parse(link))
    return told.sentence(found.name, found.hours)


def test_the_sentence_gives_the_peak_its_hour_and_the_energy(add):
    run = add({"oven": OVEN, "lights": LIGHTS, "idle": 0 * LIGHTS})
    assert re.fullmatch(
        r"The metered load is expected to peak at 2.50 kW \(range 2.[45]\d to 2.5\d\) in the hour "
        r"from 18:00, and to use 14.0 kWh.",
        said(run),
    )
    assert said(run, appliance="oven").endswith("from 18:00, and to use 2.0 kWh.")
    assert said(run, appliance="idle") == "idle is expected to draw nothing."
    found = tomorrow(run, USUAL)
    assert told.title(found.hours) == "Tomorrow, Sunday 21 Jan 2024"
    assert set(download("day_ahead", run, PredictionQuery()).frame["appliance"]) == {"(total)"}
    scores = download("day_ahead_scores", run, PredictionQuery(appliance="oven")).frame
    assert scores.query("scope == 'all'")["appliance"].tolist() == ["(total)", "oven"]
    assert "must fall after the first day" in tomorrow(run, PredictionQuery(split="2030-01-01"))

    hours = found.hours.copy()
    hours.loc[:2, "forecast_kw"] = hours["low_kw"] = np.nan
    assert told.sentence("It", hours).endswith(
        "2.50 kW in the hour from 18:00. For lack of readings, 3 hours cannot be forecast."
    )
    assert "has no forecast" in told.sentence("It", hours.assign(forecast_kw=np.nan))


def test_a_total_alone_is_forecast_for_every_real_hour_of_a_clock_change(add):
    run = add({"mains": LIGHTS + OVEN}, minute("2024-10-06T22:00Z"), timezone="Europe/Zurich")
    assert said(run).startswith("The whole house") and said(run).endswith("to use 14.5 kWh.")


def test_it_says_whether_a_temperature_forecast_was_used(add):
    outlook = tomorrow(add({"oven": OVEN}), USUAL).outlook
    past = np.full(len(outlook.celsius) - 1, 5.0)
    for celsius, expected in [
        (outlook.celsius, "No outdoor temperature is known"),
        (np.append(past, np.nan), "no temperature forecast is used"),
        (np.append(past, -0.2), "uses the temperature forecast, whose mean is 0 °C"),
    ]:
        assert expected in told.basis(replace(outlook, celsius=celsius), "UTC")
    boiling = replace(outlook, celsius=np.append(past, 100))
    assert "whose mean is 212 °F" in told.basis(boiling, "America/New_York")
