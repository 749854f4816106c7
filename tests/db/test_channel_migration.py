import gzip
import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from importlib import import_module

from harness.files import four_appliances, write_days
from harness.servers import ROOT
from harness.stores import import_file, using
from services.runs import open_run

RELEASES = ROOT / "tests" / "releases"


def test_the_channels_of_0_1_0_get_kinds_and_stretches(tmp_path):
    path = tmp_path / "coload.sqlite"
    path.write_bytes(gzip.decompress((RELEASES / "0.1.0.sqlite.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as connection, connection:
        latest = "SELECT runs.id, house_id, facts FROM runs JOIN houses ON latest_run_id = runs.id"
        [(run_id, house_id, stored)] = connection.execute(latest)
        facts = json.loads(stored)
        total, solar, pump, *_ = (each["channel"] for each in facts["appliances"])
        total.update(is_mains=True, step=15)
        solar.update(is_mains=True, name="Roof PV")
        pump.update(name="solar pump", summed=[dict(total)])
        connection.execute("UPDATE runs SET facts = ? WHERE id = ?", [json.dumps(facts), run_id])
    with using({"COLOAD_HOME": str(tmp_path)}):
        channels = [each.channel for each in open_run(house_id).house.appliances[:3]]
    assert [each.kind for each in channels] == ["total", "generation", "load"]
    assert channels[0].stretches == ((total["start"], total["end"], 15),)
    assert channels[2].sources == (replace(channels[0], origins=()),)


def test_a_unit_that_was_corrected_in_0_1_0_holds_for_later_files(tmp_path):
    path = tmp_path / "coload.sqlite"
    path.write_bytes(gzip.decompress((RELEASES / "0.1.0.sqlite.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE houses SET choices = json_set(choices, '$.units.tv', 'kW')")
        unit = "$.appliances[0].channel.unit"
        connection.execute("UPDATE runs SET facts = json_set(facts, ?, 'kW')", [unit])
        connection.execute("DELETE FROM jobs")
        [(house_id,)] = connection.execute("SELECT id FROM houses")
    series = four_appliances()
    series["tv"] /= 1000  # under a heading that says W
    with using({"COLOAD_HOME": str(tmp_path)}):
        later = write_days(tmp_path / "later.csv", series, 43, 44)
        house = import_file(later, to=open_run(house_id)).house
        assert house.usage.on_minutes[house.usage.keys.index("tv"), -1].sum() == 100
    assert (house["tv"].channel.unit, house["tv"].channel.stated_unit) == ("kW", "W")


def test_thresholds_of_0_1_0_are_automatic_only_where_its_runs_prove_that():
    migration, automatic = import_module("db.migrations.versions.0007_undo"), {}

    def are_set(is_history_whole=True, **thresholds):
        channel = {"is_state": False}
        rows = [{"key": k, "threshold_w": w, "channel": channel} for k, w in thresholds.items()]
        migration._mark_thresholds(rows, automatic, is_history_whole)
        return "".join(each["key"] for each in rows if each["threshold_is_set"])

    assert are_set(a=5, b=17.5) == ""
    assert are_set(a=40, b=17.5) == "a"
    assert are_set(a=5, b=17.5, c=10, d=10) == "acd"
    assert are_set(False, b=17.5, e=6, f=9) == "ef"
