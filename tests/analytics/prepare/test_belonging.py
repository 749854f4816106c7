from datetime import date

import numpy as np
import pytest

from analytics.ingest import Choices, Recording
from analytics.model import clock
from analytics.model.blocks import read_minutes
from analytics.model.clock import MINUTES_A_DAY as DAY
from analytics.prepare.appending import append_upload, match_keys
from analytics.prepare.belonging import check_append
from analytics.prepare.conventions import Conventions
from analytics.prepare.source_ids import own_house
from harness.files import four_appliances
from harness.houses import MONDAY, house_of, real_house, real_recording, upload_of

SERIES = four_appliances(40)
NOW = MONDAY + 400 * DAY


def days(first, last, factor=1, series=SERIES):
    return {name: factor * watts[first * DAY : last * DAY] for name, watts in series.items()}


HOUSE = house_of(days(0, 28))
NEIGHBOUR = {name: np.roll(watts, 205) * 1.6 for name, watts in SERIES.items()}
PLUGS = {f"plug {number}": SERIES["tv"][DAY : 2 * DAY] for number in range(7)}


def check(series, day, house=HOUSE, facts=None, ids=(None, None), start=MONDAY):
    channels, blocks = upload_of(series, start + day * DAY, facts)
    recording = Recording("", "", "UTC", tuple(channels), blocks, None, ids[1])
    keys = match_keys(house, list(series), {})
    return check_append(house, Conventions(Choices(), True, source_id=ids[0]), recording, keys, NOW)


def causes(*arguments, **options):
    return [each.cause for each in check(*arguments, **options).objections]


def hourly(series):
    return {name: w.reshape(-1, 60).mean(axis=1).repeat(60) for name, w in series.items()}


@pytest.mark.parametrize(
    ("series", "day"),
    [
        pytest.param(days(28, 29), 28, id="a night"),
        pytest.param(days(0, 28), -400, id="a late month"),
        pytest.param(days(28, 40, 4), 28, id="a season"),
        pytest.param({name: np.full(7 * DAY, 0.5) for name in SERIES}, 28, id="standby"),
        pytest.param(days(28, 29, 0), 28, id="all off"),
        pytest.param(days(28, 29) | {"fan": np.ones(DAY)}, 28, id="a new plug"),
        pytest.param({"fan": np.ones(DAY)}, 28, id="a new plug's own file"),
        pytest.param(days(0, 28, 1.1), 0, id="a new calibration"),
        pytest.param(days(0, 28) | {"tv": NEIGHBOUR["tv"]}, 0, id="one channel corrected"),
        pytest.param({name: np.full(120, 500) for name in SERIES}, 3, id="two hours corrected"),
    ],
)
def test_what_belongs_needs_nothing(series, day):
    assert causes(series, day) == []


@pytest.mark.parametrize(
    ("series", "day", "cause", "words"),
    [
        (days(0, 28, series=NEIGHBOUR), 0, "readings", "28 days from 2024-01-01 to 2024-01-28"),
        (days(4, 5, series=NEIGHBOUR), 4, "readings", "stored for 2024-01-05"),
        (PLUGS, 28, "channels", "no channel in common with the house, and would add 7 to its 4"),
        (PLUGS | {"tv": PLUGS["plug 0"]}, 28, "channels", "only 1 channel in common"),
        (days(0, 1), 500, "future", "2025-05-15"),
        (days(0, 1), -25 * 365, "far", "25 years"),
        (days(28, 29, 0.001), 28, "unit", "1,000 times lower"),
        (days(28, 31, 60), 28, "unit", "60 times higher"),
        (days(28, 29) | {"fridge": SERIES["fridge"][:DAY] / 1000}, 28, "unit", "of 'fridge'"),
    ],
)
def test_what_does_not_belong_has_its_cause(series, day, cause, words):
    [objection] = check(series, day).objections
    assert objection.cause == cause and words in objection.text


SWELL = np.tile(1.5 + np.sin(np.arange(DAY) * 2 * np.pi / DAY), 29)  # on all day, like a heat pump


@pytest.mark.parametrize(
    ("usual_w", "last_w", "others"),
    [
        pytest.param(2, 2000, 1, id="the first hot day"),
        pytest.param(2000, 2, 1, id="the first mild day"),
        pytest.param(2000, 20, 0, id="a holiday"),
    ],
)
def test_a_steady_load_may_start_or_stop(usual_w, last_w, others):
    house = house_of(days(0, 28) | {"heat pump": usual_w * SWELL[DAY:]})
    assert causes(days(28, 29, others) | {"heat pump": last_w * SWELL[:DAY]}, 28, house) == []


def test_a_channel_may_fall_to_a_level_that_it_has_had():
    lamp = SWELL * np.where(np.isin(np.arange(29), (4, 28)), 0.01, 10).repeat(DAY)
    house = house_of(days(0, 28) | {"lamp": lamp[:-DAY]})
    assert causes(days(28, 29) | {"lamp": lamp[-DAY:]}, 28, house) == []


