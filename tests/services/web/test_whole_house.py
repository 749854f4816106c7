"""A house with only a total, through the store and the API."""

import pytest

from analytics.analyses import ANALYSES
from analytics.analyses.analysis import LOADS
from db.models import JobState
from harness.files import four_appliances, write_days
from harness.stores import import_file, run_jobs
from services.jobs.records import list_jobs
from services.results.changes import changes_since_last_run

SERIES = {"mains": sum(four_appliances(14).values())}


def test_a_meters_monthly_files_are_one_total_but_a_named_plug_is_a_load(store, tmp_path):
    series = {"Power (W)": 150 + SERIES["mains"]}  # A house never idles.
    run = import_file(write_days(tmp_path / "january.csv", series, 0, 7))
    run = import_file(write_days(tmp_path / "february.csv", series, 7, 14), to=run)
    assert [each.kind for each in run.house.appliances] == ["total"]
    assert run.info.summary.coverage == 1
    plug = {"Power (W)": four_appliances(14)["kettle"]}
    run = import_file(write_days(tmp_path / "kettle.csv", plug, 0, 14), to=run)
    assert [each.name for each in run.house.loads] == ["kettle"]


def test_it_imports_grows_and_answers_every_endpoint(store, client, tmp_path):
    first = import_file(write_days(tmp_path / "a.csv", SERIES, 0, 7), models=True)
    run = import_file(write_days(tmp_path / "b.csv", SERIES, 7, 14), to=first, models=True)
    run_jobs()
    assert {(job.kind, job.state) for job in list_jobs()} == {
        ("import", JobState.DONE),
        ("summary", JobState.DONE),
    }
    summary = run.info.summary
    assert (summary.coverage, summary.kwh) == (1, pytest.approx(SERIES["mains"].sum() / 60_000))
    assert len(changes_since_last_run(run).growth.days) == 7

    def get(path):
        return client.get(f"/api/v1/houses/{run.house_id}{path}")

    assert get("").json["appliances"][0]["kind"] == "total"
    assert (get("/rules").json["rules"], get("/follow-on").json["rules"]) == ([], [])
    assert (get("/clusters").json["clusters"], get("/scores").json["note"]) == ([], LOADS.reason)
    assert LOADS.reason in get("/forecast").text
    assert {get(f"/{name}.csv").status_code for name in ANALYSES} == {200}
