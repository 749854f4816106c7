from dataclasses import replace

import numpy as np
import pytest

from analytics.analyses.coincidence import coincidence
from analytics.analyses.hours import HourSettings
from analytics.analyses.subject import Subject
from analytics.associations.coincidence import coincidence_table, find_meetings
from analytics.associations.counts import mine
from analytics.associations.pairs import observed
from analytics.associations.pairs.counts import mine_pairs
from analytics.associations.pairs.table import LINKED
from analytics.describe.energy import average_day
from analytics.model.days import EVERY_DAY
from harness.houses import house_of, real_house
from tests.analytics.associations.hourly import at_hours, hourly_house


def table(house, hours=()):
    return coincidence_table(house, find_meetings(house), EVERY_DAY.mask(house), hours)


@pytest.mark.parametrize("hours", [(), (17, 18, 19), (23, 0)])
@pytest.mark.parametrize("seed", range(3))
def test_the_chance_and_the_peak_equal_a_count_by_the_minute(seed, hours):
    rng = np.random.default_rng(seed)
    oven, dryer = (
        (rng.random((30, 72, 1)) < 0.15) * rng.uniform(0.9, 1, (30, 72, 20)) * watts
        for watts in (3000, 2000)
    )
    oven, dryer = oven.reshape(30, 24, 60), np.roll(dryer, 7).reshape(30, 24, 60)
    dryer[4] = np.nan
    house = house_of({"dryer": dryer.ravel(), "oven": oven.ravel(), "tv": oven.ravel()[::-1] / 30})
    both = np.where((oven > 0) & (dryer > 0), oven + dryer, 0)[:, list(hours or range(24))]
    peaks = both.max(axis=(1, 2))[both.any(axis=(1, 2))] / 1000
    [row] = table(house, hours).itertuples()
    assert (row.first, row.second) == ("oven", "dryer")
    assert (row.days_together, row.days_observed) == (len(peaks), 29)
    assert (row.peak_kw, row.highest_kw) == pytest.approx((np.median(peaks), peaks.max()))
    assert row.chance_low <= row.chance == len(peaks) / 29 <= row.chance_high


def test_sharing_an_hour_or_only_a_washers_motor_is_no_meeting():
    washer, kettle = np.zeros((2, 5, 1440))
    washer[:, 600:680], washer[:, 600:615], kettle[:, 640:643] = 150, 2000, 2500
    [row] = table(house_of({"washer": washer.ravel(), "kettle": kettle.ravel()})).itertuples()
    assert (row.days_together, row.days_observed, np.isnan(row.peak_kw)) == (0, 5, True)


def test_half_hours_miss_meetings_and_peaks_of_a_real_barn_and_the_answer_says_so():
    barn = real_house("exports/8C9E94-Barn-1MIN.csv")
    start = barn.start // 1440 * 1440 + 1440
    watts = {each.key: barn.watts(each.key, start, start + 5 * 1440) for each in barn.loads}

    def answer(step):
        means = {key: on.reshape(-1, step).mean(axis=1).repeat(step) for key, on in watts.items()}
        house = house_of(means, start, "UTC", None, {key: {"step": step} for key in means})
        return coincidence.answer(Subject(house, {key: key for key in means}), HourSettings())

    fine, coarse = answer(1), answer(30)
    assert coarse.frame.days_together.sum() < 0.5 * fine.frame.days_together.sum()
    assert coarse.frame.highest_kw.max() < 0.8 * fine.frame.highest_kw.max()
    assert not fine.notes and "means over 30 minutes" in coarse.notes[0]


def test_any_hour_shows_what_is_on_and_marks_only_what_is_proven():
    rng = np.random.default_rng(0)
    tv, kettle = (at_hours(rng.random(70) < 0.5, 20) for _ in range(2))
    house = hourly_house({"tv": tv, "amp": tv, "kettle": kettle})
    days, counts = EVERY_DAY.mask(house), mine_pairs(house, EVERY_DAY, mine(house, EVERY_DAY))
    assert observed.busiest_hour(house, days, average_day(house, EVERY_DAY).watts.sum(axis=0)) == 20

    row = observed.on_table(house, days, (20,)).set_index("appliance").loc["tv"]
    assert (row["hours_on"], row["hours_observed"]) == (tv.sum(), 70)
    assert row["kw_when_on"] == pytest.approx(0.1)
    assert row["mean_kw"] == pytest.approx((100 * tv.sum() + 70 - tv.sum()) / 70_000)
    pairs = observed.together_table(counts, replace(LINKED, hours=(20,)), 8)
    assert pairs["is_linked"].tolist() == [True, False, False]
    assert {pairs["first"][0], pairs["second"][0]} == {"tv", "amp"}

    assert observed.on_table(house, days, (3,))["mean_kw"].tolist() == pytest.approx([0.001] * 3)
    assert observed.together_table(counts, replace(LINKED, hours=(3,)), 8).empty
