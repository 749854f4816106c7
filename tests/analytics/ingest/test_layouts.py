"""The research data sets' own layouts."""

import random

import numpy as np
import pytest

from analytics.errors import InputError
from analytics.ingest import Choices, Source, read
from analytics.model.channels import Gaps
from harness.houses import minute
from tests.analytics.ingest.uploads import (
    FIRST,
    channel,
    look_at,
    names,
    read_all,
    read_one,
    reported,
    seen,
    stored,
    table,
    to_bytes,
    uploaded,
)


def dat(watts, minutes):
    return [f"{(FIRST + n) * 60 + second} {watts}" for n in minutes for second in range(0, 60, 6)]


def test_a_silent_plug_is_off_only_while_the_mains_reports():
    recording = read_one(
        {
            "house_1/labels.dat": ["1 aggregate", "2 tv"],
            "house_1/channel_1.dat": dat(300, [*range(20), *range(30, 40)]),
            "house_1/channel_2.dat": dat(90, [*range(10), *range(35, 40)]),
            "house_1/channel_2_button_press.dat": dat(1, range(5)),
            "house_1/mains.dat": [f"{FIRST * 60 + n}.5 310.25 350.1 241.2" for n in range(60)],
        }
    )
    assert (recording.format, recording.timezone) == ("UK-DALE", "Europe/London")
    assert {each.name: each.is_mains for each in recording.channels} == {
        "mains": True,
        "aggregate": True,
        "tv": False,
    }
    assert stored(recording, "mains").tolist() == [310.25]
    expected = [90] * 12 + [0] * 10 + [np.nan] * 8 + [0] * 5 + [90] * 5
    np.testing.assert_array_equal(seen(recording, "tv"), expected)


def test_numbers_are_scanned_as_python_reads_them():
    rng = random.Random(0)
    spellings = ("{:.0f}", "{:.2f}", "{!r}", "{:e}", "{:.25f}", "\t{:.1f} \r")
    cells = [rng.choice(spellings).format(rng.uniform(0, 10) ** 3) for _ in range(500)]
    lines = [f"{(FIRST + n) * 60} {cell}" for n, cell in enumerate(cells)]
    watts = stored(read_one(lines, "channel_1.dat"), "channel_1")
    np.testing.assert_allclose(watts, [float(cell) for cell in cells], rtol=1e-6)


def test_bad_lines_are_reported():
    lines = dat(90, range(10))
    lines[3], lines[7], lines[9], lines[11] = lines[3][:10], "12 90", lines[9] + "x", ""
    [skipped] = read_one(lines, "channel_1.dat").report.skipped
    assert (skipped.file, skipped.lines) == ("channel_1.dat", (4, 8, 10))
    with pytest.raises(InputError, match="100 of 100 rows cannot be read"):
        read_one(["a b"] * 100, "channel_1.dat")


def test_redd_numbers_its_labels_and_offers_to_merge_two_legs():
    rows = dat(1000, range(10))
    upload = {f"low_freq/house_5/channel_{n}.dat": rows[::-1] + rows[:5] for n in (3, 4, 5)}
    upload["low_freq/house_5/labels.dat"] = ["1 mains", "2 mains", "3 oven", "4 oven", "5 lighting"]
    [pair] = look_at(upload).houses[0].merges
    assert pair == ("oven_1", "oven_2")
    recording = read_one(upload, names=dict.fromkeys(pair, "oven"))
    assert (recording.timezone, names(recording)) == ("America/New_York", ["oven", "lighting"])
    assert channel(recording, "oven").gaps is Gaps.SAMPLED
    assert stored(recording, "oven").tolist() == [2000] * 10
    assert reported(recording, "lighting").repeated == 5


def test_one_zip_holds_many_houses():
    upload = {f"ukdale/house_{n}/channel_2.dat": dat(n, range(3)) for n in (1, 2, 3)}
    assert [stored(each, "channel_2")[0] for each in read_all(upload)] == [1, 2, 3]
    assert read_one(upload, houses=("house_2",)).name == "house_2"


def test_eco_rows_follow_the_swiss_wall_clock():
    day = ["0"] * 7 * 3600 + ["2000.5", "-1"] * 30 + ["-1"] * 60 + ["0"] * (17 * 3600 - 120)
    days = {f"02_plugs_csv/02/11/2012-10-{n}.csv": day for n in (27, 28)}
    recording = read_one(days | {"02_plugs_csv/02/11/notes.txt": "x"})
    tv, watts = channel(recording, "tv"), stored(recording, "tv")
    mornings = [minute("2012-10-27T07:00+02:00"), minute("2012-10-28T07:00+01:00")]
    assert (np.flatnonzero(watts == 2000.5) + tv.start).tolist() == mornings
    assert (np.isnan(watts).sum(), tv.part_of) == (62, "entertainment")
    assert reported(recording, "tv").readings == 2 * (86_400 - 90)


def test_eco_lines_may_be_written_in_several_ways():
    for line in ("60\r", "60\r\n", "6.0E+01\n"):
        recording = read_one({"01/01/2012-06-01.csv": line * 86_400})
        assert stored(recording, "fridge").tolist() == [60] * 1440


def test_progress_runs_from_nothing_to_all():
    told = []
    uploaded(lambda s: next(read(s, Choices(), lambda _, done: told.append(done))), table())
    assert (told[0], told[-1], told) == (0, 1, sorted(told))


def test_a_folder_and_several_files_are_read_as_a_zip_is(tmp_path):
    for name in ("tv", "pc"):
        (tmp_path / f"{name}.csv").write_bytes(to_bytes(table({"power": [50, 60] * 9})))
    files = [Source(path, path.name) for path in tmp_path.iterdir()]
    for sources in ([Source(tmp_path, "plugs")], files):
        [recording] = read(sources, Choices())
        assert names(recording) == ["pc", "tv"]


@pytest.mark.parametrize("name", ["télé", "télés", "Œuf’s €"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_short_file_of_labels_keeps_its_letters(name, encoding):
    labels = f"1 aggregate\n2 {name}\n".encode(encoding)
    assert names(read_one({"labels.dat": labels, "channel_2.dat": dat(90, range(2))})) == [name]
