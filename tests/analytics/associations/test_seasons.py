from datetime import date

import numpy as np
import pytest

from analytics.associations import kernels
from analytics.associations.bits import day_bits
from analytics.associations.counts import mine
from analytics.associations.evidence import evidence
from analytics.associations.history import STATUSES, Timeline
from analytics.associations.pairs.counts import mine_pairs
from analytics.associations.seasons import SEASONS_SERVED
from analytics.model.days import EVERY_DAY, all_days
from analytics.model.end_uses import END_USES
from tests.analytics.associations.hourly import MONDAY, at_hours, hourly_house


def day(text):
    """'07-15' is in the record's first year, and '07-15+' in its second."""
    return (date.fromisoformat(f"{2024 + text.count('+')}-{text[:5]}") - MONDAY).days


@pytest.mark.parametrize(
    ("name", "spells", "end", "zone", "status"),
    [
        ("ac", "05-15 09-20", "12-31", "UTC", "out of season"),
        ("ac", "05-01 07-10", "08-20", "UTC", "expired"),
        ("ac", "04-01 07-10", "12-31", "UTC", "expired"),
        ("ac", "01-01 03-20 10-15 12-20", "02-10+", "Australia/Sydney", "expired"),
        ("ac", "01-01 03-20", "07-31", "Australia/Sydney", "out of season"),
        ("ac", "06-01 07-15", "07-15", "UTC", "in season"),
        ("ac", "11-15 12-31", "12-31", "UTC", "new"),
        ("heat_pump", "01-01 04-10", "07-31", "UTC", "out of season"),
        ("heat_pump", "01-01 04-10 10-01 12-10", "02-15+", "UTC", "expired"),
        ("boiler", "01-01 03-15 10-15 11-30", "11-30", "UTC", "in season"),
        ("lamp", "01-01 04-10", "07-31", "UTC", "expired"),
        ("lamp", "01-01 04-10 10-01 04-10+", "07-31+", "UTC", "out of season"),
        ("lamp", "01-01 04-10+", "07-31+", "UTC", "expired"),
        ("lamp", "10-01 04-10+", "08-31+", "UTC", "expired"),  # It had not begun a year before.
        ("lamp", "01-01 03-10 10-15 03-10+ 10-15+ 11-30+", "11-30+", "UTC", "in season"),
        ("lamp", "10-15+ 11-30+", "11-30+", "UTC", "new"),
    ],
)
def test_the_time_of_year_explains_a_change_or_does_not(name, spells, end, zone, status):
    edges = [day(each) for each in spells.split()]
    on = at_hours(np.searchsorted(edges, np.arange(day(end)), "right") % 2 == 1, 18)
    house = hourly_house({name: on, "tv": on}, timezone=zone)
    counts = mine(house, EVERY_DAY)
    assert STATUSES[counts.status[18, 0, 1]] == STATUSES[counts.status[18, 1, 0]] == status
    assert STATUSES[mine_pairs(house, EVERY_DAY, counts).status[0, 1]] == status
    assert evidence(house, EVERY_DAY, name, "tv", 18).history.status == status


@pytest.mark.parametrize("kept", [1, 0.6, 0.05])
def test_the_kernel_counts_last_year_as_the_plain_timeline_does(kept):
    rng = np.random.default_rng(1)
    on = rng.random((800, 24)) < 0.5
    house, selected = hourly_house({"x": on, "y": on}), rng.random(800) < kept
    part = day_bits(house).select(slice(3, 4), selected)
    counted = kernels.timelines(part, np.tri(2, k=-1, dtype=bool))[2:, 1, 0]
    plain = Timeline.of(all_days(house)[selected], on[selected, 3])
    assert counted.tolist() == np.ravel(plain).tolist()


def test_seasons_are_given_to_seasonal_end_uses():
    assert set(SEASONS_SERVED) <= {each.name for each in END_USES if each.is_seasonal}
