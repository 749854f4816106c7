import pandas as pd
import pytest

from harness.files import four_appliances, write_table
from harness.stores import import_file, run_jobs
from services.houses.tags import change_tags


@pytest.fixture
def files(tmp_path):
    calls = tmp_path / "calls.csv"
    calls.write_text("date,start,end,name\n09/01/2024,17:00,20:00,cold\n10/01/2024,21:00,23:00,")
    return write_table(tmp_path / "a.parquet", four_appliances(21)), calls


def test_it_adds_lists_and_removes(sqlite_store, coload, refusal, files):
    meter, calls = files
    change_tags([import_file(meter, name).house_id for name in "AB"], add=["Saver"])
    add = "events", "--add", calls, "--tag", "saver"
    assert "Give --day-first for day first" in refusal(*add)
    assert "No house is tagged 'saver' and 'x'" in refusal(*add, "--tag", "x")
    assert "at least one house" in refusal(*add[:3])
    said = coload(*add, "--day-first")
    assert said.startswith("Added 2 events to 2 houses.")
    assert coload("events").startswith("2024-01-09T17:00Z to 2024-01-09T20:00Z cold. Houses: 2.")

    remove = "events", "--house", "a", "--remove"
    assert "with its offset" in refusal(*remove, "2024-01-09 17:00")
    assert "Removed 1 event from A." in coload(*remove, "2024-01-09T18:00+01:00")
    assert "no such event" in refusal(*remove, "2024-01-09T17:00Z")
    assert "from 2 houses" in coload("events", "--take-back", said.split()[-1])
    assert "No events are stored." in coload("events")


def test_analyze_and_export_leave_out_a_files_event_days(sqlite_store, coload, files, tmp_path):
    meter, calls = files
    import_file(meter, "A", models=True)
    run_jobs("spmm")

    def written(*words):
        said = coload(*words, "--out", tmp_path / "out", "--models", "spmm")
        rules, scores = (pd.read_csv(tmp_path / f"out/{n}.csv") for n in ("rules", "prediction"))
        return set(rules["days_observed"]), not scores.empty, "reach: 3 of 21" in said

    export, given = ("export", "--house", "A"), ("--events", calls, "--day-first")
    assert written("analyze", meter, *given) == ({18}, True, True)
    assert written(*export, *given) == ({18}, False, True)  # The stored model learnt from them.
    assert written(*export) == ({21}, True, False)
