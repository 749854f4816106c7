"""A house whose files give no time zone, and what cannot be lined up with it."""

from datetime import timedelta

import numpy as np
import pytest

from services.houses.catalog import find_house
from services.runs import open_run
from tests.analytics.ingest.uploads import FIRST, START, table, to_bytes

UTC = "%FT%TZ"
NO_ZONE = "but the house's carry no zone"


@pytest.fixture
def write(tmp_path):
    def written(name, lines):
        (tmp_path / name).write_bytes(to_bytes(lines))
        return tmp_path / name

    return written


def test_times_on_two_clocks_stop_a_command_until_it_has_a_zone(coload, refusal, write, tmp_path):
    lines = table(spelling=UTC)[:60] + table(start=START + timedelta(days=1))[60:]
    words = "analyze", write("a.csv", lines), "--out", tmp_path, "--models", "none"
    assert "Give --timezone America/Chicago for" in refusal(*words)
    coload(*words, "--timezone", "America/Chicago", "--step", "1h")
    assert "\n2024-01-14T18:00:00-06:00," in (tmp_path / "readings.csv").read_text()


def test_what_is_in_utc_waits_for_the_houses_zone(sqlite_store, coload, refusal, write, tmp_path):
    meters, house = write("a.csv", table()), ("--house", "A")
    weather = write("w.csv", table({"temperature (°C)": range(9)}, 60, UTC))
    events = write("e.csv", ["start,end", "2024-01-15T22:00Z,2024-01-15T23:00Z"])
    night = write("b.csv", table(spelling=UTC, start=START + timedelta(days=1)))
    for given in ("--weather", weather), ("--events", events):
        assert NO_ZONE in refusal("analyze", meters, *given, "--out", tmp_path)
    assert NO_ZONE in refusal("import", meters, *house, "--weather", weather)

    coload("import", meters, *house)
    later = {
        ("import", *house, "--weather", weather): NO_ZONE,
        ("events", *house, "--add", events): NO_ZONE,
        ("import", night, *house, "--append"): "one habit would show at two hours",
    }
    for words, cause in later.items():
        assert cause in refusal(*words)
    assert NO_ZONE in refusal("export", *house, "--events", events, "--out", tmp_path)

    coload("correct", *house, "--source-timezone", "America/New_York")
    for words in later:
        coload(*words)
    stored = open_run(find_house("A")).house
    assert (stored.start, stored.weather.start) == (FIRST + 5 * 60, FIRST)
    coload("import", meters, "--house", "B")
    assert "have no time zone" in refusal("weather", "w.csv", "--house", "B")


def test_an_append_is_read_by_the_same_clock_as_the_first_file(sqlite_store, coload, write):
    def both(when):
        return f"{when:%F %T},{when.timestamp() + 5 * 3600:.0f}"

    for day in (0, 1):
        lines = table(time="time,unix", spelling=both, start=START + timedelta(days=day))
        coload("import", write("a.csv", lines), "--house", "A", *["--append"] * day)
    assert open_run(find_house("A")).house.end == FIRST + 1440 + 120


@pytest.mark.parametrize(("january", "is_southern"), [(25, True), (-5, False)])
@pytest.mark.parametrize("is_apart", [True, False])
def test_with_no_zone_the_weather_tells_the_hemisphere(
    sqlite_store, coload, write, january, is_southern, is_apart
):
    hours = np.arange(160 * 24)
    loads = {"tv (W)": 90 * (hours % 24 == 20)}
    outdoors = {"outdoor temperature (°C)": np.linspace(january, 10, len(hours)).round(2)}
    weather = ["--weather", write("w.csv", table(outdoors, 60))] * is_apart
    meters = write("a.csv", table(loads if is_apart else loads | outdoors, 60))
    coload("import", meters, "--house", "A", *weather)
    assert open_run(find_house("A")).house.is_southern is is_southern
