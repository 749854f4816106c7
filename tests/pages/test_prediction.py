"""The Prediction page in a browser, on small houses whose answers can be worked out by hand."""

import csv
import re

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

from analytics.prediction.scores import Model
from analytics.prediction.settings import SpmmSettings
from db.models import HouseRow, JobRow
from harness.browsers import cell, choose, copied_link, drawn, settle
from harness.files import four_appliances, write_days, write_table
from services.jobs.attempts import Attempt
from services.jobs.records import list_jobs
from services.results.kinds import Basis
from services.results.predictions import SPMM
from services.views.prediction import jobs
from services.views.prediction.query import PredictionQuery
from services.views.prediction.scores import run_scores

DAYS = 10  # The last four are scored, less the five minutes whose future is unknown.
STEPS = 4 * 1440 - 5
TRAINING = {"timeout": 180_000}  # The worker trains at the lowest priority.


def with_mains(days):
    series = four_appliances(days)
    return series | {"mains": sum(series.values()) + 50}


@pytest.fixture(scope="module")
def house(server, tmp_path_factory):
    """Its models are left to the server's own worker."""
    path = write_table(tmp_path_factory.mktemp("house") / "a.parquet", with_mains(DAYS))
    return server.add(path, "Predicted", models=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()
    settle(page)


def downloaded(page, table):
    with page.expect_download() as download:
        page.locator(f"#{table}-csv").click()
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))


def test_a_new_house_gets_a_forecast_both_models_and_the_papers_tables(page, server, house):
    page.goto(server.address(house, "prediction"))
    tomorrow = page.locator("#prediction-tomorrow")
    expect(tomorrow).to_contain_text("The whole house is expected to peak at")
    expect(page.get_by_role("heading", name="Tomorrow, Thursday 11 Jan 2024")).to_be_visible()
    choose(page, "Forecast for", "fridge")
    expect(tomorrow).to_contain_text("fridge is expected to peak at")
    expect(page.get_by_role("region", name="Backtest")).to_contain_text("Backtest4 days")
    hourly = downloaded(page, "prediction-day_ahead")
    assert {row["appliance"] for row in hourly} == {"(total)", "fridge"}
    charted = drawn(page, "prediction-tomorrow-chart", "data[3].y")
    assert charted == pytest.approx([float(row["forecast_kw"]) for row in hourly[-24:]])

    winners = page.locator("#prediction-winners")
    expect(winners).to_contain_text(re.compile("he forecaster (is best )?for"), **TRAINING)
    with server.store():
        overall = run_scores(house).overall
    spmm, now = overall[Model.SPMM], overall[Model.SAME_AS_NOW]
    pooled = {"winner": "Forecaster", "spmm": f"{spmm.correct:.2%}", "steps": f"{4 * STEPS:,}"}
    for column, text in pooled.items():
        expect(cell(page, "prediction-accuracy", "(overall)", column)).to_have_text(text)
    page.get_by_role("radiogroup").get_by_text("Power").click()
    expect(winners).to_contain_text("What will it draw in the next minute?")
    expect(cell(page, "prediction-accuracy", "tv", "best")).to_have_text(f"{4 * 120 / STEPS:.2f}")
    assert not re.search(r"\b[mkr] = |wavg", page.inner_text(".page"))

    page.get_by_role("link", name="The paper’s tables").click()
    expect(page.locator("#prediction-answer")).to_contain_text(
        f"The SPMM is right {spmm.correct:.1%} of the time. "
        f"Merely repeating the current state does better: {now.correct:.1%}."
    )
    expect(cell(page, "prediction-failed", "kettle", "correct_on")).to_have_text("–")
    page.get_by_role("radiogroup").get_by_text("Every baseline").click()
    # Repeating is wrong for 5 minutes before each of the tv's 2 evenings, and for 1 at its end.
    expect(cell(page, "prediction-state", "tv", "best")).to_have_text(f"{1 - 12 / STEPS:.2%}")
    expect(cell(page, "prediction-state", "fridge", "verdict")).to_have_text(
        "Worse than same as now"
    )
    assert drawn(page, "prediction-comparison", "data[2].x[0]") == pytest.approx(spmm.correct)
    page.get_by_role("radiogroup").get_by_text("Energy").click()
    expect(page.locator("#prediction-comparison")).to_contain_text("Mean absolute error (W)")

    choose(page, "Tables for", "Forecaster")
    expect(cell(page, "prediction-state", "fridge", "verdict")).to_have_text("Better than all")
    rows = downloaded(page, "prediction-state")
    [pooled] = (r for r in rows if (r["appliance"], r["model"]) == ("(overall)", "forecaster"))
    assert float(pooled["correct"]) == pytest.approx(overall[Model.FORECASTER].correct)

    open_tab(page, "Forecaster")
    tasks = page.get_by_role("region", name="Each task").locator("tbody tr")
    expect(tasks).to_contain_text(["5 minutes", "15 minutes", "60 minutes", "Failed", "with mains"])
    expect(cell(page, "prediction-forecasts", "fridge", "how")).to_contain_text("Relies on")
    choose(page, "Appliance", "fridge")
    choose(page, "Task", "On within 15 minutes")
    expect(page.locator("#prediction-choices")).to_contain_text("On within 15 minutes: right")
    assert sum(drawn(page, "prediction-calibration", "data[1].customdata")) == STEPS - 10
    assert drawn(page, "prediction-importances", "data[0].customdata[0]") == "time on or off"

    open_tab(page, "Timeline")
    expect(page.locator("#prediction-day")).to_contain_text("The SPMM does not do this task")
    choose(page, "Model", "Forecaster")
    expect(page.locator("#prediction-day")).to_contain_text("the forecaster was right about fridge")
    press(page, "Later step")
    expect(page.locator("#prediction-why")).to_contain_text("Its probability of on was")

    open_tab(page, "What comes on next")  # The data ends 30 minutes into the fridge's rest.
    expect(page.locator("#prediction-latest")).to_contain_text(
        "Nothing is on now. Likely to come on within 60 minutes: fridge"
    )
    expect(cell(page, "prediction-next", 0, "since")).to_have_text("30")


