"""A group's events over HTTP, within a request and by a job."""

import pytest

from analytics.analyses import GROUP_EVENT_ANALYSES
from harness.event_houses import changed, event_on, steady
from harness.files import write_table
from harness.stores import import_file, run_jobs
from services.houses.events import add_event


def test_a_large_group_is_measured_whole_by_a_job(store, client, tmp_path, monkeypatch):
    def get(analysis, **query):
        return client.get(f"/api/v1/portfolio/{analysis}.json", query_string=query)

    def add(watts):
        heater = changed(steady(2000, noise=5), [event_on(29, 17.5)], -watts)
        path = write_table(tmp_path / "a.parquet", {"water heater": heater})
        return import_file(path, str(watts)).house_id

    ids = [add(watts) for watts in (300, 900, 0)]
    assert get("events").json["notes"] == ["None of these houses has events."]
    add_event(ids[:2], "2024-01-30 17:30", "20:30")
    add_event(ids[:2], "2030-01-30 17:00", "20:00")
    direct = {name: get(name).json["rows"] for name in GROUP_EVENT_ANALYSES}
    first, later = direct["event_results"]
    assert (first["participants"], later["verdict"]) == (2, "outside the record")
    assert first["reduction_kw"] == pytest.approx(1.2, abs=0.02)
    pinned = get("event_results").headers["Content-Location"]

    monkeypatch.setattr("services.views.events.group.fits_a_request", lambda _: False)
    waiting, again = get("events"), get("event_summary")
    assert waiting.status_code == 202 and waiting.json == again.json
    run_jobs("events")
    assert {name: get(name).json["rows"] for name in GROUP_EVENT_ANALYSES} == direct
    add_event(ids, "2024-02-06 17:00", "20:00")
    assert client.get(pinned).json["rows"] == direct["event_results"]
