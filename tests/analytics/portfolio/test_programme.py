"""Programmes on made-up houses whose answers can be worked out by hand, and on real ones."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import coload
from analytics.analyses.settings import BadSetting
from analytics.analyses.temperature import estimated
from analytics.flexibility.plan import EventWindow, Strategy
from analytics.model.events import Event
from analytics.portfolio.resampling import ResampledMeans
from analytics.portfolio.shedding import Shedding
from analytics.portfolio.target import select
from harness.houses import MONDAY, house_of
from harness.real_data import real_file
from harness.simulated_groups import simulated_group
from tests.analytics.portfolio.made import evenings, group_of

DAYS = 40
TOTAL = {"mains": {"kind": "total"}, "outside": {"kind": "temperature"}}


def dryer(watts, late=0, **others):
    """A house whose dryer runs from 18:00 to 19:00, beside a lamp."""
    watts = np.broadcast_to(watts, DAYS) if np.isscalar(watts) else np.array(watts)
    series = {"dryer": evenings(watts), "lamp": evenings(0 * watts + 60, 22), **others}
    return house_of(series, start=MONDAY + 1440 * late)


def cooled():
    """A whole-house meter: 0.5 kW, and from 17:00 to 20:00 another 0.2 kW a degree above 20 °C."""
    celsius = np.tile([14.0, 30, 16, 25, 18, 30, 22, 15], 12)
    watts = np.random.default_rng(0).normal(500, 3, (len(celsius), 24))
    watts[:, 17:20] += 200 * (celsius[:, None] - 20).clip(0)
    return house_of(
        {
            "mains": watts.ravel().repeat(60),
            "outside": celsius.repeat(1440) + np.sin(np.arange(96 * 1440) * np.pi / 720),
        },
        facts=TOTAL,
    )


def test_a_house_with_nothing_to_shed_counts_as_0_kw_and_energy_is_conserved():
    group = group_of(a=dryer(3000), b=dryer(1500), c=house_of({"tv": evenings([90] * DAYS)}))
    total, part = group.programme(enrolment=1000).to_dict("records")
    assert (total["houses"], total["reduction_kw"], total["enrolled_kw"]) == (3, 0.5, 500)
    assert (part["end_use"], part["houses"], part["reduction_kw"]) == ("dryer", 2, 0.5)
    assert 0 < total["low_kw"] < 0.5 < total["high_kw"] < 1
    assert total["enrolled_high_kw"] == pytest.approx(1000 * total["high_kw"])
    kw = group.programme_hours().query("end_use == '(total)'")["reduction_kw"].to_numpy()
    assert kw[17:20].tolist() == [0, 1.5, 0] and kw.sum() == pytest.approx(0, abs=1e-5)
    assert (total["snapback_kw"], total["snapback_hour"]) == (-kw.min(), kw.argmin())
    assert group.programme_houses()["reduction_kw"].tolist() == [1, 0.5, 0]


def test_a_whole_house_meter_sheds_its_estimated_cooling():
    group = group_of(meter=cooled(), dryer=dryer(0))
    pause = group.programme(peak_days="hottest:5", cycling=100).set_index("end_use")
    assert pause["reduction_kw"].to_dict() == pytest.approx(
        {"(total)": 1, "(estimated cooling)": 1}, abs=0.02
    )
    assert pause["snapback_hour"].tolist() == [20, 20]
    cycled = group.programme_houses(peak_days="hottest:5").iloc[0]
    assert (cycled["estimated"], cycled["reduction_kw"]) == (True, pytest.approx(1, abs=0.02))
    mild = group.programme(peak_days="2024-01-04").iloc[0]  # It ran for only half of the time.
    assert mild["reduction_kw"] == pytest.approx(0, abs=0.02)


def paused(house, days):
    """The kW that pausing a house's heating and cooling sheds, with its interval."""
    total = group_of(meter=house).programme(peak_days=days, cycling=100).iloc[0]
    return total["low_kw"], total["reduction_kw"], total["high_kw"]


@pytest.mark.parametrize(
    ("equipment", "mean_c", "days"), [("resistance", 2, "coldest"), ("cooling", 28, "hottest")]
)
def test_one_season_of_a_whole_house_meter_gives_its_heating_or_cooling(equipment, mean_c, days):
    spells = lfilter([2], [1, -0.6], np.random.default_rng(0).normal(size=90))
    celsius = mean_c + spells[:, None] + 4 * np.cos((np.arange(24) - 15) * np.pi / 12)
    kw, base_kw = (simulated_group(celsius, each, 10) / 10 for each in ([equipment], []))
    series = {"mains": 1000 * kw.ravel().repeat(60), "outside": celsius.ravel().repeat(60)}
    low, mean, high = paused(house_of(series, facts=TOTAL), days)
    truth = (kw - base_kw)[np.argsort(-abs(celsius.mean(axis=1) - 15))[:10], 17:20].mean()
    assert low < truth < high and mean == pytest.approx(truth, rel=0.35)


