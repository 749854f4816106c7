"""The store of every release opens whole, and gives the answers that it gave then."""

import gzip
import json
import tomllib
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import text

from analytics.analyses.programme_settings import SizingSettings
from analytics.prediction.settings import SweepSettings
from app import server
from harness.dash_client import DashClient, is_fault
from harness.servers import ROOT
from harness.stores import import_file, run_jobs, using
from harness.workers import Command, ended
from services.houses import event_studies, groups, studies
from services.jobs.records import list_jobs
from services.results.predictions import SWEEP
from services.results.summaries import latest_details, queue_outdated
from services.runs import open_run, report_of, runs_of
from services.runtime.settings import store
from services.sharing.links import guest_of, live_links
from services.sharing.saved_views import saved_views
from services.views.flexibility.tariffs import tariff_by_id, tariff_names
from tests.releases.contents import PASSWORD, STREET_DAYS, street_readings

HERE = Path(__file__).parent
STORES = sorted(path.stem for path in HERE.glob("*.json"))  # such as 0.1.0.sqlite
# What the changelog tells a caller to add, to keep a release's answers.
FORMER_DEFAULTS = {("0.1.0", "clusters"): "?measure=ftu"}


@pytest.fixture(params=STORES)
def kept(request, tmp_path, monkeypatch):
    stored, url = gzip.decompress((HERE / f"{request.param}.gz").read_bytes()), ""
    if request.param.endswith("sqlite"):
        (tmp_path / "coload.sqlite").write_bytes(stored)
    else:
        with psycopg.connect(url := request.getfixturevalue("postgres").new_database()) as database:
            database.execute(stored)
    monkeypatch.setitem(server.config, "SECRET_KEY", None)
    with using({"COLOAD_HOME": str(tmp_path), "DATABASE_URL": url}):
        version = request.param.rpartition(".")[0]
        yield json.loads((HERE / f"{request.param}.json").read_text()) | {"version": version}


def assert_holds(now, then):
    """A later release may add fields."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_holds(now[name], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == (pytest.approx(then, 1e-6, 1e-9) if isinstance(then, float) else then)


def test_this_version_has_left_a_store():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert {f"{version}.sqlite", f"{version}.postgres"} <= set(STORES)


def test_the_api_gives_the_same_answers_to_the_same_token(kept):
    headers = {"Authorization": f"Bearer {kept['token']}"}
    for path, answer in kept["answers"].items():
        asked = path + FORMER_DEFAULTS.get((kept["version"], path.rpartition("/")[2]), "")
        response = server.test_client().get(asked, headers=headers)
        assert response.status_code == 200
        assert_holds(response.json, answer)


def test_accounts_links_and_saved_views_still_work(kept):
    run, client = open_run(kept["house"]), server.test_client()
    assert client.post("/login", data={"name": "ops", "password": PASSWORD}).status_code == 303
    assert guest_of(kept["guest_link"].removeprefix("/shared/")).grant.run_id == run.id
    paths = [each.path for each in live_links(run)] + [each.link for each in saved_views(run)]
    assert len(paths) == 3
    assert all("&confidence=0.75&" in each or "&peak=17:00&" in each for each in paths)
    away_rule = "quiet" if kept["version"] == "0.1.0" else "evidence"
    assert all((f"&away_rule={away_rule}" in each) == ("&away=" in each) for each in paths)
    for path, _, search in (each.partition("?") for each in paths):
        responses = DashClient(client).open(path, f"?{search}")
        assert not any(map(is_fault, responses))
        assert any(
            "hours in Europe/London" in each.text.replace("\\u002f", "/") for each in responses
        )


def test_all_else_is_there_and_a_waiting_append_is_carried_out(kept, tmp_path):
    run = open_run(kept["house"])
    assert report_of(open_run(run.house_id, runs_of(run)[-1].id)).rows_read == 42 * 1440
    assert SWEEP.get(run, SweepSettings()).points
    queue_outdated()  # as a worker does when it starts
    run_jobs("summary")
    assert latest_details([run.house_id])[run.house_id].peak
    with store().engine.connect() as connection:
        for view in ("coload_load_shape", "coload_prediction"):
            assert "Telly" in set(connection.scalars(text(f"SELECT appliance FROM {view}")))
    assert [tariff_by_id(each).flat for each in tariff_names()] == [0.31]
    [waiting], worker = list_jobs(state="queued"), Command(tmp_path, "worker")
    try:
        assert ended(waiting).is_done
    finally:
        worker.kill()
    grown = open_run(run.house_id)
    assert grown.house.usage.known_minutes.sum() == 6 * 43 * 1440
    assert (grown.names["tv"], grown.house["lamp"].threshold_w) == ("Telly", 20)


@pytest.mark.parametrize("kept", [each for each in STORES if "0.1.0" not in each], indirect=True)
def test_a_kept_group_has_its_studies_and_its_fleet_takes_another_night(kept, tmp_path):
    group = groups.members(groups.GroupChoice(tag="pilot"))
    house_id = group.members[0].house_id
    assert [each.id for each in groups.kept_with(house_id)] == [group.id]
    assert studies.get(group, SizingSettings()).summed_use.houses == 3
    assert event_studies.get(group.id, 1) is not None

    night = street_readings().filter(day=STREET_DAYS, house="M1")
    night.drop("day").write_csv(tmp_path / "night.csv")
    grown = import_file(tmp_path / "night.csv", to=open_run(house_id))
    # The counter's last stored reading is joined to the night's first, so no hour is lost.
    known = grown.house.usage.known_minutes.sum()
    assert known == 3 * (STREET_DAYS + 1) * 1440 - 60
