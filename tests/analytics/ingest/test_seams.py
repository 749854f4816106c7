"""Where uploads meet, overlap or leave days out. Each figure is worked out by hand."""

from itertools import permutations

import numpy as np
import pytest

from analytics.model.json_values import to_json
from tests.analytics.ingest.test_appends import appended
from tests.analytics.ingest.uploads import FIRST, at, table

DAY = 1440


def log(*rows):
    lines = (
        f"sensor.{name},{value},{at(time, '%Y-%m-%dT%H:%M:%SZ')}" for name, value, time in rows
    )
    return ["entity_id,state,last_changed", *lines]


def fridge(first, last):
    """A row every half hour of these days, and one in their last minute."""
    times = [*range(first * DAY, last * DAY, 30), last * DAY - 1]
    return [("fridge_power", 90 + n % 2, time) for n, time in enumerate(times)]


def rows(columns, first=0, step=1):
    """A wide table of watts that begins at the minute `first`."""
    names = [f"{name} (W)" for name in columns]
    cells = enumerate(zip(*columns.values(), strict=True))
    lines = (",".join([at(first + n * step), *map(str, row)]) for n, row in cells)
    return [",".join(["time", *names]), *(line.replace("nan", "") for line in lines)]


def house_from(*uploads, **choices):
    house = None
    for lines in uploads:
        house = appended(house, lines, **choices)
    return house


def watts(house, name, days=8):
    [key] = [each.key for each in house.appliances if name in each.name.lower()]
    return house.watts(key, FIRST, FIRST + days * DAY)


def kwh(house, name):
    return round(float(np.nansum(watts(house, name))) / 60_000, 2)


EARLY = [*fridge(0, 3), ("heater_power", 0, 0), ("heater_power", 2000, 3 * DAY - 60)]
MISSED = [*fridge(3, 7), ("heater_power", 0, 3 * DAY + 30), ("heater_power", 500, 7 * DAY - 120)]
LATE = [*fridge(7, 8), ("heater_power", 1000, 7 * DAY + 600), ("heater_power", 0, 7 * DAY + 660)]


@pytest.mark.parametrize("uploads", [[EARLY, LATE], [LATE, EARLY], [EARLY + LATE]])
def test_days_that_a_log_missed_are_unknown_until_they_arrive(uploads):
    house = house_from(*(log(*each) for each in uploads))
    assert kwh(house, "heater") == 2 + 1
    unknown = np.flatnonzero(np.isnan(watts(house, "heater")))
    assert unknown.tolist() == list(range(3 * DAY, 7 * DAY + 600))
    house = appended(house, log(*MISSED))
    assert kwh(house, "heater") == 2 * 1.5 + 0.5 * 12 + 1
    assert not np.isnan(watts(house, "heater")).any()


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_channel_with_no_row_holds_its_value_only_while_the_log_goes_on(order):
    uploads = [EARLY, fridge(3, 4), fridge(7, 8)]
    house = house_from(*(log(*uploads[each]) for each in order))
    assert kwh(house, "heater") == 2 * 25


def test_a_late_piece_that_says_unavailable_ends_the_value_that_was_held():
    first, last = [("tv_power", 100, 0)], [("tv_power", 0, 600)]
    house = house_from(log(*first), log(*last), log(("tv_power", "unavailable", 120)))
    assert kwh(house, "tv") == 0.2


def test_part_of_a_logged_counter_again_changes_nothing():
    lines = [("oven_energy", 50 + n / 10, 40 * n) for n in range(30)]
    whole = house_from(log(*lines, *fridge(0, 1)))
    part = (each for each in (*lines, *fridge(0, 1)) if 300 <= each[2] <= 630)
    assert dict(appended(whole, log(*part)).blocks) == dict(whole.blocks)


