import io

from harness.dash_client import DashClient
from harness.files import four_appliances, write_table
from harness.stores import import_file
from services.houses import events
from services.runs import open_run
from services.sharing import links
from services.views.rules.query import RulesQuery

CALLS = b"start,end,name\n09/01/2024 17:00,20:00,zzcold\n11/01/2024 17:00,20:00,zzcold"


def test_a_program_adds_lists_and_removes_events(sqlite_store, signed_in, tmp_path):
    run = import_file(write_table(tmp_path / "a.parquet", four_appliances(21)))
    analyst, viewer = signed_in("analyst"), signed_in("viewer")

    def post(path="", client=analyst, **form):
        return client.post(f"/api/v1/events{path}", data={"houses": run.house_id, **form})

    def days_counted(search=""):
        found = viewer.get(f"/api/v1/houses/{run.house_id}/rules.json{search}")
        return found.json["rows"][0]["days_observed"], found.headers["Coload-Run"]

    assert "day_first=true" in post(file=(io.BytesIO(CALLS), "c.csv")).json["error"]
    assert "either one file" in post().json["error"]
    batch = post(file=(io.BytesIO(CALLS), "c.csv"), day_first="true").json["batch_id"]
    one = {"start": "2024-01-15T18:00+01:00", "end": "2024-01-15T19:00+01:00"}
    assert post(client=viewer, **one).status_code == 403
    assert post(**one).json["events"] == 1
    assert post(**one | {"end": "2024-01-15T20:00+01:00"}).status_code == 409
    listed = viewer.get("/api/v1/events").json["events"]
    assert [(each["start"], each["batch"]["name"]) for each in listed[1:]] == [
        ("2024-01-11T17:00:00Z", "c.csv"),
        ("2024-01-15T17:00:00Z", events.TYPED),
    ]
    days, pin = days_counted()
    assert (days, days_counted("?event_days=yes")[0]) == (18, 21)

    assert post("/remove", start=one["start"]).json["events"] == 1
    assert post("/remove", batch=batch).json["events"] == 2
    assert days_counted() == (21, run.id) and days_counted(f"?run={pin}") == (18, pin)
    assert viewer.get("/api/v1/events?houses=gone").status_code == 404


def test_a_guest_keeps_the_shared_days_and_is_not_told_of_events(
    sqlite_store, app, signed_in, tmp_path
):
    house_id = import_file(write_table(tmp_path / "a.parquet", four_appliances(21))).house_id
    batch_id = events.add_event([house_id], "2024-01-09 17:00", "20:00", "zzcold").batch_id
    path = links.new_guest_link(open_run(house_id), RulesQuery(), 7)

    def shown(client, *address):
        return "".join(each.text for each in client.open(*address))

    viewer = DashClient(signed_in("viewer"))
    assert "leaving out 1 event day" in shown(viewer, f"/houses/{house_id}/rules")
    events.take_back(batch_id)
    seen = shown(
        DashClient(app.test_client(), path.removeprefix("/shared/")), path, "?event_days=yes"
    )
    assert "Over 20 days." in seen
    assert not any(word in seen for word in ("event day", "zzcold", "2024-01-09"))
