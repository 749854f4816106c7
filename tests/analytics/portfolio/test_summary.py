import numpy as np
import pytest

from analytics.analyses import ANALYSES
from analytics.analyses.day_ahead import DayAheadSettings
from analytics.analyses.flexibility import replayed
from analytics.analyses.plan_settings import FlexibilitySettings
from analytics.analyses.subject import Subject
from analytics.model.json_values import pack_json, unpack_json
from analytics.portfolio.recurring import recurring_links
from analytics.portfolio.summary import Details, TypedLink
from harness.files import four_appliances
from harness.houses import MONDAY, house_of, real_house
from tests.analytics.portfolio.made import evenings, subject_of, summary_of
from tests.analytics.simulation.imported import sample_house


def test_the_sample_house_has_the_figures_of_its_flexibility_page_and_packs_small():
    house = sample_house()
    summary, impact = summary_of(house), replayed(subject_of(house), FlexibilitySettings()).impact
    kw = summary.figures.mean_kw, summary.figures.dependable_kw
    assert kw == pytest.approx((impact.mean_kw, impact.dependable_kw), abs=1e-5) and kw[0] > 0
    packed = pack_json(summary.details)
    assert len(packed) < 2000
    links = unpack_json(Details, packed).links
    assert ("washing machine", "dryer", True) in [link[:3] for link in links]


def test_links_are_kept_by_type_with_their_hours():
    summary = summary_of(house_of(four_appliances()))
    assert summary.details.links[0][:4] == ("light", "TV", False, 1 << 20 | 1 << 21)
    assert summary.details.types == ["TV", "light", "kettle"]
    assert (summary.figures.pairs, summary.figures.mean_kw, summary.figures.moved) == (1, 0, "")


def test_weak_links_are_not_counted_as_linked_pairs():
    summary = summary_of(real_house("eco/01_plugs_csv.zip"))
    assert any(link.is_weak for link in summary.details.links)
    assert summary.figures.pairs == 1


def test_the_peak_hour_and_the_main_finding():
    series = four_appliances()
    series["kettle"][10 * 1440 + 20 * 60 :][:30] = 2000
    summary = summary_of(house_of(series)).details
    watts = sum(series.values())[10 * 1440 + 20 * 60 :][:60].mean()
    assert summary.peak == (pytest.approx(watts / 1000), MONDAY // 60 + 10 * 24 + 20, False)
    assert set(summary.finding.members) == {"tv", "lamp"} and not summary.finding.is_weak
    assert summary.finding.kw == pytest.approx(0.14)
    del series["lamp"]
    assert summary_of(house_of(series)).details.finding is None


@pytest.mark.parametrize(("spike", "peak_kw"), [(11_000, 11), (34_000, 2)])
def test_a_spike_that_no_supply_could_give_is_no_peak(spike, peak_kw):
    hourly = np.random.default_rng(0).uniform(200, 900, 60 * 24)
    hourly[[100, 500]] = 2000, spike
    house = house_of({"mains": hourly.repeat(60)}, facts={"mains": {"kind": "total"}})
    summary = summary_of(house).details
    assert summary.peak.kw == pytest.approx(peak_kw) and summary.peak.is_total
    assert summary.finding is None


@pytest.mark.parametrize("minutes", [180, 3 * 1440])
def test_a_short_record_has_no_figure_to_rank_it_by(minutes):
    figures = summary_of(house_of({"dryer": evenings([9000] * 3, 17)[-minutes:]})).figures
    assert (figures.mean_kw, figures.dependable_kw, figures.predictability) == (None, None, None)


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
    summary = summary_of(house).figures
    assert (summary.predictability, summary.predicted_days) == (pytest.approx(share, abs=1e-5), 39)


def test_recurring_links_are_counted_among_houses_with_both_types():
    def house(types, *links):
        return Details([], types, [TypedLink(*each) for each in links])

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
