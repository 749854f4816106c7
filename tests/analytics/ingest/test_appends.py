"""Any way of cutting a record into appends, in any order, gives what one import does."""

from datetime import UTC, datetime
from itertools import pairwise

import numpy as np
import pytest

from analytics.errors import InputError
from analytics.prepare.appending import append_upload, new_house
from tests.analytics.ingest.uploads import at, read_one, table

START = datetime(2024, 1, 31, 12, tzinfo=UTC)  # so that a month ends on the way
MINUTES = 1500
SEEDS = 4


def stamp(minute):
    return at(float(minute), "%Y-%m-%dT%H:%M:%S.%fZ", START)


def sampled(rng):
    times = np.flatnonzero(np.repeat(rng.random(MINUTES // 5) < 0.9, 30)) / 6
    rows = [(t, f"{stamp(t)},{rng.choice([0, 2.5])},{rng.random() / 9:.4f}") for t in times]
    return "time,a (kW),b (kW)", rows


def intervals(rng):
    times = [t for t in range(0, MINUTES, 15) if t < 200 or rng.random() < 0.8]
    return "time,a (kWh),b (Wh)", [(t, f"{stamp(t)},{rng.random():.3f},{t % 7}") for t in times]


def totals(rng, count):
    """A counter that is sometimes reset, unavailable, or falsely 0."""
    total = 50.0
    for n in range(count):
        luck = rng.random() if n > 20 else 1
        total = 0 if luck < 0.02 else total + rng.choice([0, 0.003, 0.01])
        yield 0 if 0.02 < luck < 0.05 else "unavailable" if 0.05 < luck < 0.08 else f"{total:.3f}"


def counters(rng):
    times = np.arange(0, MINUTES, rng.choice([0.4, 1, 5])).round(1) + 0.25
    rows = zip(times, totals(rng, len(times)), totals(rng, len(times)), strict=True)
    return "time,a (kWh),b (kWh)", [(t, f"{stamp(t)},{a},{b}") for t, a, b in rows]


def changes(rng):
    rows = []
    for name in ("a_power", "b_power", "c_energy"):
        times = np.cumsum([0, *rng.choice([0.2, 0.7, 3, 90], 80, p=[0.3, 0.3, 0.2, 0.2])]).round(1)
        watts = ["5", *rng.choice(["0", "60.5", "2000", "unavailable"], 80)]
        states = totals(rng, 81) if "energy" in name else watts
        rows += [(t, f"sensor.{name},{v},{stamp(t)}") for t, v in zip(times, states, strict=True)]
    return "entity_id,state,last_changed", rows


def rising_totals(rng):
    rows = []
    for name, usual in {"a_energy": 40, "b_energy": 3, "c_power": 5}.items():
        times = np.cumsum([0, *rng.uniform(0.5, 2 * usual, MINUTES // usual)]).round(1)
        values = rng.integers(1, 90, len(times))
        values = 50 + values.cumsum() / 1000 if "energy" in name else values
        rows += [(t, f"sensor.{name},{v},{stamp(t)}") for t, v in zip(times, values, strict=True)]
    return "entity_id,state,last_changed", rows


def reversed_clamp(rng):
    watts = rng.choice([0, -1500], MINUTES)
    return "time,a (W)", [(t, f"{stamp(t)},{w}") for t, w in enumerate(watts)]


def energy_each_half_minute(rng):
    return "time,a (Wh)", [(t, f"{stamp(t)},{rng.integers(9)}") for t in np.arange(0, MINUTES, 0.5)]


def watts_with_quiet_spells(rng):
    watts = rng.choice([0, 1, 90], MINUTES)
    return "time,a", [(t, f"{stamp(t)},{w}") for t, w in enumerate(watts)]


KINDS = [
    *((make, {}) for make in (sampled, intervals, counters, changes, reversed_clamp)),
    *((make, {}) for make in (energy_each_half_minute, watts_with_quiet_spells)),
    (counters, {"a": "sum", "b": "sum"}),
    (changes, {"sensor.a_power": "sum", "sensor.b_power": "sum"}),
    (rising_totals, {"sensor.a_energy": "sum", "sensor.b_energy": "sum"}),
    (rising_totals, {"sensor.a_energy": "sum", "sensor.c_power": "sum"}),
]


def appended(house, lines, **choices):
    previous = [each.channel for each in house.appliances] if house else ()
    part = read_one(lines, previous=previous, **choices)
    if house:
        return append_upload(house, part.channels, part.blocks, threshold_w=10)
    return new_house(part.channels, part.blocks, "UTC", 10)


def test_a_sensor_that_was_idle_gets_its_unit_when_it_first_runs():
    def log(*rows):
        return ["entity_id,state,last_changed", *(f"{e},{v},{stamp(t)}" for e, v, t in rows)]

    house = appended(None, log(("pump_power", 0, 0), ("tv_power", 90, 0), ("tv_energy", 1.5, 0)))
    later = log(("pump_power", 1.234, 60), ("pump_power", 0, 120), ("tv_energy", 1.68, 120))
    house = appended(house, later)
    energy = [house.watts(key, house.start, house.end - 1).sum() / 60 for key in house.usage.keys]
    assert energy == pytest.approx([1234, 180])


def test_a_name_in_another_case_joins_unless_the_upload_has_both():
    house = appended(None, table({"TV": [90] * 9}))
    house = appended(house, table({"tv": [80] * 9}, start=START))
    assert [each.name for each in house.appliances] == ["TV"]
    house = appended(house, table({"tv": [60] * 9, "TV": [70] * 9}, start=START))
    last = {each.name: house.watts(each.key, house.end - 1, house.end) for each in house.appliances}
    assert last == {"TV": [70], "tv": [60]}


def test_watts_are_not_added_to_states_as_states():
    house = appended(None, table({"tv": [0, 1] * 9}))
    with pytest.raises(InputError, match="holds on/off states, but the new data has power"):
        appended(house, table({"tv": [0, 90] * 9}, start=START))


def test_times_that_ended_their_intervals_still_do_in_part_of_a_day():
    day = [f"2024-01-15,{hour},{hour % 3}" for hour in range(1, 25)]
    house = appended(None, ["date,hour,tv (kWh)", *day])
    house = appended(house, ["date,hour,tv (kWh)", "2024-01-16,1,2", "2024-01-16,2,1"])
    assert house.watts("tv", house.start, house.end)[23 * 60 :: 60].tolist() == [0, 2000, 1000]


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize(("make", "names"), KINDS)
def test_appends_equal_one_import(make, names, seed):
    rng = np.random.default_rng(seed)
    header, rows = make(rng)
    choices = {"names": names, "mains": dict.fromkeys("ab", False)}  # They could be phases.
    whole = read_one([header, *(line for _, line in rows)], **choices)
    expected = new_house(whole.channels, whole.blocks, "UTC", 10)

    house, cuts = None, rng.integers(200, MINUTES, 4)
    first, *rest = pairwise([0, *sorted({*cuts, *(cuts + 1), *(cuts + 15)}), np.inf])
    if seed % 2:  # The first piece is long enough to show how the source is read.
        first, *rest = pairwise([0, *sorted({*cuts, *(cuts[:2] + 15)}), np.inf])
        rest = rng.permutation(rest)
    for start, end in [first, *rest]:
        if lines := [line for time, line in rows if start <= time < end]:
            house = appended(house, [header, *lines], **choices)

    for each in expected.appliances:
        assert house[each.key].channel.without_edges() == each.channel.without_edges()
        got, wanted = (
            one.watts(each.key, expected.start, expected.end) for one in (house, expected)
        )
        np.testing.assert_allclose(got, wanted, rtol=1e-5, atol=1e-4)
    np.testing.assert_array_equal(house.usage.on, expected.usage.on)
