from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from analytics.model.usage import Usage
from analytics.prepare.appending import append_upload
from analytics.prepare.editing import Edits, apply_edits
from analytics.prepare.rebuilding import rebuilt
from harness.houses import MONDAY, house_of, real_house, upload_of
from tests.analytics.prepare.test_appending import DAY, Watched, assert_same
from tests.analytics.prepare.test_containment import spells


def drifting(days):
    """A PC whose standby and power grow, on a circuit that includes it from the third day."""
    pc = spells(0, 900, days) * np.linspace(1, 3, days * DAY)
    pc += np.where(np.arange(days * DAY) < 30 * DAY, 1, 14)
    return {"pc": pc, "study": spells(1, 300, days) + pc * (np.arange(days * DAY) >= 2 * DAY)}


def days_of(series, first, last):
    cut = {name: watts[first * DAY : last * DAY] for name, watts in series.items()}
    return upload_of(cut, MONDAY + first * DAY)


@pytest.mark.parametrize("seed", range(6))
def test_thresholds_and_parts_are_those_of_one_import_whatever_the_order(seed):
    rng, series = np.random.default_rng(seed), drifting(150)
    cuts = [1, *sorted(rng.choice(range(2, 146), 5, replace=False).tolist()), 147, 148, 149, 150]
    house = house_of({name: watts[:DAY] for name, watts in series.items()}, threshold_w=None)
    assert house["pc"].part_of is None and house["pc"].threshold_w < 14
    for at in rng.permutation(len(cuts) - 1) if seed else range(len(cuts) - 1):
        house = append_upload(house, *days_of(series, cuts[at], cuts[at + 1]))
    assert_same(house, house_of(series, threshold_w=None))
    assert house["pc"].part_of == "study" and house["pc"].threshold_w > 14


def test_only_one_night_in_sixteen_reads_the_old_months_of_a_five_month_record():
    series, rereads = drifting(166), 0
    house = house_of({name: watts[: 150 * DAY] for name, watts in series.items()}, threshold_w=None)
    for day in range(150, 166):
        watched = Watched(house.blocks)
        house = append_upload(replace(house, blocks=watched), *days_of(series, day, day + 1))
        rereads += len({month for _, month in watched.read}) > 2
    assert rereads == 1


def test_what_the_analyst_set_stays_until_it_is_made_automatic():
    series = drifting(100)
    first = house_of({name: watts[: 60 * DAY] for name, watts in series.items()}, threshold_w=None)
    assert first["pc"].part_is_detected
    edits = Edits({"pc": first["pc"].threshold_w}, part_of={"pc": None})
    house = append_upload(apply_edits(first, edits), *days_of(series, 60, 100))
    assert (house["pc"].threshold_w, house["pc"].part_of) == (first["pc"].threshold_w, None)
    fresh = apply_edits(house, Edits({"pc": None}))["pc"].threshold_w
    assert fresh == house_of(series, threshold_w=None)["pc"].threshold_w != house["pc"].threshold_w


def test_a_house_rebuilt_without_a_channel_equals_one_imported_without_it():
    series = drifting(60)
    house = house_of(series, threshold_w=None)
    blocks = {at: packed for at, packed in house.blocks.items() if at[0] == "pc"}
    stale = Usage.joined(("other",), range(3), [])
    less = replace(house, appliances=(house["pc"],), blocks=blocks, usage=stale)
    assert_same(rebuilt(less), house_of({"pc": series["pc"]}, threshold_w=None))


def test_a_real_small_load_that_is_on_for_half_the_year_is_no_noise():
    assert real_house("smartstar/HomeB-meter1_2014.csv.gz")["mbed_kbed_outlets"].threshold_w < 30


def test_houses_of_one_age_settle_on_different_nights():
    houses = (house_of({"pc": np.roll(spells(n, 900, 70), 97 * n)}) for n in range(16))
    nights = Counter(each["pc"].settled_end for each in houses)
    assert len(nights) >= 5 and all(0 <= MONDAY + 70 * DAY - end < 8 * DAY for end in nights)
