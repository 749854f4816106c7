import numpy as np
import pytest

from analytics.describe.use import TOTAL
from analytics.events.delivery import Delivery
from analytics.events.measuring import measure
from analytics.events.participants import Participant
from harness.event_houses import DAY, changed, event_on, house_with, steady

EVENT = event_on(15)


def load(watts, off=(), events=(EVENT,)):
    """Three weeks' watts with a quarter cut in events, and 0 in some hours of EVENT's day."""
    found = changed(steady(watts, days=21, noise=2), events, -watts / 4)
    for start, end in off:
        found[15 * DAY + round(60 * start) : 15 * DAY + round(60 * end)] = 0
    return found


def in_rows(watts, step, is_silent=False):
    rows = watts.reshape(-1, step).mean(axis=1)
    rows = np.where(is_silent & (rows == 0), np.nan, rows)
    return house_with([EVENT], {"mains": rows.repeat(step)}, facts={"mains": {"step": step}})


def delivered(*houses):
    return Delivery.of(measure(list(map(Participant.of, houses)), TOTAL, 1), "model")


@pytest.mark.parametrize(
    "series",
    [
        {"mains": load(2000, [(18, 18.25), (21, 21.5)])},
        {"mains": load(2000, [(18, 18.25)]), "heater": load(1000)},
        {"heater": load(1800, [(18, 18.25)]), "router": load(200, [(18, 18.25)])},
    ],
    ids=["twice in a day", "the total alone", "no total"],
)
def test_zeros_in_part_of_an_hour_are_no_reduction(series):
    found = delivered(house_with([EVENT], series))
    assert (found.hours, found.reduction.kw) == pytest.approx((2, 0.5), abs=0.01)


@pytest.mark.parametrize("is_silent", [False, True])
@pytest.mark.parametrize(("step", "off"), [(15, (17.3, 17.95)), (60, (15.5, 17.8))])
def test_a_row_that_an_outage_partly_covers_is_no_reduction(step, off, is_silent):
    found = delivered(in_rows(load(2000, [off]), step, is_silent))
    assert (found.hours, found.reduction.kw) == pytest.approx((2, 0.5), abs=0.01)


def test_homes_of_a_group_that_lose_power_are_left_out():
    dark = house_with([EVENT], {"mains": load(2000, [(18, 18.4), (19.5, 19.6)])})
    found = delivered(dark, dark, *[in_rows(load(2000), 15)] * 3)
    assert (found.participants, found.reduction.kw) == pytest.approx((3, 1.5), abs=0.01)


def test_zeros_that_the_events_cause_are_a_reduction():
    events = [event_on(10), EVENT]
    paused = {name: load(1000, events=events) for name in ("heater", "pump")}
    for watts in paused.values():
        watts[watts < 900] = 0
    alone = {"heater": load(2000, [(17, 20)])}
    for house in (house_with(events, paused), house_with([EVENT], alone)):
        assert delivered(house).reduction.kw == pytest.approx(2, abs=0.01)


def test_plugs_that_are_mostly_off_are_no_outage():
    washing = np.tile(np.repeat([0.0, 2000, 0], [1020, 30, 390]), 21)
    found = delivered(house_with([EVENT], {"washer": washing, "dryer": np.roll(washing, 60)}))
    assert (found.hours, found.actual_kw) == pytest.approx((3, 2 / 3))


@pytest.mark.parametrize("step", [1, 60])
@pytest.mark.parametrize(
    "shares",
    [{"ac": 0.8, "air handler": 0.2}, {"mains": 1}, {"mains": 1, "lights": None}],
    ids=["two loads", "a battery", "a battery and a load"],
)
def test_zeros_from_the_start_of_one_event_to_its_end_are_a_reduction(shares, step):
    series = {
        name: load(2000 * share, [(17, 20)]) if share else load(200)
        for name, share in shares.items()
    }
    rows = {name: each.reshape(-1, step).mean(axis=1).repeat(step) for name, each in series.items()}
    found = delivered(house_with([EVENT], rows, facts={name: {"step": step} for name in rows}))
    assert (found.hours, found.reduction.kw) == pytest.approx((3, 2), abs=0.01)


def test_zeros_that_outlast_an_event_or_that_every_meter_shows_are_an_outage():
    lasting = {"mains": load(2000, [(17, 22)])}
    everywhere = {"mains": load(2000, [(17, 20)]), "fridge": load(80, [(17, 20)])}
    for series in (lasting, everywhere):
        assert not delivered(house_with([EVENT], series)).events


@pytest.mark.parametrize(
    ("step", "lost", "hours"), [(60, (18, 19), 2), (60, (16, 17), 3), (15, (18, 18.25), 3)]
)
def test_a_lost_reading_takes_no_other_with_it(step, lost, hours):
    watts = changed(load(2000, events=()), [EVENT], -1500)
    watts[15 * DAY + round(60 * lost[0]) : 15 * DAY + round(60 * lost[1])] = np.nan
    found = delivered(in_rows(watts, step))
    assert (found.hours, found.reduction.kw) == pytest.approx((hours, 1.5), abs=0.01)
