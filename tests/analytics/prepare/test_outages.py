import numpy as np
import pytest

from analytics.model.channels import Gaps
from analytics.prepare.appending import append_upload
from harness.houses import MONDAY, house_of, real_house, upload_of

DAY = 1440
HOUR = np.arange(6 * DAY) % DAY / 60
NOON = 2 * DAY + 720
TV = np.where((HOUR >= 19) & (HOUR < 22), 100.0, 0)
SUN = (2000 * np.sin((HOUR - 6) / 12 * np.pi)).clip(0).round()


def lived_in():
    noise = np.random.default_rng(0).normal(0, 3, len(TV))
    return {"mains": 90 + TV + noise, "tv": TV.copy(), "lamp": TV / 4}


def outages_of(series, **facts):
    mains = {
        name: {
            "kind": "generation" if name.lower() in ("solar", "battery", "pv", "gen") else "total",
            **facts,
        }
        for name in series
        if name not in ("tv", "lamp")
    }
    return [(a - MONDAY, b - MONDAY) for a, b in house_of(series, facts=mains).outages]


@pytest.mark.parametrize("length", [1, 45, 600, 2 * DAY])
def test_everything_at_zero_is_an_outage(length):
    series = lived_in()
    for watts in series.values():
        watts[NOON : NOON + length] = 0
    assert outages_of(series) == [(NOON, NOON + length)]


def test_an_outage_is_unknown_on_every_channel():
    series = lived_in()
    for watts in series.values():
        watts[NOON : NOON + 600] = 0
    house = house_of(series, facts={"mains": {"kind": "total"}})
    assert house.usage.known_minutes.sum(axis=(1, 2)).tolist() == [6 * DAY - 600] * 3


def test_a_lone_total_that_rests_at_zero_every_night_has_no_outage():
    assert outages_of({"mains": SUN + 0.5 * (SUN > 0) * HOUR}) == []
    series = {"mains": lived_in()["mains"]}
    series["mains"][NOON : NOON + 600] = 0
    assert outages_of(series) == [(NOON, NOON + 600)]


def test_one_outage_is_found_even_on_a_meter_that_rounds():
    series = {"mains": 200 + TV, "tv": TV.copy()}
    for watts in series.values():
        watts[NOON : NOON + 180] = 0
    assert outages_of(series) == [(NOON, NOON + 180)]


@pytest.mark.parametrize(("length", "is_outage"), [(359, False), (360, True), (3 * DAY, True)])
def test_everything_frozen_for_six_hours_is_an_outage(length, is_outage):
    series = lived_in()
    for watts in series.values():
        watts[NOON : NOON + length] = watts[NOON - 1]
    assert outages_of(series) == [(NOON, NOON + length)] * is_outage


@pytest.mark.parametrize("stuck_at", [0, 120])
def test_a_failed_mains_meter_alone_is_no_outage(stuck_at):
    series = lived_in()
    series["lamp"] = np.where(np.arange(len(TV)) % 60 < 20, 80.0, 0)
    series["mains"][NOON : NOON + 2 * DAY] = stuck_at
    assert outages_of(series) == []


@pytest.mark.parametrize(
    "mains",
    [
        pytest.param({}, id="no mains"),
        pytest.param({"Solar": SUN}, id="solar only"),
        pytest.param({"meter 2": SUN}, id="solar by another name"),
        pytest.param({"gen": SUN, "grid": lived_in()["mains"] - SUN}, id="exporting"),
        pytest.param({"mains": lived_in()["mains"].round(-2)}, id="rounded to 0.1 kW"),
        pytest.param({"mains": (40 + 4 * TV).round(-2)}, id="rounded down to 0"),
        pytest.param({"mains": 600 * np.diff((90 + TV).cumsum() // 600, prepend=0)}, id="pulses"),
    ],
)
def test_a_quiet_night_is_no_outage(mains):
    assert outages_of({**mains, "tv": TV}) == []


def test_solar_panels_on_an_empty_house_show_no_outage():
    assert outages_of({"PV": SUN, "tv": 0 * TV}) == []


def test_equal_hourly_rows_through_a_night_are_no_outage():
    hourly = np.where(HOUR < 8, 80, 80 + HOUR // 1) + TV
    assert outages_of({"mains": hourly, "tv": TV}, step=60, gaps=Gaps.EXACT) == []


def test_none_of_refits_zeros_is_read_as_off():
    house = real_house("refit/house_2_months.zip")
    [mains] = house.mains
    assert not (house.watts(mains.key, house.start, house.end) == 0).any()
    lost = sum(end - start for start, end in house.outages)
    assert 0.25 < lost / (house.end - house.start) < 0.3


def test_an_emporia_export_has_one_night_on_which_every_circuit_stood_frozen():
    [(start, end)] = real_house("exports/8C9E94-Barn-15MIN.csv").outages
    assert end - start == 8 * 60 - 1
    assert real_house("exports/8C9E94-Barn-1MIN.csv").outages == ()


@pytest.mark.parametrize("standby", [0, 1])
@pytest.mark.parametrize("every", [1, 2])
def test_a_total_that_only_adds_up_the_plugs_shows_no_outage(every, standby):
    tv = np.where(TV * (np.arange(len(TV)) // DAY % every == 0), 100 + HOUR.round(1), standby)
    assert outages_of({"total": tv + tv / 4, "tv": tv, "lamp": tv / 4}) == []


def test_an_append_that_shows_the_total_to_be_a_sum_takes_back_its_outages():
    tv = TV * (1 + HOUR / 100)
    series, facts = {"total": tv, "tv": tv}, {"total": {"kind": "total"}}
    house = house_of({name: watts[:DAY] for name, watts in series.items()}, facts=facts)
    rest = upload_of({name: watts[DAY:] for name, watts in series.items()}, MONDAY + DAY, facts)
    assert append_upload(house, *rest).usage.observed.all()


def test_a_rare_outage_counts_even_where_everything_is_metered():
    tv = lived_in()["mains"]
    tv[NOON : NOON + 45] = 0
    assert outages_of({"total": tv, "tv": tv}) == [(NOON, NOON + 45)]


def test_a_total_is_known_for_a_sum_though_one_of_its_channels_was_left_out():
    tv = TV * (1 + HOUR / 100)
    assert outages_of({"total": tv + np.roll(tv, 100), "tv": tv}) == []


def test_daily_power_cuts_under_a_real_meter_are_outages():
    series = lived_in()
    for watts in series.values():
        watts[(HOUR >= 20) & (HOUR < 21)] = 0
    assert outages_of(series) == [(day * DAY + 1200, day * DAY + 1260) for day in range(6)]
