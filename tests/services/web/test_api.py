import io
import json
import re

import pandas as pd
import polars as pl
import pytest
from openapi_spec_validator import validate

from analytics.analyses import ANALYSES
from db.models import UploadRow
from harness.files import four_appliances, laundry, write_days, write_table, write_weather
from harness.fleets import write_fleet
from harness.stores import import_file, renamed_run, run_jobs
from services.access import audit, tokens, users
from services.intake import dealing
from services.views import stored
from tests.analytics.ingest.test_kinds import BASE, LOADS, TV, USE
from tests.analytics.ingest.uploads import table
from tests.services.web.conftest import PASSWORD

SERIES = four_appliances()


@pytest.fixture
def api(app):
    users.add_user("feed", "analyst", PASSWORD)
    client = app.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {tokens.new_api_token('t', 'feed')}"
    return client


def post(api, url, path, **form):
    with path.open("rb") as file:
        return api.post(f"/api/v1{url}", data={"file": file, **form})


def finished(api, response):
    assert (response.status_code, response.json["state"]) == (202, "queued")
    run_jobs("import")
    return api.get(f"/api/v1/jobs/{response.json['id']}").json


def test_a_program_feeds_a_house_and_reads_its_results(store, api, tmp_path):
    first = write_days(tmp_path / "a.csv", SERIES, 0, 28)
    form = {"name": "Flat", "timezone": "Etc/GMT-1", "names": '{"tv": "Telly"}'}
    [made] = finished(api, post(api, "/houses", first, **form))["runs"]
    house = f"/houses/{made['house']}"
    rest = write_days(tmp_path / "b.csv", SERIES, 28, 56)
    assert finished(api, post(api, f"{house}/data", rest))["state"] == "done"

    [listed] = api.get("/api/v1/houses").json["houses"]
    assert (listed["name"], listed["latest"]["number"]) == ("Flat", 2)
    roles = {each["name"]: each["role"] for each in api.get(f"/api/v1{house}").json["appliances"]}
    assert (roles["Telly"], roles["fridge"]) == ("appliance", "background")

    rules = api.get(f"/api/v1{house}/rules?when=telly&sort=-slot&limit=1").json
    [rule] = rules["rules"]
    assert (rules["total"], rule["slot"], rule["days_together"]) == (2, 22, 37)
    older = api.get(f"/api/v1{house}/rules?run={made['run']}&hour=21").json["rules"]
    assert [each["days_together"] for each in older] == [18, 18]
    clusters = api.get(f"/api/v1{house}/clusters?k=3").json["clusters"]
    assert sorted(map(sorted, clusters)) == [["fridge"], ["kettle"], ["lamp", "telly"]]
    tied, standard = (api.get(f"/api/v1{house}/clusters{each}").json for each in ("?k=2", ""))
    assert (len(tied["clusters"]), tied["cut"], standard["cut"]) == (2, None, 0.92)
    # 120 W for 100 minutes and 40 W for two hours, in Etc/GMT-1.
    [group] = [each for each in standard["details"] if each["number"] == 1]
    assert (group["hours"], group["kw"], group["stability"]) == ([21, 22], pytest.approx(0.14), 1)


def test_an_append_is_refused_until_forced_and_its_job_has_the_report(sqlite_store, api, tmp_path):
    run = import_file(write_days(tmp_path / "a.csv", SERIES, 0, 3))
    doubled = write_days(tmp_path / "b.csv", {name: 2 * w for name, w in SERIES.items()}, 0, 3)
    doubled.write_text(doubled.read_text() + "soon,1,1,1,1\n")
    url = f"/houses/{run.house_id}/data"
    refused = finished(api, post(api, url, doubled))
    assert (refused["state"], refused["runs"]) == ("failed", [])
    assert "another house's" in refused["error"] and "force=yes" in refused["error"]

    [made] = finished(api, post(api, url, doubled, force="yes"))["runs"]
    report = made["report"]
    assert report["rows_skipped"] == 1 and report["skipped"][0]["lines"] == [4322]
    assert report["assumptions"][-1].startswith("Added by force")
    kettle = next(each for each in report["replaced"] if each["name"] == "kettle")
    assert (kettle["kwh_before"], kettle["kwh_after"]) == pytest.approx((0.3, 0.6))