def test_a_click_on_the_timeline_shows_the_sequences_behind_it(page, new_page, server, house):
    page.goto(server.address(house, "prediction", "?tab=timeline&appliance=tv"))
    day, why = page.locator("#prediction-day"), page.locator("#prediction-why")
    expect(day).to_contain_text(
        "8 Jan 2024: the SPMM was right about tv in 1,420 of 1,440", **TRAINING
    )
    settle(page)
    plot = page.locator("#prediction-line .js-plotly-plot")
    plot.scroll_into_view_if_needed()
    x = plot.evaluate("({_fullLayout: {xaxis}}) => xaxis._offset + xaxis.d2p('2024-01-08 21:00')")
    plot.click(position={"x": x, "y": 120})
    expect(why).to_contain_text(re.compile(r"8 Jan 2024, (20:59|21:0[01]): .* It was right\."))

    press(page, "Next wrong one")  # The tv goes off after 21:49.
    expect(why).to_contain_text(
        "21:49: the SPMM said that tv would be on within 5 minutes. It was wrong."
    )
    press(page, "Earlier step")
    expect(why).to_contain_text(
        "21:48: the SPMM said that tv would be on within 5 minutes. It was right."
    )
    press(page, "Previous day")
    expect(day).to_contain_text("7 Jan 2024: the SPMM was right about tv in 1,440 of 1,440")
    expect(why).to_contain_text("Click the timeline")
    press(page, "Previous day")
    expect(day).to_contain_text("those flatter it")
    press(page, "Next wrong one")
    expect(why).to_contain_text("6 Jan 2024, 20:00")

    # On each of 4 training evenings, 124 windows hold the lamp, and in 103 the tv follows it.
    colleague = new_page()
    colleague.goto(copied_link(page))
    expect(colleague.locator("#prediction-why")).to_contain_text(f"certainty was {103 / 124:.3f}")
    for column, text in {"sequence": "lamp", "followed": "412", "windows": "496"}.items():
        expect(cell(colleague, "prediction-behind", 0, column)).to_have_text(text)

    open_tab(page, "Sequences")
    choose(page, "Appliance", "lamp")
    expect(page.locator("#prediction-kept")).to_contain_text(
        "Besides lamp, it sees tv, kettle and fridge"
    )
    choose(page, "Only sequences with", "tv")
    expect(cell(page, "prediction-sequences", 0, "sequence")).to_have_text("tv")
    expect(cell(page, "prediction-sequences", 0, "support")).to_have_text(f"{103 / 104:.1%}")


