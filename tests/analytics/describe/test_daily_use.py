import numpy as np
import pytest

from analytics.describe.daily_use import daily_use
from analytics.model.clock import MINUTES_A_DAY
from analytics.prepare.editing import Edits, apply_edits
from harness.houses import house_of

SECOND_WEEK = np.arange(14 * 24).reshape(14, 24) >= 7 * 24


def evenings(hours_by_day, watts):
    series = np.zeros((len(hours_by_day), MINUTES_A_DAY))
    for day, hours in enumerate(hours_by_day):
        series[day, 18 * 60 : (18 + hours) * 60] = watts
    return series.ravel()


def test_gaps_do_not_tilt_a_day_and_a_meter_that_stopped_is_left_out():
    oven, tv, gone = (evenings([1] * 7 + [3] * 7, watts) for watts in (2000, 100, 50))
    oven.reshape(14, -1)[8:12, : 12 * 60] = np.nan  # A plain mean would rise for the lost nights.
    gone[7 * MINUTES_A_DAY :] = np.nan
    use = daily_use(house_of({"tv": tv, "oven": oven, "gone": gone}), SECOND_WEEK)
    assert list(use.index) == ["oven", "tv"]
    assert use.loc["oven"].to_dict() == pytest.approx(
        {
            "kwh_before": 2,
            "kwh_after": 6,
            "kwh_change": 4,
            "hours_on_before": 1,
            "hours_on_after": 3,
        }
    )


def test_a_part_counts_once():
    tv = evenings([1] * 7 + [2] * 7, 100)
    house = apply_edits(house_of({"tv": tv, "room": 3 * tv}), Edits(part_of={"tv": "room"}))
    assert daily_use(house, SECOND_WEEK)["kwh_after"].to_dict() == pytest.approx(
        {"room": 0.4, "tv": 0.2}
    )


@pytest.mark.parametrize("silent", [slice(7 * MINUTES_A_DAY), slice(7 * MINUTES_A_DAY, None)])
def test_a_part_that_is_metered_on_one_side_changes_nothing_in_its_container(silent):
    tv = evenings([2] * 14, 500)
    room = tv.copy()
    tv[silent] = np.nan
    use = daily_use(
        apply_edits(house_of({"tv": tv, "room": room}), Edits(part_of={"tv": "room"})), SECOND_WEEK
    )
    assert list(use.index) == ["room"]
    assert use.loc["room", ["kwh_before", "kwh_after"]].tolist() == pytest.approx([1, 1])
