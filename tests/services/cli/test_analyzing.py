import gzip
import json

import pandas as pd
import pytest

from harness.files import four_appliances, laundry, write_days, write_table
from harness.real_data import real_file

COLUMNS = {
    "appliances": "appliance role threshold_w known_minutes on_minutes energy_kwh "
    "first_day last_day",
    "rules": "antecedent consequent hour days_together days_antecedent days_observed confidence "
    "lift q_value ftu utility_confidence first_day last_day",
    "follow_on": "antecedent consequent following consequent_activations consequent_share chance "
    "lift followed antecedent_activations antecedent_share p_value q_value",
    "dendrogram": "height members",
    "prediction": "appliance task model steps correct correct_off correct_on wrong device_off "
    "device_on on_coverage off_coverage f1 mcc same_prediction",
    "energy": "appliance model mae_w average_w mape",
    "flexibility": "appliance hour load_kw reduction_kw",
}


def tables(folder):
    found = {name: pd.read_csv(folder / f"{name}.csv") for name in COLUMNS}
    for name, columns in COLUMNS.items():
        assert list(found[name].columns)[: len(columns.split())] == columns.split()
    return found


def test_it_writes_every_file_with_the_right_numbers(coload, tmp_path):
    series = four_appliances(days=28)
    series["Living Room TV"] = series.pop("tv")
    path = write_table(tmp_path / "a.csv", series)
    said = coload(
        "analyze", path, "--out", tmp_path, "--timezone", "europe/paris", "--split", "2024-01-22"
    )
    assert ": 1 linked pair, 0 routines, 4 rules." in said
    assert "lamp and Living Room TV are on together" in said and "mostly 21–23 h" in said
    found = tables(tmp_path)
    kettle = found["appliances"].set_index("appliance").loc["kettle"]
    assert kettle[["on_minutes", "energy_kwh", "last_day"]].tolist() == [84, 2.8, "2024-01-29"]
    rules = found["rules"].query("antecedent == 'Living Room TV'").sort_values("hour")
    assert rules.iloc[:, 1:6].to_numpy().tolist() == [["lamp", h, 18, 18, 28] for h in (21, 22)]
    assert json.loads(found["dendrogram"].members[0]) == ["Living Room TV", "lamp"]
    overall = found["prediction"].query("appliance == '(overall)' and task == 'state'")
    assert {"spmm", "forecaster", "same_as_now", "time_of_day"} < set(overall.model)
    assert set(overall.steps) == {4 * (7 * 1440 + 60 - 5)}


def test_it_writes_readings_when_asked_and_says_what_made_each_file(coload, tmp_path):
    path, out = write_table(tmp_path / "a.parquet", four_appliances(3)), tmp_path / "out"
    words = ["analyze", path, "--out", out, "--models", "none", "--timezone", "Asia/Kolkata"]
    coload(*words)
    assert not (out / "readings.csv").exists()
    coload(*words, "--step", "1h", "--peak", "16:30", "--cycling", "100", "--peak-days", "all")
    lines = (out / "readings.csv").read_text().splitlines()
    assert lines[0] == "time,tv (W),lamp (W),kettle (W),fridge (W)"
    assert lines[8].startswith("2024-01-01T12:00:00+05:30,0.0,0.0,100.0,")
    about = json.loads((out / "about.json").read_text())
    assert (about["files"], about["reading"]["timezone"]) == (["a.parquet"], "Asia/Kolkata")
    assert about["tables"].keys() == {each.name for each in out.glob("*.csv")}
    plan = about["tables"]["flexibility.csv"]["settings"]
    assert (plan["peak"], plan["cycling"], plan["peak_days"]) == ("16:30", 100, "")


def test_it_writes_follow_on_rules(coload, tmp_path):
    path = write_table(tmp_path / "a.parquet", laundry())
    coload("analyze", path, "--out", tmp_path, "--models", "none")
    [rule] = tables(tmp_path)["follow_on"].to_dict("records")
    assert list(rule.values())[:5] == ["Washer", "Dryer", 42, 42, 1]
    assert (rule["followed"], rule["antecedent_activations"], rule["median_delay"]) == (42, 56, 40)