def test_night_after_night_keeps_few_raw_readings():
    nights = (log(*(("tv_power", n, day * DAY + n * 40) for n in range(36))) for day in range(40))
    house = house_from(*nights)
    [tv] = house.appliances
    assert len(tv.channel.seams) == 8
    assert len(str(to_json(tv.channel))) < 2_000


TRUE = np.tile(np.repeat([0.0, 90, 0, 2000, 3], [21, 40, 50, 7, 122]), 12)  # by the half minute


@pytest.mark.parametrize("step", [1, 15, 60])
@pytest.mark.parametrize("error", [1.1, 2, 0])
def test_a_coarser_correction_wins(step, error):
    right = TRUE.reshape(-1, 2 * step).mean(axis=1)
    house = house_from(rows({"tv": TRUE * error}, step=0.5), rows({"tv": right}, step=step))
    assert kwh(house, "tv") == pytest.approx(TRUE.sum() / 120_000, rel=0.02)


def test_a_correction_of_one_hour_leaves_the_finer_rows_of_the_others():
    wrong = TRUE.copy()
    wrong[130:140] = 5000
    hourly = rows({"tv": TRUE.reshape(-1, 120).mean(axis=1)}, step=60)
    house = house_from(rows({"tv": wrong}, step=0.5), hourly)
    expected = TRUE.reshape(-1, 2).mean(axis=1)
    expected[60:120] = 3
    np.testing.assert_allclose(watts(house, "tv", days=1), expected)


@pytest.mark.parametrize("step", [1, 5, 60])
@pytest.mark.parametrize("is_sampled", [False, True])
def test_a_coarser_copy_that_agrees_changes_nothing(step, is_sampled):
    copy = TRUE[:: 2 * step] if is_sampled else TRUE.reshape(-1, 2 * step).mean(axis=1).round()
    fine = house_from(rows({"tv": TRUE}, step=0.5))
    both = appended(fine, rows({"tv": copy}, step=step))
    assert (dict(both.blocks), both.appliances) == (dict(fine.blocks), fine.appliances)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("first_ends", [122, 126, 180])
def test_a_minute_that_a_seam_cuts_is_as_in_one_import(first_ends, order):
    header, *lines = rows({"tv": np.arange(300) % 7 * 300}, step=1 / 6)
    pieces = [[header, *lines[:first_ends]], [header, *lines[122:]]][::order]
    got, wanted = house_from(*pieces, *pieces), house_from([header, *lines])
    np.testing.assert_allclose(watts(got, "tv"), watts(wanted, "tv"))


def plug(first, last, level):
    """Five-minute rows of four days, which are known from one hour to another."""
    hours = np.arange(4 * 24 * 12) / 12
    return np.where((first <= hours) & (hours < last), level, np.nan)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (plug(0, 48, 1000), plug(50, 96, 2000), 48 + 92),  # replaced
        (plug(0, 54, 1000), plug(42, 96, 1000), 96),  # and both saw the load for a while
        (plug(0, 54, 1000), plug(42, 96, 500), 54 + 27),
        (plug(0, 96, 1000), plug(0, 30, 1000), 60),  # A leg stops, and the load is not halved.
        (plug(0, 96, 1000), plug(10, 96, 1000), 172),
    ],
)
@pytest.mark.parametrize("days", [4, 1])
def test_sources_of_one_name_take_turns_unless_they_are_legs(a, b, expected, days):
    header, *lines = rows({"a": a, "b": b}, step=5)
    size = days * DAY // 5
    uploads = ([header, *lines[first : first + size]] for first in range(0, len(lines), size))
    assert kwh(house_from(*uploads, names={"a": "oven", "b": "oven"}), "oven") == expected


def test_an_append_that_lacks_a_leg_does_not_halve_the_load():
    legs = table({"a (W)": [1000] * 60, "b (W)": [1000] * 60})
    house = house_from(legs, rows({"a": [1000] * 60}, 60), names={"a": "oven", "b": "oven"})
    assert kwh(house, "oven") == 2