def test_a_failed_jobs_question_names_the_field_that_answers_it(sqlite_store, api, tmp_path):
    path = tmp_path / "a.csv"
    rows = (f"03/04/2024 10:{n:02},{-9999 if n == 7 else 90 + n % 3}" for n in range(60))
    path.write_text("\n".join(["time,tv (W)", *rows]))
    failed = finished(api, post(api, "/houses", path))
    assert failed["question"]["field"] == "day_first"
    assert {each["value"] for each in failed["question"]["options"]} == {True, False}
    assert "day_first=true for" in failed["error"] and "day_first=false for" in failed["error"]

    done = finished(api, post(api, "/houses", path, day_first="true"))
    report = done["runs"][0]["report"]
    assert (done["question"], report["channels"][0]["faults"]) == (None, {"missing_code": 1})
    assert report["faults"] == ["Dropped 1 reading of tv: a code for no value, such as -9999."]


@pytest.mark.parametrize(
    ("columns", "spelling", "field", "answer", "houses"),
    [
        (LOADS, "%m/%d %H:%M:%S", "year", "2024", 1),
        ({"M001": USE, "M002": USE + TV}, "%Y-%m-%d %H:%M", "meters_are_houses", "true", 2),
        ({"Z": USE - BASE + TV[::-1]} | LOADS, "%Y-%m-%d %H:%M", "largest_is_total", "true", 1),
    ],
    ids=["year", "houses", "total"],
)
def test_a_question_is_answered_by_its_field(
    sqlite_store, api, tmp_path, columns, spelling, field, answer, houses
):
    path = tmp_path / "a.csv"
    path.write_text("\n".join(table(columns, step=15, spelling=spelling)))
    assert finished(api, post(api, "/houses", path))["question"]["field"] == field
    assert len(finished(api, post(api, "/houses", path, **{field: answer}))["runs"]) == houses


def test_scores_and_the_forecast_come_once_they_are_computed(sqlite_store, api, tmp_path):
    run = import_file(write_days(tmp_path / "a.csv", SERIES, 0, 10), models=True)
    house = f"/api/v1/houses/{run.house_id}"
    assert api.get(f"{house}/scores").json["computed"] == []
    assert api.get(f"{house}/forecast").status_code == 409
    run_jobs("spmm")
    run_jobs("forecaster")

    rows = api.get(f"{house}/scores").json["state"]
    scores = {(r["appliance"], r["task"], r["horizon_minutes"], r["model"]): r for r in rows}
    assert scores["fridge", "state", 5, "same_as_now"]["correct"] == pytest.approx(0.88, abs=0.002)
    assert scores["fridge", "state", 5, "always_off"]["correct_on"] is None
    assert scores["fridge", "state", 60, "forecaster"]["correct"] == 1  # It never rests that long.
    forecast = api.get(f"{house}/forecast").json
    assert forecast["at"] == "2024-01-11T00:00:00Z"
    chances = {each["appliance"]: each["on_within"]["5"] for each in forecast["appliances"]}
    assert chances["fridge"] > 0.9 > 0.1 > chances["kettle"]


def test_follow_on_rules(sqlite_store, api, tmp_path):
    run = import_file(write_table(tmp_path / "a.parquet", laundry()))
    path = f"/api/v1/houses/{run.house_id}/follow-on"
    [rule] = api.get(path).json["rules"]
    assert list(rule.values())[:5] == ["washer", "dryer", 42, 42, 1]
    assert (rule["antecedent_share"], rule["median_delay"]) == (0.75, 40)
    assert [api.get(f"{path}?delay={each}").json["total"] for each in (39, 40)] == [0, 1]
    assert "no appliance" in api.get(f"{path}?among=washer,oven").json["error"]


