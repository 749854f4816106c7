from harness.files import four_appliances, write_days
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
    assert "4 new, 0 expired" in said and "tv => lamp at 20:00: new" in said
    assert "nothing has changed" in coload("import", rest, "--house", "Flat", "--append")
    [house] = list_houses()
    assert (house.name, house.latest.number, house.latest.summary.rules) == ("Flat", 2, 4)


def test_a_refused_file_leaves_nothing(sqlite_store, refusal, tmp_path):
    (tmp_path / "a.csv").write_text("")
    assert "empty" in refusal("import", tmp_path / "a.csv", "--house", "Flat")
    assert (list_houses(), list_jobs()) == ([], [])
