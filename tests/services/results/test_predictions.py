"""Which models a run gets unasked, and how they give way to a newer run."""

import subprocess
import sys
from datetime import timedelta

import pytest

from analytics.prediction.settings import ForecastSettings, SpmmSettings
from harness.files import four_appliances, write_days
from harness.fleets import write_fleet
from harness.servers import ROOT
from harness.stores import import_file, run_jobs
from services.houses.pruning import prune
from services.intake import fleets
from services.jobs.attempts import Attempt
from services.jobs.records import list_jobs
from services.results import superseded
from services.results.predictions import FORECASTER, SPMM, train_on_opening
from services.runtime.actor import Actor, Level, acting_as
from services.views.prediction.forecasts import next_forecast
from services.views.prediction.query import PredictionQuery
from services.views.stored import StoredRun
from services.worker.tasks import perform

DEFAULT = ForecastSettings()


@pytest.fixture
def add_day(sqlite_store, tmp_path):
    """Each call gives the next run of one house, whose SPMM is then computed."""
    series, runs = {"fridge": four_appliances(9)["fridge"]}, []

    def add():
        path = write_days(tmp_path / "day.parquet", series, len(runs), len(runs) + 1)
        runs.append(import_file(path, to=runs[-1] if runs else None, models=True))
        assert FORECASTER.job(runs[-1], DEFAULT) is None
        run_jobs("spmm")
        return runs[-1]

    return add


def start_training(run):
    return Attempt.claim(FORECASTER.job(run, DEFAULT).id)


def test_the_forecaster_follows_the_default_spmm_only(store, tmp_path):
    path = write_days(tmp_path / "a.parquet", {"fridge": four_appliances(2)["fridge"]}, 0, 2)
    run = import_file(path)
    SPMM.request(run, SpmmSettings(r=0.4))
    run_jobs()
    assert list_jobs(kind="forecaster") == []

    SPMM.request(run, SpmmSettings())
    run_jobs()
    assert list_jobs(queue="training") == [FORECASTER.job(run, DEFAULT)]
    run_jobs()
    assert FORECASTER.newest(run, DEFAULT) == (run.info, FORECASTER.get(run, DEFAULT))


def test_a_superseded_runs_spmm_queues_no_training(add_day, tmp_path):
    first = import_file(write_days(tmp_path / "a.parquet", four_appliances(2), 0, 1), models=True)
    attempt = Attempt.claim(SPMM.job(first, SpmmSettings()).id)
    import_file(write_days(tmp_path / "b.parquet", four_appliances(2), 1, 2), to=first)
    perform(attempt)
    assert SPMM.get(first, SpmmSettings()) and FORECASTER.job(first, DEFAULT) is None


def test_training_gives_way_to_a_newer_run_but_never_twice_running(add_day, caplog):
    first = add_day()
    stopped = start_training(first)
    second = add_day()
    assert not stopped.is_current()
    perform(stopped)
    assert FORECASTER.get(first, DEFAULT) is None
    assert not [each for each in caplog.records if each.name.startswith("services")]

    spared = start_training(second)
    third = add_day()
    assert spared.is_current()
    add_day()
    assert FORECASTER.job(third, DEFAULT) is None  # It had not begun.


def test_training_that_somebody_asked_for_outlives_its_run(add_day):
    first = add_day()
    assert FORECASTER.job(first, DEFAULT).id == FORECASTER.request(first, DEFAULT).id
    add_day()
    assert FORECASTER.job(first, DEFAULT).is_active


def test_the_web_process_starts_without_lightgbm():
    code = "import sys, app; print('lightgbm' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "False\n", done.stderr


def test_a_model_is_kept_until_it_is_stale_and_forecasts_from_the_latest_data(
    sqlite_store, tmp_path
):
    series = {"fridge": four_appliances(14)["fridge"]}

    def add(first, last, to=None):
        path = write_days(tmp_path / "a.parquet", series, first, last)
        return import_file(path, to=to, threshold_w=10, models=True)

    first = add(0, 12)
    run_jobs("spmm"), run_jobs("forecaster")
    kept = add(12, 13, first)
    assert not list_jobs(kind=("spmm", "forecaster"), state="queued")
    assert SPMM.source(kept, SpmmSettings()) == FORECASTER.source(kept, DEFAULT) == first.info
    shown = next_forecast(kept, PredictionQuery(run=kept.id))
    assert shown.latest == StoredRun(kept).forecaster(DEFAULT).latest
    assert shown.latest.minute == kept.house.end > first.house.end

    stale = add(13, 14, first)
    assert prune(timedelta(0)) == []  # The run before the latest has the first one's models.
    assert SPMM.get(stale, SpmmSettings()) is None and SPMM.job(stale, SpmmSettings()).is_active
    run_jobs("spmm"), run_jobs("forecaster")
    assert [FORECASTER.source(each, DEFAULT) for each in (first, kept)] == [None, None]
    assert FORECASTER.job(first, DEFAULT) is None and FORECASTER.is_ready(stale, DEFAULT)


def test_a_fleets_house_is_trained_when_a_viewer_opens_it(sqlite_store, tmp_path, monkeypatch):
    monkeypatch.setattr(fleets, "FEW_HOUSES", 1)
    run = import_file(write_fleet(tmp_path / "a.csv", 2, range(3)), models=True)
    assert not list_jobs(kind="spmm")
    with acting_as(Actor("a viewer", Level.VIEWER)):
        train_on_opening(run), train_on_opening(run)
    assert list_jobs(kind=("spmm", "forecaster")) == [SPMM.job(run, SpmmSettings())]


def test_a_new_model_replaces_all_but_those_that_links_show(add_day, monkeypatch):
    first, linked = add_day(), add_day()
    monkeypatch.setattr(superseded, "linked_run_ids", lambda *_: {linked.id})
    runs = first, linked, add_day(), add_day()
    assert [SPMM.is_ready(each, SpmmSettings()) for each in runs] == [False, True, False, True]
    SPMM.request(first, SpmmSettings())
    run_jobs("spmm")
    assert SPMM.is_ready(first, SpmmSettings())
