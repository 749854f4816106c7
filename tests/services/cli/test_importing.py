import numpy as np
import pandas as pd
import pytest

from harness.files import four_appliances, write_days, write_weather
from harness.fleets import write_fleet
from services.houses.catalog import list_houses
from services.jobs.records import list_jobs


def test_import_then_append(sqlite_store, coload, refusal, tmp_path):
    first, rest = (
        write_days(tmp_path / f"{days[0]}.csv", four_appliances(), *days)
        for days in ((0, 3), (3, 56))
    )
    assert "no house called 'Flat'" in refusal("import", first, "--house", "Flat", "--append")
    said = coload("import", first, "--house", "Flat")
    assert "Read 4,320 rows" in said and "too short for rules" in said and "UTC" in said
    assert "exists" in refusal("import", rest, "--house", "FLAT")

    said = coload("import", rest, "--house", "flat", "--append")
    assert "4 new, 0 expired" in said and "tv => lamp at 20–21 h: new" in said
    assert "Linked pairs: 1. Rules: 4. See /houses/" in said
    assert "nothing has changed" in coload("import", rest, "--house", "Flat", "--append")
    [house] = list_houses()
    assert (house.name, house.latest.number, house.latest.summary.rules) == ("Flat", 2, 4)


def test_an_append_that_does_not_belong_needs_force(sqlite_store, coload, refusal, tmp_path):
    series = four_appliances(3)
    coload("import", write_days(tmp_path / "a.csv", series, 0, 3), "--house", "Flat")
    doubled = write_days(tmp_path / "b.csv", {name: 2 * w for name, w in series.items()}, 0, 3)
    words = "import", doubled, "--house", "Flat"
    assert "--force goes with --append" in refusal(*words, "--force")
    said = refusal(*words, "--append")
    assert "does not seem to belong to Flat" in said and "--force" in said
    assert list_houses()[0].latest.number == 1
    said = coload(*words, "--append", "--force")
    assert "Replaced 9 minutes of 'kettle' from 2024-01-01 to 2024-01-03 (0.30 kWh before" in said
    assert "repeated" not in said


def test_a_refused_file_leaves_nothing(sqlite_store, refusal, tmp_path):
    (tmp_path / "a.csv").write_text("")
    assert "empty" in refusal("import", tmp_path / "a.csv", "--house", "Flat")
    assert (list_houses(), list_jobs()) == ([], [])


def test_weather_for_houses_old_and_new(sqlite_store, coload, refusal, tmp_path):
    meters = write_days(tmp_path / "a.csv", four_appliances(), 0, 4)
    weather = write_weather(tmp_path / "w.csv", [1, 9, 2, 3], heading="temp")
    assert "--weather-unit F for °F" in refusal("import", meters, "--house=A", "--weather", weather)
    given = "--weather", weather, "--weather-unit", "c"
    assert "stored as new weather" in coload("import", meters, "--house", "A", *given)
    coload("import", meters, "--house", "B")
    export = "export", "--house", "B", "--out", tmp_path, "--peak-days", "hottest:1"
    assert "no outdoor temperature" in refusal(*export)
    assert "B, run 2" in coload("import", "--house", "B", *given)
    assert "the hottest day (averaging 9.0 °C): 2024-01-02" in coload(*export)
    assert coload("weather") == "w.csv: 2024-01-01 to 2024-01-04 (UTC). Files: 1. Houses: 2.\n"
    assert "Weather removed" in coload("weather", "none", "--house", "A")
    assert "only its first file" in refusal("weather", "w.csv", "--undo")


def test_a_load_that_went_flat_is_told_of(sqlite_store, coload, tmp_path):
    minutes = np.arange(20 * 1440)
    series = {"fridge": 90.0 * (minutes % 70 < 25) * (minutes < 15 * 1440)}
    series["tv"] = 80.0 * (minutes // 60 % 24 == 20)
    said = coload("import", write_days(tmp_path / "a.parquet", series, 0, 20), "--house", "Flat")
    assert "fridge went flat for 5 days" in said


def test_a_night_goes_to_each_house_and_the_exit_code_tells(
    sqlite_store, coload, refusal, capsys, tmp_path
):
    coload("import", write_fleet(tmp_path / "first.csv", 2, range(3)), "--house", "F")
    night, report = write_fleet(tmp_path / "night.csv", 2, range(3, 4)), tmp_path / "report.csv"
    assert "Give --house" in refusal("import", night)
    assert ".csv or .json" in refusal("import", night, "--append", "--report", "report.txt")
    assert coload("import", night, "--append").startswith("Houses: 2 added.\n")
    with pytest.raises(SystemExit, match="3"):
        coload(
            "import", write_fleet(night, range(1, 3), range(3, 4)), "--append", "--report", report
        )
    assert "  100002: unknown. No stored house" in capsys.readouterr().out
    rows = pd.read_csv(report)[["source_id", "outcome"]].to_numpy().tolist()
    assert rows == [[100000, "absent"], [100001, "held"], [100002, "unknown"]]