@pytest.mark.parametrize("first", [0, 151, 181], ids=["from January", "June", "July"])
def test_the_interval_holds_smart_stars_cooling_though_the_weather_explains_little(first):
    def hours(values):
        return values.to_numpy()[: 24 * 243].reshape(-1, 24)[first:]

    raw = pd.read_csv(real_file("smartstar/HomeB-meter1_2014.csv.gz"), index_col=0, parse_dates=[0])
    raw = raw.resample("h").mean().ffill()
    weather = pd.read_csv(real_file("smartstar/weather_2014.csv.gz"))
    celsius = (hours(weather["temperature"]) - 32) / 1.8
    series = {"mains": 1000 * hours(raw["Grid [kW]"]), "outside": celsius}
    house = house_of({name: each.ravel().repeat(60) for name, each in series.items()}, facts=TOTAL)
    with pytest.warns(UserWarning, match="is weak"):
        low, _, high = paused(house, "hottest")
    metered = hours(raw["AC [kW]"] + raw["Furnace [kW]"])
    assert low < metered[np.argsort(-celsius.mean(axis=1))[:10], 17:20].mean() < high


def test_mild_months_beside_the_summer_do_not_change_what_cycling_saves():
    summer = np.random.default_rng(0).uniform(0, 3000, (100, 24))
    house, days = house_of({"mains": np.ones(365 * 1440)}), MONDAY // 1440 + np.arange(10)
    alone, in_a_year = (
        Shedding.estimated(house, {"cooling": watts}, days, EventWindow(), Strategy()).kw
        for watts in (summer, np.pad(summer, ((0, 265), (0, 0))))
    )
    assert alone.any() and alone == pytest.approx(in_a_year, abs=0.002)


def test_a_programme_shares_a_houses_estimate_with_its_own_analysis():
    group = group_of(meter=cooled())
    group.programme(peak_days="hottest:5")
    assert list(estimated(group._subject.subject_of("meter"))) == ["cooling"]


def test_houses_whose_answer_is_unknown_are_named_and_are_not_zeros():
    group = group_of(
        a=dryer(3000),
        meter=house_of({"mains": 200 + evenings([900] * DAYS)}, facts=TOTAL),
        brief=dryer([9000] * 3, late=100),
    )
    with pytest.warns(UserWarning, match="Left out") as caught:
        assert group.programme().loc[0, ["houses", "reduction_kw"]].tolist() == [1, 1]
    assert [str(each.message) for each in caught] == [
        "Left out, with a whole-house meter and no outdoor temperature: meter.",
        "Left out, with too few readings on the peak days: brief.",
    ]
    with pytest.warns(UserWarning, match="no peak days. No day has a temperature"):
        assert group.programme(peak_days="hottest:3").empty


def test_records_that_share_no_day_are_each_scored_on_their_own_peak_days():
    group = group_of(old=dryer(1500, late=-400), a=dryer(3000), b=dryer(0))
    with pytest.warns(UserWarning, match="peak days of their own time: old"):
        assert group.programme().loc[0, ["houses", "reduction_kw"]].tolist() == [3, 0.5]
    assert group.coincident_peak().loc[0, ["houses", "peak_kw"]].tolist() == [2, 3]


def test_a_houses_own_luck_picks_neither_its_days_nor_those_that_score_a_target():
    rng = np.random.default_rng(0)
    group = group_of(**{str(n): dryer(3000.0 * (rng.random(200) < 0.2)) for n in range(8)})
    assert group.programme()["reduction_kw"][0] == pytest.approx(0.2, abs=0.1)
    assert group.programme_target(target=8)["reduction_kw"].mean() == pytest.approx(1.6, abs=0.7)
    assert group.load_shape()["peak_day_kw"][18] / 3 > 0.45  # what hindsight would promise


@pytest.mark.parametrize("seed", range(3))
def test_a_target_that_takes_every_house_sheds_what_the_programme_does(seed):
    rng = np.random.default_rng(seed)
    watts = rng.choice([600, 900, 3000, np.nan], (5, DAYS)) + rng.uniform(0, 99, (5, DAYS))
    group = group_of(idle=dryer(0), **{str(n): dryer(each) for n, each in enumerate(watts)})
    houses = group.programme_houses(target=99)
    assert houses["dates"].nunique() > 1 and houses["chosen"].tolist() == [True] * 5 + [False]
    assert group.programme_target(target=99)["reduction_kw"].mean() == pytest.approx(
        group.programme()["enrolled_kw"][0], abs=1e-4
    )


