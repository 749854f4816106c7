from harness.files import four_appliances, write_days
from services.houses.catalog import find_house
from services.runs import open_run


def test_changes_are_made_and_taken_back(sqlite_store, coload, refusal, tmp_path):
    series, house = four_appliances(days=4), ("--house", "Flat")
    coload("import", write_days(tmp_path / "a.csv", series, 0, 2), *house)
    assert "nothing to undo" in refusal("undo", *house)
    coload("import", write_days(tmp_path / "b.csv", series, 2, 4), *house, "--append")

    said = coload("correct", *house, "--remove", "Lamp", "--channel-unit", "tv=kw")
    assert "run 3: lamp removed; tv read in kW. It has 3 appliances" in said
    assert "nothing has changed" in coload("correct", *house, "--channel-unit", "tv=kW")
    assert "no channel 'lamp', only tv" in refusal("correct", *house, "--remove", "lamp")

    assert "Back to run 2. It has 4 appliances" in coload("undo", *house)
    assert "to 2024-01-02" in coload("undo", *house)
    assert "Back to run 3" in coload("undo", *house, "--to", 3)
    assert open_run(find_house("Flat")).house.usage.keys == ("tv", "kettle", "fridge")
    assert "has no run 9" in refusal("undo", *house, "--to", 9)