def test_an_option_overrides_its_preset(coload, tmp_path):
    path = write_table(tmp_path / "a.csv", four_appliances(days=14))
    common = "analyze", path, "--out", tmp_path, "--models", "none", "--preset", "paper"
    coload(*common)
    found = tables(tmp_path)
    assert set(found["appliances"].threshold_w) == {5} and "fridge" in set(
        found["rules"].consequent
    )
    coload(
        *common, "--threshold", "50", "--only", "tv,Lamp", "--all-rules", "--role", "tv=background"
    )
    found = tables(tmp_path)
    assert found["appliances"].iloc[:, :3].to_numpy().tolist() == [
        ["tv", "background", 50],
        ["lamp", "unused", 50],
    ]
    assert found["rules"].empty and found["prediction"].empty


def test_a_short_record_says_so_and_has_empty_results(coload, tmp_path):
    series = {name: watts[:8] for name, watts in four_appliances().items()}
    said = coload("analyze", write_table(tmp_path / "a.csv", series), "--out", tmp_path)
    assert "too short for rules" in said and said.count("too short") > 1
    found = tables(tmp_path)
    assert len(found["appliances"]) == 4 and found["rules"].empty and found["prediction"].empty


def test_away_days_are_counted_aloud_unless_they_are_kept(coload, tmp_path):
    series = {name: four_appliances(42)[name] for name in ("tv", "lamp")}
    for watts in series.values():
        watts[20 * 1440 : 32 * 1440] = 0
    words = (
        "analyze",
        write_table(tmp_path / "a.csv", series),
        "--out",
        tmp_path,
        "--models",
        "none",
    )
    assert "left out of rules and clusters: 12." in coload(*words)
    assert "Away days" not in coload(*words, "--preset", "paper")


def test_house_3_gives_the_papers_rules_and_clusters(coload, tmp_path):
    path = real_file("ukdale/house_3_hourly_states.csv")
    zone = "--timezone", "Etc/GMT-2"
    coload("analyze", path, "--out", tmp_path, "--preset", "paper", *zone, "--models", "none")
    found = tables(tmp_path)
    rule = (
        found["rules"]
        .set_index(["antecedent", "consequent", "hour"])
        .loc["electric_heater", "laptop", 2]
    )
    assert rule[["utility_confidence", "first_day", "last_day"]].tolist() == [
        1,
        "2013-03-12",
        "2013-03-26",
    ]
    assert found["dendrogram"].height.tolist() == pytest.approx([0.682, 1.918, 4.238], abs=5e-4)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--timezone", "Mars/Olympus"], "not a time zone"),
        (["--only", "toaster"], "no channel 'toaster'"),
        (["--role", "toaster=background"], "'toaster'"),
        (["--threshold", "nan"], "not a number of watts"),
        (["--split", "1999-01-01"], "split"),
        (["--split", "yesterday"], "not a date"),
        (["--models", "lstm"], "not one of spmm"),
        (["--peak", "17:20"], "--peak 17:20"),
        (["--hours", "13"], "--hours 13"),
        (["--peak-days", ""], "--peak-days is empty"),
        (["--release", "soon"], "--release soon"),
        (["--step", "30s"], "from 1min to 1d"),
        (["missing.csv"], "no file or folder missing.csv"),
    ],
)
def test_a_bad_option_gets_one_line_and_writes_nothing(refusal, tmp_path, options, cause):
    path = write_days(tmp_path / "a.csv", four_appliances(), 0, 3)
    assert cause in refusal("analyze", path, *options, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.7\n\x00\x01\x02", "PDF"),
        (gzip.compress(b"time,tv\n" + bytes(range(256)).hex("\n").encode())[:-40], "cut short"),
        (b"time,tv (W),pc (W)\n01/02/2024 10:00,5,5\n01/02/2024 10:01,5,5\n", "--no-day-first"),
    ],
    ids=["empty", "wrong", "truncated", "ambiguous"],
)
def test_a_bad_file_names_its_cause(refusal, tmp_path, content, cause):
    (tmp_path / "a.csv").write_bytes(content)
    assert cause in refusal("analyze", tmp_path / "a.csv", "--out", tmp_path / "out")
