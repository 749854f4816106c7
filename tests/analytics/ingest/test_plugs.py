"""Plugs and counters whose rows do not mean what they seem to. Figures are worked out by hand."""

from itertools import pairwise, permutations

import numpy as np
import pytest

from analytics.errors import InputError
from analytics.model.house import Role
from tests.analytics.ingest.test_seams import DAY, fridge, house_from, kwh, log, watts
from tests.analytics.ingest.uploads import at, read_one, reported, table


def in_every_order(lines_of, cuts):
    """Return the house of one import, having checked that its pieces give it in any order."""
    whole = house_from(lines_of(cuts[0], cuts[-1]))
    for order in permutations(pairwise(cuts)):
        house = house_from(*(lines_of(*span) for span in order))
        for each in whole.appliances:
            got, wanted = (one.watts(each.key, whole.start, whole.end) for one in (house, whole))
            np.testing.assert_allclose(got, wanted, 1e-4, 0.05, err_msg=f"{each.key} {order}")
            own, row = house.usage.keys.index(each.key), whole.usage.keys.index(each.key)
            assert (house.usage.known_minutes[own] == whole.usage.known_minutes[row]).all()
    return whole


def log_of(rows):
    def lines(start, end):
        chosen = log(*(row for row in rows if start <= row[2] < end))
        return [line.replace("sensor.switch.", "switch.") for line in chosen]

    return lines


def heater(power, switch):
    rows = [("heater_power", value, time) for time, value in power.items()]
    return rows + [("switch.heater", value, time) for time, value in switch.items()]


FROZEN = {
    "until it is next used": ({0: 0, 60: 900, 600: 0}, {0: "off", 60: "on", 120: "off"}, 0.9),
    "and used again": ({0: 0, 60: 900}, {60: "on", 120: "off", 300: "on", 420: "off"}, 2.7),
    "from the start": ({0: 900, 400: 0}, {0: "off", 340: "on"}, 0.9),
    "at a late reading": ({0: 0, 60: 900, 120.1: 890}, {60: "on", 120: "off"}, 0.9),
    "over a restart": ({0: 0, 60: 900, 200: "unavailable", 260: 900}, {120: "off"}, 0.9),
    "but moving": ({0: 0, 60: 600, 300: 900, 360: 0}, {0: "off"}, 3.3),
}


@pytest.mark.parametrize("kind", FROZEN)
def test_a_power_that_is_frozen_while_its_switch_is_off_is_zero(kind):
    power, switch, expected = FROZEN[kind]
    rows = [*heater(power, switch), *fridge(0, 1)]
    assert kwh(house_from(log_of(rows)(0, DAY)), "heater") == expected
    nights = (log_of(rows)(*span) for span in pairwise([0, 100, 250, 350, DAY]))
    assert kwh(house_from(*nights), "heater") == expected


def test_a_switch_counts_whichever_upload_comes_first():
    power = {0: 0, 60: 900, 300: 900, 500: 800, 700: 800, 900: 0}
    rows = heater(power, {0: "off", 60: "on", 120: "off", 440: "on", 560: "off"})
    house = in_every_order(log_of([*rows, *fridge(0, 1)]), [0, 200, 600, DAY])
    assert kwh(house, "heater") == 0.9 + 0.9 + 0.8


def test_samples_that_are_frozen_while_the_switch_is_off_are_zero_and_told():
    columns = {"heater_power": [0] * 9 + [1200] * 90, "heater_state": ["on"] * 39 + ["off"] * 60}
    report = reported(read_one(table(columns)), "heater_power")
    assert (report.grid_kwh, report.faults) == (pytest.approx(0.6), {"switched_off": 60})


def counter(depth, length, level=50):
    """A steady 300 W, in rows two minutes apart, that reads `depth` kWh low for a while."""
    totals = level + np.arange(400) / 100
    totals[100 : 100 + length] -= depth
    return [("oven_energy", round(total, 3), 2 * n) for n, total in enumerate(totals)]


