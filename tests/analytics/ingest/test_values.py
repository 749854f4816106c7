import numpy as np
import pytest

from analytics.errors import InputError
from analytics.ingest import OpenQuestion
from tests.analytics.ingest.uploads import (
    FRIDGE,
    KETTLE,
    assert_clean,
    at,
    channel,
    kwh,
    names,
    read_one,
    reported,
    seen,
    stored,
    table,
)


def history(**entities):
    """A Home Assistant export of {entity: {minute: state}}."""
    rows = (
        f"sensor.{name},{state},{at(minute, '%Y-%m-%dT%H:%M:%S.%fZ')}"
        for name, states in entities.items()
        for minute, state in states.items()
    )
    return ["entity_id,state,last_changed", *rows]


def test_a_minute_is_the_mean_of_its_readings():
    recording = read_one(table({"tv": [10, 20, 90, "", 50, 70] * 9}, step=1 / 3))
    assert stored(recording, "tv")[:2].tolist() == [40, 60]


def test_a_load_before_a_silence_is_not_carried_through_it():
    rows = [f"{at(n)},{w}" for n, w in {0: 0, 1: 0, 2: 1500, 2882: 0, 2883: 0}.items()]
    recording = read_one(["time,heater", *rows])
    assert kwh(recording, "heater") == pytest.approx(0.075)
    assert (reported(recording, "heater").gaps, reported(recording, "heater").gap_minutes) == (
        1,
        2879,
    )


def test_a_change_only_value_holds_until_the_next_row():
    recording = read_one(history(kettle_power={0: 0, 600.5: 1000, 603.5: 0}))
    assert kwh(recording, "sensor.kettle_power") == pytest.approx(0.05)
    assert seen(recording, "sensor.kettle_power")[598:].tolist() == [0, 0, 500, 1000, 1000, 500]


def test_unavailable_ends_a_held_value_and_the_last_one_lasts_as_the_log_does():
    recording = read_one(history(tv={0: 90, 60: "unavailable", 120: 30}, pc={0: 5, 179.5: 6}))
    expected = [90] * 60 + [np.nan] * 60 + [30] * 60
    np.testing.assert_array_equal(seen(recording, "sensor.tv"), expected)


def test_any_table_can_be_a_log_of_changes():
    changes = {0: 0, 600: 1000, 630: 0, 900: 800, 903: 810, 915: 0, 1300: 700, 1306: 0}
    lines = ["time,appliance,watts", *(f"{at(n)},oven,{w}" for n, w in changes.items())]
    assert kwh(read_one(lines), "oven") == pytest.approx(0.772)


def test_a_plug_with_many_sensors_is_one_appliance():
    recording = read_one(
        history(
            tv_power={0: 90, 30: 0},
            tv_energy={0: 1.0, 30: 1.045},
            tv_voltage={0: 230, 30: 231},
            mode={0: "eco", 30: "away"},
            lamp={0: "on", 10: "off"},
        )
    )
    assert names(recording) == ["sensor.tv_power", "sensor.lamp"]
    assert channel(recording, "sensor.lamp").is_state
    assert np.sum(seen(recording, "sensor.lamp")) == 10


COUNTERS = {
    "false zero": ([3.737, "unavailable", 0, 3.746], 0.009, 0),
    "reset at midnight": ([9.8, 0.0, 0.2], 0.2, 1),
    "spike": ([3.7, 3.8, 9999, 3.9, 4.0], 0.3, 0),
    "wobble": ([50.0, 50.1, 50.09, 50.2], 0.2, 0),
}


@pytest.mark.parametrize("kind", COUNTERS)
@pytest.mark.parametrize("step", [1, 15, 60])
def test_a_counter_gives_the_energy_between_its_readings(kind, step):
    totals, energy, resets = COUNTERS[kind]
    totals = {(n - 1) * step: total for n, total in enumerate(totals)}
    wide = ["time,sensor.tv_energy (kWh)", *(f"{at(n)},{total}" for n, total in totals.items())]
    choices = {"units": {"sensor.tv_energy": "kWh counter"}} if kind in ("spike", "wobble") else {}
    for recording in (read_one(history(tv_energy=totals)), read_one(wide, **choices)):
        report = reported(recording, "sensor.tv_energy")
        assert kwh(recording, "sensor.tv_energy") == pytest.approx(energy, rel=1e-5)
        assert (report.source_kwh, report.resets) == (pytest.approx(energy), resets)
        assert np.nanmin(seen(recording, "sensor.tv_energy")) >= 0