def test_every_analysis_is_one_table_in_three_formats(sqlite_store, api, app, tmp_path):
    run = import_file(write_table(tmp_path / "a.parquet", laundry(28) | four_appliances(28)))
    for name in ANALYSES:
        path = f"/api/v1/houses/{run.house_id}/{name}"
        answer = api.get(f"{path}.json").json
        plain = pd.read_csv(io.BytesIO(api.get(f"{path}.csv").data))
        typed = pl.read_parquet(api.get(f"{path}.parquet").data)
        assert answer["columns"] == list(plain) == typed.columns
        assert len(answer["rows"]) == len(plain) == len(typed)
        needs_model = "models" in answer["settings"] and not name.startswith("day_ahead")
        assert needs_model == ("not been computed" in str(answer["notes"]))
        if plain.empty:
            assert answer["notes"] or name in ("routines", "coincidence")
            continue
        numbers = plain.select_dtypes("number").dropna(axis=1, how="all")
        for other in (pd.DataFrame(answer["rows"]), pd.DataFrame(typed.to_dicts())):
            pd.testing.assert_frame_equal(
                other[list(numbers)], numbers, check_index_type=False, check_column_type=False
            )
        assert app.test_client().get(f"{path}.csv").status_code == 401


def test_a_download_says_what_made_it_and_is_audited(sqlite_store, api, tmp_path):
    run = import_file(write_days(tmp_path / "a.csv", SERIES, 0, 14), 'Küche "2"', timezone="CET")
    run = renamed_run(run, {"tv": "=Telly"})
    path = f"/api/v1/houses/{run.house_id}"
    response = api.get(f"{path}/rules.csv?hour=21&when=tv")
    assert response.text.splitlines()[1].startswith("'=Telly,lamp,21,9,")
    headers = response.headers
    assert headers["Content-Disposition"].endswith("k%C3%BCche-2-run-2-rules-when-tv-hour-21.csv")
    assert (headers["Coload-House"], headers["Coload-Run"]) == (run.house_id, run.id)
    assert "confidence=0.75" in headers["Content-Location"]
    assert api.get(headers["Content-Location"]).data == response.data

    parquet = api.get(f"{path}/readings.parquet?step=1d").data
    about = json.loads(pl.read_parquet_metadata(io.BytesIO(parquet))["coload"])
    assert (about["house_name"], about["run"], about["settings"]["step"]) == (
        run.house_name,
        run.id,
        "1d",
    )
    assert pl.read_parquet(parquet)["time"][0].isoformat() == "2024-01-01T00:00:00+01:00"
    [event, *_] = audit.entries()
    assert (event.who, event.action, event.subject) == (
        "feed",
        "exported",
        f"readings of {run.label}",
    )


def test_too_many_readings_are_refused_before_any_is_read(sqlite_store, api, tmp_path, monkeypatch):
    run = import_file(write_days(tmp_path / "a.csv", SERIES, 0, 2))
    monkeypatch.setattr(stored, "MOST_VALUES", 2880)
    path = f"/api/v1/houses/{run.house_id}/readings.csv?step=1min"
    assert len(api.get(f"{path}&appliances=tv").text.splitlines()) == 2881
    monkeypatch.delattr(type(run.house), "watts")
    response = api.get(path)
    assert response.status_code == 413 and "11,520 values" in response.json["error"]


def test_refusals_are_json_that_names_the_cause(sqlite_store, api, tmp_path):
    (empty := tmp_path / "a.csv").write_text("")
    assert "empty" in finished(api, post(api, "/houses", empty))["error"]
    refused = {
        "unit=mW": post(api, "/houses", empty, unit="mW"),
        "no such house": post(api, "/houses/gone/data", empty),
        "No file": api.post("/api/v1/houses"),
        "hour=25": api.get("/api/v1/houses/gone/rules?hour=25"),
        "no such job": api.get("/api/v1/jobs/gone"),
        "no such endpoint": api.get("/api/v1/nothing"),
    }
    for cause, response in refused.items():
        assert response.status_code in (400, 404) and cause in response.json["error"]
    with sqlite_store.reading() as session:
        assert session.query(UploadRow).count() == 1  # the failed job's, kept for another try