def test_settings_go_into_the_link_and_are_computed_when_asked(page, server, house):
    page.goto(server.address(house, "prediction", "?tab=sweep"))
    page.get_by_text("Settings").click()
    page.get_by_label("Window m").fill("61")
    expect(page.get_by_text("at most 60")).to_be_visible()
    page.get_by_label("Window m").fill("10")
    page.wait_for_url("**?m=10&tab=sweep")
    page.get_by_label("Longest sequence k").fill("9")
    panel = page.get_by_role("group", name="The SPMM")
    expect(panel).to_contain_text("87,380 sequences, and the limit is 25,000")
    expect(panel.get_by_role("button")).to_have_count(0)

    press(page, "Restore the defaults")
    expect(page.get_by_label("Window m")).to_have_value("5")
    expect(page.get_by_label("Bands (W)")).to_have_attribute("placeholder", "0, 120", **TRAINING)
    page.get_by_label("Bands (W)").fill("100, 0")
    press(page, "Set bands")
    page.wait_for_url("**?bands=tv:0:100&tab=sweep")
    choose(page, "Certainty", "avg: plain mean")
    page.get_by_label("Split", exact=True).fill("2024-01-09")
    page.wait_for_url("**?split=2024-01-09&certainty=avg&bands=tv:0:100&tab=sweep")
    expect(panel).to_contain_text("has not been computed")
    with server.store():
        assert len(list_jobs(house_id=house.house_id, kind="spmm")) == 1
    open_tab(page, "The paper’s tables")
    press(page, "Compute the SPMM")
    expect(page.locator("#prediction-answer")).to_be_visible(**TRAINING)
    back = page.get_by_role("link", name="Forecast and accuracy")
    expect(back).to_have_attribute("href", re.compile("bands=tv:0:100&tab=summary$"))
    # One evening of 100 minutes: 99 are 20 W out, its start 120 W and its end 100 W.
    expect(cell(page, "prediction-energy", "tv", "mae_w")).to_have_text(f"{2200 / 2875:.2f}")
    expect(page.get_by_role("button", name="Train the forecaster")).to_be_visible()

    open_tab(page, "Sweep")
    press(page, "Restore the defaults")
    page.wait_for_url("**?tab=sweep")
    settle(page)
    press(page, "Run the sweep")
    expect(page.locator("#prediction-swept")).to_contain_text("none of the 20 points", **TRAINING)
    with server.store():
        size = sum(each.sequences for each in run_scores(house).spmm.targets)
    expect(cell(page, "prediction-sweep", "r=0.2", "sequences")).to_have_text(f"{size:,}")
    assert drawn(page, "prediction-sweep-r", "data[2].y[2]") == size
    cell(page, "prediction-sweep", "r=0.4", "id").click()
    page.wait_for_url("**/prediction?r=0.4")