@pytest.mark.parametrize(("depth", "length"), [(0.6, 30), (0.2, 40), (0.6, 150), (20, 30), (3, 2)])
def test_a_counter_that_dips_and_recovers_counts_once(depth, length):
    house = in_every_order(log_of(counter(depth, length)), [0, 202, 230, 800])
    assert kwh(house, "oven") == 3.99
    assert np.nanmax(watts(house, "oven")) < 601


def test_a_counter_that_falls_for_good_loses_none_of_its_later_use():
    assert kwh(house_from(log(*counter(2, 300))), "oven") == 3.98


def uses(*starts):
    """A plug's rows at 1,500 W for ten minutes from each start, beside a fridge with an outage."""
    rows = [("fridge", 90 * (n % 60 < 20), n) for n in range(900) if not 400 <= n < 500]
    rows += [("vacuum", 1490 + n % 2 * 20, start + n) for start in starts for n in range(10)]
    return lambda start, end: [
        "time,appliance,power_w",
        *(f"{at(time)},{name},{w}" for name, w, time in rows if start <= time < end),
    ]


def test_a_plug_with_rows_only_while_it_is_used_is_off_while_the_others_report():
    house = in_every_order(uses(10, 250, 800), [0, 200, 600, 900])
    assert (house["vacuum"].role, (watts(house, "vacuum") > 0).sum()) == (Role.APPLIANCE, 34)
    assert np.flatnonzero(np.isnan(watts(house, "vacuum")[10:810])).tolist() == [*range(392, 490)]


def test_a_plug_that_only_drops_out_stays_unknown():
    house = house_from(uses(*range(0, 300, 10), *range(600, 900, 10))(0, 900))
    assert np.isnan(watts(house, "vacuum")[302:600]).all()


def washes(name, *days, standby=0):
    cycle = {600: 2000, 630: 200, 690: standby}
    return [(f"{name}_power", w, day * DAY + time) for day in days for time, w in cycle.items()]


@pytest.mark.parametrize("standby", [0, 4])
def test_the_idle_days_of_a_quiet_log_are_off(standby):
    rows = washes("washer", 0, 3, 5, 7, standby=standby) + washes("dryer", 0, 5)
    house = in_every_order(log_of(rows), [0, DAY, 4 * DAY, 8 * DAY])
    for name in ("washer", "dryer"):
        assert not np.isnan(watts(house, name)[600 : 7 * DAY + 690]).any()
    assert kwh(house, "dryer") == 2 * 1.2


def test_a_quiet_log_that_breaks_off_in_a_wash_missed_that_time():
    rows = washes("washer", 0, 4)
    house = house_from(log(*rows[:2], *rows[3:], *washes("dryer", 0)[2:], ("dryer_power", 0, 0)))
    assert np.isnan(watts(house, "dryer")[DAY : 4 * DAY]).all()


def test_a_busy_log_that_falls_silent_with_everything_off_missed_that_time():
    times = [*range(0, 2 * DAY, 30), *range(5 * DAY, 6 * DAY, 30)]
    rows = [("fridge_power", 90 * (time % 60 == 0), time) for time in times]
    house = in_every_order(log_of(rows + washes("washer", 0, 5)), [0, DAY, 2 * DAY, 6 * DAY])
    assert np.isnan(watts(house, "washer")[2 * DAY : 5 * DAY]).all()


def test_no_value_rests_for_over_a_month_unless_a_late_upload_shortens_that():
    rows = washes("washer", 0, 20, 40) + washes("dryer", 0, 40)
    house = in_every_order(log_of(rows), [0, DAY, 30 * DAY, 41 * DAY])
    assert not np.isnan(watts(house, "dryer", 40)[600:]).any()
    house = house_from(log(*washes("washer", 0, 40)))
    assert np.isnan(watts(house, "washer", 40)[DAY:]).all()


def far_apart(channels):
    lines = table({f"plug {n} (W)": [0, 60] * 60 for n in range(channels)})
    return lines + [line.replace("2024", "1995") for line in lines[1:]]


def test_days_that_are_years_apart_are_read_unless_the_house_would_be_too_large():
    assert house_from(far_apart(2)).usage.on_minutes.sum() == 2 * (
        2 * 60 + 2
    )  # The last sample is held.
    with pytest.raises(InputError, match="limit is 1,000,000 channel-days"):
        house_from(far_apart(96))
