"""Every reading that is dropped or changed is counted and told."""

from services.cli.reading import tell_of
from tests.analytics.ingest.uploads import read_one, reported, table

TV = [90, -9999, 4e9, -3, -500, "oops", -999, *[90, 91] * 100]


def test_each_fault_is_counted_by_channel_and_cause():
    lines = table({"tv (W)": TV, "pc (W)": [-9999, *[50, 60] * 103]})
    recording = read_one([*lines, "2001-01-01 00:00:00,5,5", lines[-1].replace(",91,", ",95,")])
    once = ["too_high", "below_zero", "negative", "not_a_number", "stray_date", "conflicting"]
    assert reported(recording, "tv").faults == {"missing_code": 2} | dict.fromkeys(once, 1)
    assert reported(recording, "pc").faults == {"missing_code": 1, "stray_date": 1}
    assert recording.report.readings_dropped == 8
    assert recording.report.faults[1].startswith("Dropped 3 readings of tv (2), pc (1): a code")


def test_a_channel_that_loses_every_reading_is_named():
    recording = read_one(table({"tv (W)": [90, 91] * 9, "pc (W)": [-9999] * 18}))
    assert recording.report.faults[0].startswith("Dropped 18 readings of pc")


def test_the_seconds_that_eco_marks_as_missing_are_counted():
    recording = read_one({"01/01/2012-06-01.csv": ["-1"] * 400 + ["50.5"] * 86_000}, "eco.zip")
    assert recording.report.channels[0].faults == {"missing_code": 400}


def test_the_command_line_tells_of_them(capsys):
    tell_of(read_one(table({"tv (W)": TV})).report)
    said = capsys.readouterr().out
    assert "; dropped 5 readings." in said
    assert "Changed 1 reading of tv: a little below zero, so taken as 0." in said