def test_houses_that_shed_by_chance_are_recruited_for_other_days_not_for_their_luck():
    tested_kw, later_kw = [], []
    for kw in np.random.default_rng(0).choice([0, 1.0], (30, 500, 110), p=[0.7, 0.3]):
        houses = [SimpleNamespace(daily_kw=row[:10], later_kw=row[10:]) for row in kw]
        found = select(SimpleNamespace(days=list(range(10)), participants=houses), 20)
        tested_kw.append(found.test_kw)
        later_kw.append(sum(each.later_kw for each in found.houses))
    assert 0.8 < (np.array(later_kw) >= 20).mean() < 0.95
    assert np.mean(tested_kw) == pytest.approx(np.mean(later_kw), rel=0.08)


def test_a_target_is_tested_on_days_that_did_not_choose_it():
    group = group_of(lucky=dryer([15_000] + [0] * 39), steady=dryer(1500), idle=dryer(0))
    settings = {"peak_days": [f"2024-01-{day:02}" for day in range(1, 9)], "target": 0.5}
    assert group.programme_houses(**settings)["chosen"].tolist() == [True, True, False]
    days = group.programme_target(**settings)
    assert days["houses"].tolist() == [1] + [2] * 7 and days["reduction_kw"].tolist() == [0.5] * 8
    assert days["met"].all() and not group.programme_target(**settings | {"target": 5})["met"].any()
    with pytest.warns(UserWarning, match="3 of the peak days"):
        assert group.programme_target(peak_days="2024-01-01", target=1).empty


def test_a_gap_is_no_dip_and_an_event_day_is_no_peak_day():
    small, large = np.full(DAYS, 600.0), np.full(DAYS, 6000.0)
    small[[4, 9]], large[4] = (1200, 2400), np.nan
    event = Event(MONDAY + 9 * 1440 + 1020, MONDAY + 9 * 1440 + 1080)
    houses = {"small": dryer(small), "large": dryer(large)}
    group = group_of(**{name: replace(each, events=(event,)) for name, each in houses.items()})
    assert group.load_shape(peak_days="highest:1")["peak_day_kw"][18] == pytest.approx(1.2)


def test_the_load_shape_the_coincident_peak_and_the_classes():
    night = house_of({"heater": evenings([4000] * DAYS, 2), "tv": evenings([200] * DAYS)})
    group = group_of(a=dryer([3000] * 5 + [5000] + [3000] * 34), night=night)
    peak = group.coincident_peak().iloc[0].tolist()
    assert peak == pytest.approx(["2024-01-06", 18, 2, 5.2, 9, 5.2 / 9])
    assert group.load_shape()["mean_kw"][[2, 18]].tolist() == pytest.approx([2, 3.25 / 2])
    shapes = group.programme_shapes(peak_days="2024-01-02")
    assert shapes.iloc[:, :3].to_numpy().tolist() == [["evening", 1, 1], ["night", 1, 0]]


@pytest.mark.parametrize("bad", [{"peak": "17:30"}, {"hours": 2.5}, {"peak_days": "all"}])
def test_settings_that_cannot_size_a_programme_are_refused(bad):
    with pytest.raises(BadSetting, match="a programme is sized"):
        group_of(a=dryer(3000)).programme(**bad)


def test_the_interval_holds_the_truth_about_nine_times_in_ten_in_any_order():
    def estimate(table, order):
        means = ResampledMeans()
        for home in order:
            means.add(home, np.arange(10), {"kw": table[home][None, :, None]})
        return means.estimates("kw")[0]

    rng, held = np.random.default_rng(0), 0
    for _ in range(200):
        table = rng.gamma(2, 0.5, (12, 1)) * rng.gamma(16, 1 / 16, 10) * rng.gamma(2, 0.5, (12, 10))
        found = estimate(table, range(12))
        held += found.low_kw <= 1 <= found.high_kw
    assert 0.82 <= held / 200 <= 0.96 and found.kw == pytest.approx(table.mean())
    assert found == estimate(table, reversed(range(12)))


def test_fontanas_peak_is_that_of_its_raw_file_and_its_estimate_is_called_weak():
    meters, weather = (
        real_file(f"meters/fontana_{each}.csv.gz") for each in ("17_homes", "weather")
    )
    group = coload.Group(coload.read_houses(meters, weather=weather, meters_are_houses=True))
    raw = pd.read_csv(meters)
    hourly = raw.groupby(raw.columns[1])[raw.columns[2]].sum()
    assert group.coincident_peak()["peak_kw"][0] == pytest.approx(hourly.max())
    with pytest.warns(UserWarning, match="estimate of heating and cooling is weak"):
        assert group.programme()["end_use"].tolist() == ["(total)", "(estimated cooling)"]
