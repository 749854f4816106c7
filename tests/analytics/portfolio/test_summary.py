from dataclasses import replace

import numpy as np
import pytest

from analytics.analyses import ANALYSES
from analytics.analyses.day_ahead import DayAheadSettings
from analytics.analyses.subject import Subject
from analytics.flexibility.plan import Plan
from analytics.flexibility.replay import replay
from analytics.portfolio.recurring import recurring_links
from analytics.portfolio.summarising import summarise
from analytics.portfolio.summary import HouseSummary, TypedLink
from benchmarks.portfolio import simulated_summary
from harness.files import four_appliances
from harness.houses import MONDAY, house_of
from tests.analytics.flexibility.made import billing_of, history_of
from tests.analytics.simulation.imported import sample_house


def test_the_sample_house_survives_packing_with_the_default_plans_figures():
    house = sample_house()
    summary = HouseSummary.unpack(summarise(house).pack())
    impact, [days] = (
        replay(history_of(house), Plan()).impact,
        np.isfinite(summary.reduction_kw).nonzero(),
    )
    assert np.array_equal(days + summary.first_day, impact.days) and summary.days == len(days)
    assert np.array_equal(summary.reduction_kw[days], impact.reduction_kw)
    assert summary.dependable_kw == impact.dependable_kw
    saving = billing_of(history_of(house)).bill(impact).shifting_saving
    assert summary.saving_a_day * len(days) == pytest.approx(saving)
    assert ("washing machine", "dryer", True) in [link[:3] for link in summary.links]


def test_links_are_kept_by_type_with_their_hours():
    summary = summarise(house_of(four_appliances()))
    assert summary.links[0][:4] == ("light", "TV", False, 1 << 20 | 1 << 21)
    assert summary.types == ["TV", "light", "kettle"] and summary.moved == []


def test_the_peak_hour_and_the_main_finding():
    series = four_appliances()
    series["kettle"][10 * 1440 + 20 * 60 :][:30] = 2000
    summary = HouseSummary.unpack(summarise(house_of(series)).pack())
    watts = sum(series.values())[10 * 1440 + 20 * 60 :][:60].mean()
    assert summary.peak == (pytest.approx(watts / 1000), MONDAY // 60 + 10 * 24 + 20, False)
    assert set(summary.finding.members) == {"tv", "lamp"} and not summary.finding.is_weak
    assert summary.finding.kw == pytest.approx(0.14)
    del series["lamp"]
    assert summarise(house_of(series)).finding is None


@pytest.mark.parametrize(("spike", "peak_kw"), [(11_000, 11), (34_000, 2)])
def test_a_spike_that_no_supply_could_give_is_no_peak(spike, peak_kw):
    hourly = np.random.default_rng(0).uniform(200, 900, 60 * 24)
    hourly[[100, 500]] = 2000, spike
    house = house_of({"mains": hourly.repeat(60)}, facts={"mains": {"kind": "total"}})
    summary = summarise(house)
    assert summary.peak.kw == pytest.approx(peak_kw) and summary.peak.is_total
    assert summary.finding is None


def test_a_record_of_hours_has_no_figures():
    summary = summarise(house_of({"dryer": [2000] * 60 + [0] * 120}))
    assert summary.days == 0 and np.isnan([summary.mean_kw, summary.predictability]).all()


def test_predictability_is_of_the_day_ahead_forecast_and_ignores_a_gap():
    watts = np.random.default_rng(0).uniform(100, 900, 50 * 24).round()
    watts[40 * 24 : 44 * 24] = np.nan
    house = house_of({"heater": watts.repeat(60)})
    hours = (
        ANALYSES["day_ahead"]
        .answer(Subject(house, {}), DayAheadSettings(split="2024-01-08"))
        .frame.dropna()
    )
    window = hours[(hours.appliance == "(total)") & hours.time.dt.hour.isin([17, 18, 19])]
    days = window.groupby(window.time.dt.date)[["actual_kw", "forecast_kw"]].mean()
    share = 1 - (days.actual_kw - days.forecast_kw).abs().sum() / days.actual_kw.sum()
    summary = summarise(house)
    assert (summary.predictability, summary.predicted_days) == (pytest.approx(share, abs=1e-5), 39)


def test_the_last_hours_of_use_and_of_its_own_sensor_survive_packing(monkeypatch):
    monkeypatch.setattr("analytics.portfolio.summarising.RECENT_DAYS", 3)
    watts = np.random.default_rng(0).uniform(100, 900, 5 * 24)
    series = {"mains": watts.repeat(60), "outside": np.arange(6 * 24.0).repeat(60) / 4}
    kinds = {"mains": {"kind": "total"}, "outside": {"kind": "temperature"}}
    recent = HouseSummary.unpack(summarise(house_of(series, facts=kinds)).pack()).recent
    assert recent.first_day == MONDAY // 1440 + 2
    assert recent.kw.ravel().tolist() == pytest.approx(watts[48:] / 1000, rel=1e-3)
    assert recent.celsius[:4].ravel().tolist() == list(np.arange(48, 144) / 4)


def test_recurring_links_are_counted_among_houses_with_both_types():
    def house(types, *links):
        links = [TypedLink(*each) for each in links]
        return replace(simulated_summary(np.random.default_rng(0)), types=types, links=links)

    lights, tv = ("light", "light", False, 0, 4, 0.1, False), ("light", "TV", False)
    table = recurring_links(
        [
            house(["TV", "light", "light"], (*tv, 0b111 << 19, 1.2, 0.2, True), lights),
            house(["TV", "light", "light"], (*tv, 0b11 << 20, 3, 0.4, False), lights),
            house(
                ["TV", "light"],
                (*tv, 0b11 << 20, 1.3, np.nan, True),
                ("light", "TV", True, 0, 5, np.nan, False),
            ),
            house(["TV", "light"]),
            house(["TV"]),
        ]
    )
    assert table.round(3).to_numpy().tolist() == [
        ["light", "light", "Together", 2, 2, 1, 2, 4, 0.1, ""],
        ["light", "TV", "Together", 3, 4, 0.75, 1, 1.3, 0.3, "20–22 h"],
    ]