def test_a_neighbours_week_is_found_among_days_that_agree():
    mixed = {n: np.r_[w[: 21 * DAY], NEIGHBOUR[n][21 * DAY : 28 * DAY]] for n, w in SERIES.items()}
    assert causes(mixed, 0) == ["readings"]


def test_new_days_channels_and_replaced_energy():
    house = house_of({name: watts[: 3 * DAY - 60] for name, watts in SERIES.items()})
    series = days(1, 5) | {"fan": np.ones(DAY)}
    series["kettle"][7 * 60 : 7 * 60 + 2] = 500
    found = check(series, 1, house)
    assert found.new_days == (date(2024, 1, 4), date(2024, 1, 5))
    assert found.filled_days == (date(2024, 1, 2), date(2024, 1, 3))  # by the fan, and by an hour
    assert found.new_channels == ("fan",)
    [kettle] = found.replaced
    assert kettle.summary == "2 minutes of 'kettle' on 2024-01-02 (0.07 kWh before, 0.02 after)"


@pytest.mark.parametrize("start", [MONDAY, MONDAY + 30])
def test_a_repeat_changes_nothing_at_either_step(start):
    fine, coarse = days(0, 28), hourly(days(0, 28))
    by_hour = {name: {"step": 60} for name in SERIES}
    for stored, stored_facts in (fine, None), (coarse, by_hour):
        house = house_of(stored, start, facts=stored_facts)
        for series, facts in (fine, None), (coarse, by_hour):
            assert not any(vars(check(series, 0, house, facts, start=start)).values())


def test_readings_for_an_outage_are_new_and_replace_nothing():
    whole = days(0, 5) | {"mains": 80 + SERIES["fridge"][: 5 * DAY] + np.arange(5 * DAY) % 3}
    broken = {name: w * (np.arange(5 * DAY) // DAY != 2) for name, w in whole.items()}
    facts = {"mains": {"kind": "total"}}
    house = house_of(broken, facts=facts)
    assert not any(vars(check(broken, 0, house, facts)).values())
    found = check(whole, 0, house, facts)
    assert (found.new_days, found.replaced, found.objections) == ((date(2024, 1, 3),), (), ())


@pytest.mark.parametrize(
    ("ids", "refused"),
    [(("26", "27"), True), (("House_02", "house2_may"), False), ((None, "27"), False)],
)
def test_another_source_id_does_not_belong(ids, refused):
    assert causes(days(28, 29), 28, ids=ids) == ["source_id"] * refused


def test_a_house_that_began_with_one_plug_may_gain_many_under_its_own_id():
    house, series = house_of({"tv": SERIES["tv"][:DAY]}), PLUGS | {"tv": PLUGS["plug 0"]}
    assert causes(series, 1, house, ids=("2", "2")) == []
    assert causes(series, 1, house) == ["channels"]


@pytest.mark.parametrize(
    ("names", "source_id", "taken"),
    [
        (["1", "2"], "2", "2"),
        (["house_1", "house_2"], "House 2", "house_2"),
        (["007", "7"], "7", "7"),
        (["1", "elm row"], None, "elm row"),
        (["house_1", "house_1", "Elm Row"], "house_1", "Elm Row"),
        (["house_1", "house_1"], "house_1", None),
        (["1", "2"], "3", None),
    ],
)
def test_a_house_is_found_by_its_id_or_else_its_name(names, source_id, taken):
    assert own_house(names, source_id, "Elm Row") == taken


def test_only_readings_that_give_way_count_as_replaced():
    coarse = real_recording("exports/8C9E94-Barn-1H.csv")
    house = real_house("exports/8C9E94-Barn-15MIN.csv")
    keys = match_keys(house, [each.name for each in coarse.channels], {})
    found = check_append(house, Conventions(Choices(), True), coarse, keys, NOW + 999 * DAY)
    grown = append_upload(house, coarse.channels, coarse.blocks)
    changed = {}
    for name, key in keys.items():
        was, now = (read_minutes(e.blocks, key, house.start, house.end) for e in (house, grown))
        changed[name] = np.count_nonzero(abs(now - was) > 1)
    assert found.objections == ()
    assert {each.name for each in found.replaced} == {name for name in keys if changed[name]}


def test_real_months_belong_in_any_order_but_not_under_other_dates():
    recording = real_recording("refit/house_2_months.zip")
    facts = {each.name: {"kind": each.kind} for each in recording.channels}
    starts = [clock.month_start(month) for month in (44 * 12, 44 * 12 + 6, 45 * 12)]
    months = [
        {name: read_minutes(recording.blocks, name, start, start + 31 * DAY) for name in facts}
        for start in starts
    ]
    house = house_of(months[1], starts[1], facts=facts)
    for start, month in zip(starts, months, strict=True):
        assert causes(month, 0, house, facts, start=start) == []
    assert causes(months[2], 0, house, facts, start=starts[1]) == ["readings"]
