from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from analytics.analyses import ANALYSES
from analytics.analyses.subject import Subject
from analytics.describe.demand import demand_of
from analytics.describe.shape import Band, use_shape
from analytics.describe.use import use_of
from analytics.model.days import EVERY_DAY
from analytics.model.weather import Weather
from harness.houses import MONDAY, house_of

DAYS = 42
HOUR = np.tile(np.arange(24), (DAYS, 1))


def hourly_house(tables, kinds=None):
    series = {name: np.repeat(table.ravel(), 60) for name, table in tables.items()}
    return house_of(series, facts={name: {"kind": kind} for name, kind in (kinds or {}).items()})


def answer(house, name="load_shape", **settings):
    subject = Subject(house, {each.key: each.name for each in house.appliances})
    return ANALYSES[name].answer(subject, ANALYSES[name].settings.parse(settings))


def means(house, **settings):
    return answer(house, **settings).frame.pivot(index="hour", columns="appliance")["mean_kw"]


def test_a_band_is_numpys_over_the_known_days():
    table = np.random.default_rng(0).random((30, 24))
    table[table < 0.3], table[1:, 0], table[:, 1] = np.nan, np.nan, np.nan
    band, frame = Band.of(table), pd.DataFrame(table)
    expected = [frame.mean(), frame.quantile(0.1), frame.quantile(0.9)]
    np.testing.assert_allclose([band.mean, band.low, band.high], expected)


def test_it_agrees_with_pandas_and_counts_a_part_once():
    lamp, sockets, oven, rest = np.random.default_rng(1).uniform(20, 900, (4, DAYS, 24))
    lounge = lamp + sockets
    tables = {"lamp": lamp, "lounge": lounge, "oven": oven, "mains": lounge + oven + rest}
    house = hourly_house(tables, {"mains": "total"})
    channels = [replace(a, part_of="lounge" if a.key == "lamp" else None) for a in house.appliances]
    found = answer(replace(house, appliances=tuple(channels)), days="weekends").frame
    own = {"lamp": lamp, "lounge": sockets, "oven": oven, "(unmetered)": rest}
    expected = own | {"(total)": tables["mains"]}
    assert list(found) == ["appliance", "hour", "mean_kw", "p10_kw", "p90_kw"]
    assert set(found.appliance) == set(expected)
    for name, rows in found.groupby("appliance"):
        kw = pd.DataFrame(expected[name][np.arange(DAYS) % 7 > 4] / 1000)
        plain = np.transpose([kw.mean(), kw.quantile(0.1), kw.quantile(0.9)])
        np.testing.assert_allclose(rows.iloc[:, 2:], plain, atol=1e-5)


def test_a_gap_in_one_load_lowers_neither_the_sum_nor_its_range():
    pump, fan = np.full((DAYS, 24), 300.0) + HOUR, np.full((DAYS, 24), 100.0) - HOUR
    pump[10:30] = np.nan
    found = answer(hourly_house({"pump": pump, "fan": fan})).frame.set_index("appliance")
    np.testing.assert_allclose(found.loc["(total)"].iloc[:, 1:], 0.4, atol=1e-4)


@pytest.mark.parametrize("kind", ["total", "net_total"])
def test_a_solar_home_has_its_use_and_its_net(kind):
    use, solar = 400.0 + HOUR, np.where(abs(HOUR - 12) < 3, 2000.0, 0)
    tables = {"meter": use if kind == "total" else use - solar, "solar": solar}
    found = means(hourly_house(tables, {"meter": kind, "solar": "generation"}))
    assert found.loc[12].to_dict() == pytest.approx({"(total)": 0.412, "(net)": -1.588})


def test_generation_that_is_metered_twice_leaves_the_net_once():
    roof = np.where(abs(HOUR - 12) < 3, 1000.0, 0)
    made = {"solar": 2 * roof, "solar_east": 1.2 * roof, "solar_west": 0.8 * roof}
    kinds = {"meter": "total"} | dict.fromkeys(made, "generation")
    found = means(hourly_house({"meter": 400.0 + HOUR, **made}, kinds))
    assert found.loc[12, "(net)"] == pytest.approx(-1.588)


def test_a_lone_total_is_split_by_the_estimate_and_a_net_meter_is_not():
    celsius = np.tile([2, 18, 6, 20, 12, 16, -2], DAYS // 7)
    heating = (HOUR == 7) * 200.0 * (15 - celsius).clip(0)[:, None]
    weather = Weather(MONDAY, np.repeat(celsius, 24).astype(np.float32))
    watts = 300 + HOUR + heating
    house = replace(hourly_house({"mains": watts}, {"mains": "total"}), weather=weather)
    assert means(house, peak_days="coldest:3").loc[7].to_dict() == pytest.approx(
        {"(estimated base)": 0.307, "(estimated heating)": 3.4, "(total)": 3.707}
    )
    terms = answer(house, "temperature_response").frame.set_index("term")
    assert terms.loc["heating"][["kwh_a_day", "balance_c", "kwh_per_degree"]].tolist() == (
        pytest.approx([1.2, 15, 0.2])
    )
    hours = answer(house, "estimated_load").frame
    np.testing.assert_allclose(hours.estimated_heating_kw, heating.ravel() / 1000, atol=1e-4)

    net = watts - np.where(abs(HOUR - 12) < 3, 2000, 0)
    house = replace(hourly_house({"grid": net}, {"grid": "net_total"}), weather=weather)
    refused = answer(house, "temperature_response")
    assert refused.frame.empty and "net meter" in refused.notes[0]
    assert list(means(house)) == ["(total)"]


def test_the_figures_of_demand():
    watts = np.where(HOUR == 18, 1400.0, 200)
    watts[9, 20] = 5000
    house = hourly_house({"mains": watts}, {"mains": "total"})
    use = use_of(house)
    found = demand_of(house, use, EVERY_DAY, use_shape(house, use, EVERY_DAY))
    assert (found.peak_kw, found.peak_day, found.peak_hour) == (5, date(2024, 1, 10), 20)
    assert found.kwh_a_day == pytest.approx(6 + 4.8 / DAYS)
    assert found.load_factor == pytest.approx(watts.mean() / 5000)
    assert (found.always_on_kw, *found.daily_peak_kw) == pytest.approx((0.2, 1.4, 1.4))
    summer = replace(EVERY_DAY, season="summer")
    assert demand_of(house, use, summer, use_shape(house, use, summer)) is None
