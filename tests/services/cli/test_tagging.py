from harness.files import four_appliances, write_days
from services.houses.catalog import list_houses
from services.runs import open_run


def test_houses_are_tagged_at_import_and_then_in_bulk(sqlite_store, coload, refusal, tmp_path):
    path, names = write_days(tmp_path / "a.csv", four_appliances(2), 0, 2), tmp_path / "names.txt"
    coload("import", path, "--house", "Flat", "--tag", "Feeder 1,EV", "--tag", "ev")
    coload("import", path, "--house", "Barn")
    names.write_text("barn\n\nFLAT\n")
    said = coload("tag", "--houses-in", names, "--add", "feeder1")
    assert "1  EV" in said and "2  Feeder 1" in said
    coload("tag", "--tagged", "ev", "--remove", "FEEDER 1")
    assert "no house 'Shed'" in refusal("tag", "--house", "Barn", "--house", "Shed", "--add", "x")
    assert "No house is chosen" in refusal("tag", "--add", "x")
    assert [each.tags for each in list_houses()] == [["Feeder 1"], ["EV"]]


def test_an_end_use_given_at_import_outlasts_an_append(sqlite_store, coload, refusal, tmp_path):
    first, rest = (write_days(tmp_path / f"{n}.csv", four_appliances(2), n, n + 1) for n in (0, 1))
    words = "import", first, "--house", "Flat", "--end-use"
    assert "'yacht' is not an end use" in refusal(*words, "tv=yacht")
    assert "An end use was given for 'telly'" in refusal(*words, "telly=dryer")
    coload(*words, "Kettle=Water heater")
    coload("import", rest, "--house", "Flat", "--append")
    assert open_run(list_houses()[0].id).house["kettle"].end_use.name == "water_heater"