def test_the_description_is_valid_and_covers_every_endpoint(sqlite_store, api, app):
    spec = api.get("/api/v1/openapi.json").json
    validate(spec)
    served = {
        re.sub(r"<(?:[^>]*:)?(\w+)>", r"{\1}", rule.rule)
        for rule in app.url_map.iter_rules()
        if rule.endpoint.startswith("api.") and rule.endpoint not in ("api.describe", "api.unknown")
    }
    assert set(spec["paths"]) == served
    parameters = spec["paths"]["/api/v1/houses/{house_id}/rules"]["get"]["parameters"]
    assert {"hour", "confidence", "run"} < {each["name"] for each in parameters}
    download = spec["paths"]["/api/v1/houses/{house_id}/readings.{format}"]["get"]
    assert "step" in {each["name"] for each in download["parameters"]}
    assert "text/csv" in download["responses"]["200"]["content"]


def test_a_program_feeds_weather_and_asks_for_peak_days(sqlite_store, api, tmp_path):
    def send(url, celsius, first_day=0, **form):
        with write_weather(tmp_path / "w.csv", celsius, first_day).open("rb") as file:
            return finished(api, api.post(f"/api/v1{url}", data={"weather": file, **form}))

    def hottest(house, more=""):
        return api.get(f"/api/v1/houses/{house}/rules.json?peak_days=hottest:1{more}").json

    path = write_days(tmp_path / "a.csv", SERIES, 0, 4)
    with path.open("rb") as file:
        [made] = send("/houses", [1, 9, 2], file=file)["runs"]
    house, other = made["house"], import_file(path, "Other").house_id
    assert "no outdoor temperature" in hottest(other)["error"]
    job = send(f"/houses/{house}/data", [20], 3)
    assert job["runs"] == [] and "adds 24 hours" in job["weather"][-1]
    later = hottest(house)
    assert later["notes"][0] == "Peak days: the hottest day (averaging 20.0 °C): 2024-01-04."
    assert "2024-01-02" in hottest(house, f"&run={made['run']}")["notes"][0]

    [stored] = api.get("/api/v1/weather").json["weather"]
    url = f"/api/v1/weather/{stored['id']}"
    assert api.post(f"{url}/houses", data={"houses": other}).status_code == 202
    run_jobs("weather")
    assert hottest(other)["notes"] == later["notes"]
    undone = [api.post(f"{url}/undo", data={"version": stored["version"]}) for _ in range(2)]
    assert [each.status_code for each in undone] == [201, 409]
    assert "2024-01-02" in hottest(house)["notes"][0]
    assert hottest(house, f"&run={later['run']}") == later


def test_a_program_gives_tags_and_end_uses(sqlite_store, api, tmp_path):
    form = {"name": "Flat", "tags": "North,EV", "end_uses": '{"tv": "dryer"}'}
    path = write_days(tmp_path / "a.csv", SERIES, 0, 1)
    [made] = finished(api, post(api, "/houses", path, **form))["runs"]
    appliances = api.get(f"/api/v1/houses/{made['house']}").json["appliances"]
    assert {each["key"]: each["end_use"] for each in appliances}["tv"] == "dryer"
    changed = api.post("/api/v1/tags", data={"houses": made["house"], "add": "A", "remove": "ev"})
    assert changed.json == api.get("/api/v1/tags").json == {"tags": {"A": 1, "North": 1}}


def test_a_night_for_many_houses_is_one_request_with_a_report(
    sqlite_store, api, tmp_path, monkeypatch
):
    import_file(write_fleet(tmp_path / "first.csv", 2, range(3)), "F")
    job = post(api, "/data", write_fleet(tmp_path / "night.csv", 3, range(3, 4))).json
    monkeypatch.setattr(dealing.time, "sleep", lambda _: run_jobs("batch"))
    run_jobs("night")
    status = api.get(f"/api/v1/jobs/{job['id']}").json
    assert (status["state"], status["houses"]) == ("done", {"added": 2, "unknown": 1})
    first, _, last = api.get(f"/api/v1/jobs/{job['id']}/report.json").json["houses"]
    assert (first["house_name"], last["source_id"]) == ("F 100000", "100002")
    assert api.get(f"/api/v1/houses/{first['house']}").json["run"] == first["run"]
    assert api.get(f"/api/v1/jobs/{job['id']}/report.csv").text.count("\n") == 4