def test_a_change_log_mixes_units():
    lines = history(plug={0: 9.8, 5: 0.0, 12: 0.2}, tv_power={0: 100, 12: 0})
    recording = read_one(lines, unit="kWh")
    assert [each.unit for each in recording.channels] == ["kWh counter", "W"]
    assert kwh(recording, "sensor.plug") == pytest.approx(0.2)


SENSORS = {
    "a third decimal": ("pump_power", {0: 0.004, 60: 1.237, 120: 0.004}, "kW"),
    "too low for a house": ("grid_power", {0: 0.3, 60: 5.5, 120: 0.4}, "kW"),
    "too steady for kW": ("plug_power", {0: 8.1, 60: 8.4, 200: 7.9}, "W"),
    "a small thing": ("desk_lamp_power", {0: 0, 60: 7.2, 120: 0}, "W"),
    "a few rises": ("washer_total", {0: 103.737, 9: 103.74, 30: 103.746}, "kWh counter"),
    "too fast for kWh": ("oven_energy", {n: 900 + 15 * n for n in range(0, 99, 9)}, "Wh counter"),
}


@pytest.mark.parametrize("kind", SENSORS)
def test_each_sensor_in_a_change_log_has_its_own_unit(kind):
    name, states, unit = SENSORS[kind]
    recording = read_one(history(pc_power={0: 90.5, 60: 0}, **{name: states}))
    assert [each.unit for each in recording.channels] == ["W", unit]


def test_a_sensor_that_could_be_in_watts_or_kilowatts_is_asked_about():
    lines = history(pc_power={0: 90, 60: 0}, car_power={0: 0, 60: 7.2, 120: 0})
    with pytest.raises(OpenQuestion, match=r"no unit for sensor.car_power, and values up to 7.2"):
        read_one(lines)
    recording = read_one(lines, unit="kW")
    assert [kwh(recording, each) for each in names(recording)] == pytest.approx([0.09, 7.2])


def test_a_total_or_a_mains_in_kilowatts_is_told_from_the_watts_beside_it():
    rises = np.arange(120) % 7
    columns = {"mains": [1.5, 2.5] * 60, "tv": 5000 + rises.cumsum(), "kettle": KETTLE, "f": FRIDGE}
    recording = read_one(table(columns))
    assert kwh(recording, "mains") == pytest.approx(4)
    np.testing.assert_allclose(stored(recording, "tv"), rises[1:] * 60)


@pytest.mark.parametrize(
    ("totals", "energy"),
    [
        (50 + 2 * np.arange(1500), 2.998),
        (7 + np.arange(1500) / 128, 1499 / 128),
        (7 + np.arange(1500) // 100 / 8, 1.75),
    ],
    ids=["even Wh", "even kWh", "few rises"],
)
def test_a_total_among_watts_need_not_rise_unevenly(totals, energy):
    recording = read_one(table({"pump": totals, "count": range(1500), "tv": [0, 90] * 750}))
    assert names(recording) == ["pump", "tv"]
    assert kwh(recording, "pump") == pytest.approx(energy)


@pytest.mark.parametrize("is_filled", [True, False])
def test_a_wide_table_can_be_a_log_of_changes(is_filled):
    lengths = np.random.default_rng(0).integers(20, 200, (2, 40))
    watts = np.array([np.repeat([0, 900] * 20, each)[:3000] for each in lengths]).T
    watts[-1, 0] = 900 - watts[-2, 0]
    changed = np.diff(watts, axis=0, prepend=-1) != 0
    cells = np.where(changed | is_filled, watts.astype(str), "")
    rows = (",".join([at(int(n)), *cells[n]]) for n in np.flatnonzero(changed.any(axis=1)))
    recording = read_one(["time,tv,pc", *rows])
    np.testing.assert_array_equal([seen(recording, each) for each in ("tv", "pc")], watts.T)


def test_a_thermostat_in_a_history_costs_the_other_sensors_nothing():
    header, *rows = history(tv_power={0: 90, 30: 0}, pc_energy={0: 1, 30: 1.1})
    rows += history(pc_energy_today={0: 0, 30: 0.1})[1:]
    thermostat = f"climate.hall,heat,{at(0)}Z,20.5,idle"
    recording = read_one([f"{header},current_temperature,hvac_action", *rows, thermostat])
    assert {name: kwh(recording, name) for name in names(recording)} == pytest.approx(
        {"sensor.tv_power": 0.045, "sensor.pc_energy": 0.1}
    )


def test_a_poll_that_comes_early_or_late_leaves_no_gap():
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, 200)
    recording = read_one(["time,tv", *(f"{at(5 * n + off)},90" for n, off in enumerate(jitter))])
    assert channel(recording, "tv").step == 5
    assert (stored(recording, "tv") == 90).all()


