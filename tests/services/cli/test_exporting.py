import json

import pandas as pd

from harness.files import four_appliances, laundry, write_days
from harness.stores import import_file, run_jobs
from services.access import audit

SERIES = four_appliances(14) | laundry(14)


def test_it_writes_the_files_of_analyze_with_the_models_that_are_stored(store, coload, tmp_path):
    path = write_days(tmp_path / "a.parquet", SERIES, 0, 14)
    run = import_file(path, "Flat", models=True)
    run_jobs("spmm")
    options = ["--step", "45min", "--peak", "16:30", "--hours", "2"]
    said = coload("export", "--house", "flat", "--out", tmp_path / "stored", *options)
    coload("analyze", path, "--out", tmp_path / "read", "--models", "spmm,day_ahead", *options)
    stored, read = (
        {each.name: each.read_bytes() for each in (tmp_path / folder).glob("*.csv")}
        for folder in ("stored", "read")
    )
    assert stored == read and b",spmm," in stored["prediction.csv"]
    assert "forecaster has not been computed" in said
    assert json.loads((tmp_path / "stored" / "about.json").read_text())["run"] == run.id
    assert audit.entries()[0].subject == "all tables of Flat (run 1)"


def test_it_writes_an_earlier_run(sqlite_store, coload, refusal, tmp_path):
    first = import_file(write_days(tmp_path / "a.parquet", SERIES, 0, 2), "Flat")
    import_file(write_days(tmp_path / "b.parquet", SERIES, 2, 3), to=first)
    words = ["export", "--house", "Flat", "--out", tmp_path, "--step", "1d"]
    for run, days in ((["--run", 1], 2), ([], 3), (["--run", first.id], 2)):
        coload(*words, *run)
        assert len(pd.read_csv(tmp_path / "readings.csv")) == days
    assert "no run 7. Its latest is 2" in refusal(*words, "--run", 7)
    assert "no house called 'Barn'" in refusal(*words, "--house", "Barn")
