import pytest
from pydantic import TypeAdapter

from analytics.ingest import Choices, Report, Survey
from analytics.ingest.base import series
from analytics.ingest.formats import table as table_format
from tests.analytics.ingest.uploads import FIRST, FRIDGE, KETTLE, look_at, read_one, table

LINES = table({"Mains (kW)": [2.5] * 120, "kettle": KETTLE, "fridge": FRIDGE, "temp": FRIDGE})


def test_a_survey_shows_what_was_understood():
    survey = look_at(LINES, leave_out=("fridge",), names={"kettle": "Kettle"})
    [house] = survey.houses
    assert (survey.format, survey.timezone, survey.questions) == ("Wide table", "UTC", ())
    assert (house.start, house.end, list(house.ignored)) == (FIRST, FIRST + 120, ["temp"])
    assert [(c.name, c.unit, c.step_seconds, c.is_mains, c.included) for c in house.channels] == [
        ("Mains", "kW", 60, True, True),
        ("Kettle", "W", 60, False, True),
        ("fridge", "W", 60, False, False),
    ]
    assert set(house.channels[0].preview) == {2500}
    assert any("look like watts: kettle, fridge" in each for each in survey.assumptions)


def test_a_large_file_is_sampled_from_end_to_end(monkeypatch):
    monkeypatch.setattr(table_format, "SAMPLE_BYTES", series.SAMPLE_BYTES // 1000)
    survey = look_at(table({"kettle": KETTLE * 50, "fridge": FRIDGE * 50}))
    assert survey.is_sample
    assert (survey.houses[0].start, survey.houses[0].end) == (FIRST, FIRST + 6000)


@pytest.mark.parametrize(
    ("kind", "make"),
    [
        (Survey, lambda: look_at(table({"a": [0.5, 1.5] * 9}))),
        (Report, lambda: read_one([*LINES, "oops"]).report),
        (Choices, lambda: Choices(only=("a",), units={"a": "kWh counter"}, mains={"a": False})),
    ],
)
def test_what_is_stored_survives_json(kind, make):
    value, adapter = make(), TypeAdapter(kind)
    assert adapter.validate_json(adapter.dump_json(value, warnings="error")) == value


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_sample_is_taken_of_text_in_any_encoding(encoding, monkeypatch):
    monkeypatch.setattr(table_format, "SAMPLE_BYTES", 2001)
    text = "\ufeff" + "\n".join(table({"télé": KETTLE * 9, "fridge": FRIDGE * 9}))
    found = look_at(text.encode(encoding))
    assert found.is_sample
    assert [each.name for each in found.houses[0].channels] == ["télé", "fridge"]