def test_totals_are_told_from_energy_per_row():
    used = np.tile([0] * 8 + [0.2] + [0] * 9 + [0.3, 0.3] + [0] * 4, 6)
    daily = np.append(0, used.reshape(6, 24).cumsum(axis=1)[:, :-1].ravel())
    daily = np.insert(daily[1:], np.arange(6) * 23, 0)
    for values in (used, 700 + np.append(0, used.cumsum()[:-1]), daily):
        recording = read_one(table({"tv (kWh)": values, "idle (kWh)": values * 0 + values[0]}, 60))
        np.testing.assert_allclose(stored(recording, "tv")[::60][:143], used[:143] * 1000, 1e-5)
        assert kwh(recording, "idle") == 0


def test_a_counter_does_not_smear_a_long_silence_into_load():
    totals = {0: 1.0, 1: 1.01, 2: 1.02, 3: 1.03, 3000: 9.0, 3001: 9.01}
    recording = read_one(["time,tv (kWh)", *(f"{at(n)},{v}" for n, v in totals.items())])
    report = reported(recording, "tv")
    assert (report.source_kwh, report.grid_kwh) == pytest.approx((8.01, 0.04))


@pytest.mark.parametrize("step", [1, 15])
def test_a_counter_with_no_zone_makes_no_peak_when_the_clocks_go_back(step):
    minutes = [*range(0, 120, step), *range(60, 300, step)]
    rows = (f"{at(minute)},{9 + n * step / 50:.2f}" for n, minute in enumerate(minutes))
    recording = read_one(["time,heater (kWh)", *rows])
    watts = stored(recording, "heater")
    assert watts.min() == pytest.approx(1200) and watts.max() < 2400
    assert watts.sum() / 60 == pytest.approx((len(minutes) - 1) * step * 20)


def test_states_may_be_words_or_digits():
    for on, off in (("ON", "off"), (True, False), (1, 0)):
        recording = read_one(table({"tv": [on, off, off] * 4, "pc": [off] * 12}, step=60))
        assert [(each.is_state, each.step) for each in recording.channels] == [(True, 60)] * 2
        assert stored(recording, "tv")[::60].tolist() == [1, 0, 0] * 4


def test_small_numbers_without_a_unit_are_asked_about():
    lines = table({"kettle": np.divide(KETTLE, 1000), "fridge": np.divide(FRIDGE, 1000)})
    with pytest.raises(OpenQuestion, match="no unit for kettle, fridge"):
        read_one(lines)
    with pytest.raises(OpenQuestion, match="values up to 2 could"):
        read_one(table({"kettle": [0, 2] * 9, "heater": [1, 0] * 9}))
    assert_clean(read_one(lines, unit="kW"))
    assert_clean(read_one(lines, units={"kettle": "kW", "fridge": "kW"}))


def test_the_files_own_unit_beats_the_general_choice():
    assert_clean(
        read_one(table({"kettle (W)": KETTLE, "fridge": np.divide(FRIDGE, 1e3)}), unit="kW")
    )


def test_a_unit_that_makes_no_sense_is_refused():
    with pytest.raises(InputError, match="kettle has 30 readings that, in kW, are more than"):
        read_one(table(), unit="kW")


def test_implausible_values_are_unknown_and_counted():
    recording = read_one(table({"tv": [90, -9999, 90, 4e9, "inf", -1, -3, 90] + [90] * 99}))
    assert np.isnan(stored(recording, "tv")[:8]).tolist() == [0, 1, 0, 1, 1, 1, 0, 0]
    assert reported(recording, "tv").implausible == 4


def test_a_reversed_clamp_is_found_however_late_it_first_runs():
    recording = read_one(table({"cooler (kW)": [0] * 21_000 + [-2] * 30}, step=15))
    assert kwh(recording, "cooler") == pytest.approx(15)


def test_a_reversed_clamp_is_turned_round():
    assert_clean(read_one(table({"kettle": np.negative(KETTLE), "fridge": FRIDGE})))