def test_a_job_shows_its_progress_and_failure_and_can_be_stopped(page, server, tmp_path):
    run = server.add(write_table(tmp_path / "a.parquet", four_appliances(2)), "Interrupted")

    def begin():
        """A job that this test does, so that the worker cannot finish it."""
        with server.store() as store:
            with store.writing() as session:
                row = session.get(HouseRow, run.house_id)
                job = SPMM.submit(session, row, Basis.latest(row), SpmmSettings(r=0.3))
                session.get(JobRow, job.id).workflow_id = None
            attempt = Attempt.claim(job.id)
            attempt.progress("Mining sequences", 0.4)
        page.goto(server.address(run, "prediction", "?tab=next&r=0.3"))
        expect(panel).to_contain_text("Mining sequences…40%")
        return attempt

    panel = page.get_by_role("group", name="The SPMM")
    attempt = begin()
    press(page, "Cancel")
    expect(panel).to_contain_text("The SPMM was cancelled.")
    with server.store():
        assert not attempt.is_current()
    attempt = begin()
    with server.store():
        attempt.record(state="failed", error="The worker ran out of memory.")
    expect(panel).to_contain_text("The SPMM failed. The worker ran out of memory.")
    press(page, "Try again")
    expect(panel).to_be_hidden(**TRAINING)
    with server.store():
        assert SPMM.get(run, SpmmSettings(r=0.3))


def test_what_comes_next_says_when_its_forecaster_is_an_earlier_runs(page, server, tmp_path):
    series = {"fridge": four_appliances(4)["fridge"]}
    first = server.add(write_days(tmp_path / "a.parquet", series, 0, 3), "Appended", models=True)
    page.goto(server.address(first, "prediction", "?tab=next"))
    expect(page.get_by_role("heading", name="After 4 Jan 2024, 00:00")).to_be_visible(**TRAINING)
    server.add(write_days(tmp_path / "b.parquet", series, 3, 4), "Appended", to=first)
    page.reload()
    expect(page.get_by_text("goes through that of run 1")).to_be_visible()
    expect(page.get_by_role("heading", name="After 5 Jan 2024, 00:00")).to_be_visible()
    expect(cell(page, "prediction-next", 0, "since")).to_have_text("10")


def test_coarse_states_with_odd_names_and_a_record_that_is_too_short(page, server, tmp_path):
    names = ["<b>x</b>", "%{x}", *(f"Plug {each}" for each in "ABCDEFG")]
    hours = np.arange(14 * 24)
    time = pl.Series(1_704_067_200_000 + hours * 3_600_000).cast(pl.Datetime("ms", "UTC"))
    states = {name: (hours % 24 == 8 + place) * 1 for place, name in enumerate(names)}
    pl.DataFrame({"time": time, **states}).write_csv(tmp_path / "hourly.csv")
    run = server.add(tmp_path / "hourly.csv", "Hourly")
    short = PredictionQuery(split="2024-01-02")
    with server.store():
        for query in (PredictionQuery(k=2), short):
            jobs.request(run, query, "spmm")

    page.goto(server.address(run, "prediction", "?k=2"))
    expect(page.locator("#prediction-answer")).to_contain_text("the next 5 hours?", **TRAINING)
    expect(page.get_by_text("on and off only")).to_be_visible()
    expect(page.locator("#prediction-comparison .ytick")).to_contain_text(["Overall", *names])
    open_tab(page, "Sequences")
    groups = page.locator(".card", has_text="Related groups").locator("tbody tr")
    expect(groups).to_have_count(9)
    assert len(re.split(", | and ", groups.first.locator("td").nth(1).inner_text())) == 6
    open_tab(page, "Timeline")
    expect(page.locator("#prediction-day")).to_contain_text("10 Jan 2024 to 14 Jan 2024")

    page.goto(server.address(run, "prediction", short.search()))
    expect(page.locator(".empty")).to_contain_text("too short for prediction", **TRAINING)


def test_kept_models_say_what_they_were_trained_on(page, server, tmp_path):
    series = {"fridge": four_appliances(13)["fridge"]}
    first = server.add(write_days(tmp_path / "a.parquet", series, 0, 12), "Kept", models=True)
    page.goto(server.address(first, "prediction") + "?tab=next")
    expect(page.locator("#prediction-latest")).to_be_visible(**TRAINING)
    server.add(write_days(tmp_path / "b.parquet", series, 12, 13), "", to=first, models=True)
    page.reload()
    expect(page.locator("#prediction-trained-on")).to_contain_text("up to 12 Jan 2024 (run 1)")
    expect(page.get_by_role("heading", name="After 14 Jan 2024")).to_be_visible()
