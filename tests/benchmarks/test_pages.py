from datetime import date

import pytest

from app import server
from benchmarks.controls import changes
from benchmarks.meter import Meter
from benchmarks.running import with_table
from benchmarks.timing import Table
from harness.dash_client import DashClient
from harness.files import four_appliances, write_table
from harness.stores import import_file
from pages.appliances.view import view as appliances
from pages.clusters import view as clusters
from pages.flexibility.view import view as flexibility
from pages.overview.view import view as overview
from pages.prediction.view import view as prediction
from pages.rules.view import view as rules
from services.web import guard


@pytest.mark.parametrize("view", [overview, rules, clusters, prediction, flexibility, appliances])
def test_every_control_is_timed(view):
    tried = changes(date(2013, 1, 1), date(2014, 1, 1))[view.name]
    fields = {field for _, every in tried for change in every for field in change}
    assert fields == view.query.model_fields.keys() - {"run", "tariff"}


def test_a_change_sets_off_only_the_callbacks_that_follow_it(sqlite_store, tmp_path, monkeypatch):
    run = import_file(write_table(tmp_path / "four.parquet", four_appliances()))
    monkeypatch.setitem(server.config, guard.LOCAL, True)
    client = DashClient(Meter(server))
    client.open(f"/houses/{run.house_id}/rules", "?tab=same-hour")
    assert len(client.components["rules-table"]["rowData"]) == 4

    answers = client.change("rules-change", data={"hour": "21"})
    drawn = {id_ for each in answers for id_ in each.json["response"]}
    assert {"rules-findings", "rules-table"} <= drawn
    assert "rules-map" not in drawn
    assert [row["hour"] for row in client.components["rules-table"]["rowData"]] == [21, 21]

    answers = client.change("rules-change", data={"lift": 1.2})  # The address now omits the tab.
    assert not any("rules-tab" in each.json["response"] for each in answers)

    with pytest.raises(RuntimeError, match="cannot be used"):
        client.change("rules-change", data={"hour": "25"})


def test_a_table_replaces_the_one_with_its_headings():
    page = "Text\n\n| Job | ms |\n|---|--:|\n| old | 1 |\n\n| Day | ms |\n|---|--:|\n| kept | 2 |\n"
    table = Table(["Job", "ms"], [["a", 1234.5], ["b", 0.126], ["c", None]])
    new = "| a | 1,234 |\n| b | 0.13 |\n| c | – |"
    assert with_table(page, table) == page.replace("| old | 1 |", new)
