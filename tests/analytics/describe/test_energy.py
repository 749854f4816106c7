import numpy as np
import pytest

from analytics.describe.energy import average_day, own_kwh
from analytics.model.days import EVERY_DAY
from analytics.prepare.editing import Edits, apply_edits
from harness.houses import house_of, real_house

TWO_DAYS = np.resize([0.5, 1.5], 2 * 1440)  # Steady meters would be taken for frozen.


def nested(**series):
    house = house_of(series, facts={"mains": {"kind": "total"}})
    return apply_edits(
        house, Edits(part_of={"bulb": "lamp", "lamp": "circuit", "circuit": "mains"})
    )


def test_a_part_counts_once_however_deep_it_lies():
    house = nested(
        mains=900 * TWO_DAYS, bulb=10 * TWO_DAYS, circuit=100 * TWO_DAYS, lamp=40 * TWO_DAYS
    )
    assert own_kwh(house) == pytest.approx([0, 0.48, 60 * 0.048, 30 * 0.048])


def test_parts_still_count_while_their_container_is_silent():
    lamp = np.r_[np.full(1440, np.nan), np.full(1440, 40)]
    house = nested(mains=900 * TWO_DAYS, bulb=10 * TWO_DAYS, circuit=100 * TWO_DAYS, lamp=lamp)
    assert own_kwh(house) == pytest.approx([0, 0.48, (90 + 60) * 0.024, 30 * 0.024])
    assert own_kwh(house).sum() == pytest.approx(4.8)


def test_the_average_day_is_not_lowered_by_gaps():
    lamp = np.r_[np.full(1440, np.nan), np.full(1440, 40)]
    house = nested(mains=900 * TWO_DAYS, bulb=10 * TWO_DAYS, circuit=100 * TWO_DAYS, lamp=lamp)
    day = average_day(house, EVERY_DAY)
    assert day.keys == ("circuit", "lamp", "bulb")
    assert day.watts == pytest.approx(np.repeat([[60], [30], [10]], 24, axis=1))


def test_eco_2s_tv_and_stereo_leave_nothing_of_entertainment():
    house = real_house("eco/02_plugs_csv.zip")
    row = house.usage.keys.index("entertainment")
    assert own_kwh(house)[row] < 0.02 * house.usage.energy_wh[row].sum() / 1000
