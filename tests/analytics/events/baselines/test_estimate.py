import numpy as np
import pytest

from analytics.api import read
from analytics.events.baselines import estimate
from analytics.events.baselines.estimate import METHODS, baselines
from analytics.events.baselines.ranges import accuracy, hourly_reductions, mean_reduction, reduction
from analytics.events.baselines.record import Window
from analytics.model.days import weekdays
from analytics.model.temperature import outdoor_celsius
from analytics.prediction.day_ahead.outlook import hourly_kw
from harness.real_data import real_file
from harness.simulated_groups import simulated_group

MONDAY = 19_723
DAYS = 140


def window(day, start=17, stop=20):
    return Window(24 * day + start, 24 * day + stop)


def run(kw, windows, celsius=None, **options):
    return baselines(kw, range(MONDAY, MONDAY + len(kw)), windows, celsius=celsius, **options)


def errors(found):
    return np.array([(each.baseline_kw - each.actual_kw)[each.hours_of("event")] for each in found])


def rmse(found):
    return np.sqrt(np.mean(errors(found) ** 2))


@pytest.fixture(scope="module")
def heated():
    steps = np.random.default_rng(0).normal(0, 0.7, DAYS * 24 + 199)
    drift = np.convolve(steps, 0.985 ** np.arange(200), "valid").reshape(DAYS, 24)
    celsius = 3 + drift - 3 * np.cos((np.arange(24) - 3) * np.pi / 12)
    return simulated_group(celsius, ["resistance"], 60), celsius


@pytest.mark.parametrize("start", [6, 17])
def test_the_model_beats_ten_in_ten_on_a_heated_groups_coldest_days(heated, start):
    kw, celsius = heated
    windows = [window(day, start, start + 3) for day in 14 + celsius[14:].mean(1).argsort()[:30:2]]
    found, without = run(kw, windows, celsius), run(kw, windows)
    assert rmse(found["model"]) < 0.5 * rmse(found["ten_in_ten"])
    assert rmse(found["model"]) < rmse(without["model"]) < rmse(found["ten_in_ten"])


def test_known_cuts_are_recovered_and_ranges_hold_them(heated):
    kw, celsius = heated
    cuts, snapbacks = [], []
    for fold in range(7):
        days, cut = np.arange(fold, DAYS, 9), kw.copy()
        cut[days, 17:20] -= 30
        cut[days, 20:23] += 12
        found = run(cut, list(map(window, days)), celsius, methods=["model"])["model"]
        cuts += [reduction(each) for each in found]
        snapbacks += [reduction(each, "snapback") for each in found]
    for measured, truth in ((cuts, 30), (snapbacks, -12)):
        assert np.mean([each.kw for each in measured]) == pytest.approx(truth, abs=1)
        assert 0.72 < np.mean([each.low_kw <= truth <= each.high_kw for each in measured]) < 0.88


def test_events_that_take_all_the_coldest_days_err_together(heated):
    kw, celsius = heated
    coldest, spread = (
        np.mean([each.correlation for each in run(kw, list(map(window, days)), celsius)["model"]])
        for days in (celsius.mean(axis=1).argsort()[:14], range(5, DAYS, 10))
    )
    assert coldest > 0.05
    assert abs(spread) < 0.02


def test_a_response_that_only_event_days_show_widens_the_range_of_their_mean(heated):
    kw, celsius = heated
    coldest, steeper = celsius.mean(axis=1).argsort()[:14], kw.copy()
    steeper[coldest] *= 1.25  # as where backup heat comes on
    usual, found = (
        mean_reduction(run(each, list(map(window, coldest)), celsius)["model"])
        for each in (kw, steeper)
    )
    assert found.high_kw - found.low_kw > 2 * (usual.high_kw - usual.low_kw)


def test_pre_heating_widens_no_range_once_the_adjustment_is_dropped(heated):
    kw, celsius = heated
    days, warmed = np.arange(20, 60, 5), kw.copy()
    warmed[days, 13:17] *= 2
    usual, found = (
        mean_reduction(run(each, list(map(window, days)), celsius, gap_hours=None)["model"])
        for each in (kw, warmed)
    )
    assert found == usual


def test_ten_in_tens_range_allows_for_its_shortfall_on_the_coldest_days(heated):
    kw, celsius = heated
    coldest = celsius.mean(axis=1).argsort()[:14]
    windows = [window(day) for day in coldest[coldest > 14]]
    found = run(kw, windows, celsius, gap_hours=None)["ten_in_ten"]
    mean = mean_reduction(found)
    assert mean.kw < -0.15 * kw[coldest, 17:20].mean()
    assert not mean.is_clear
    assert np.mean([reduction(each).is_clear for each in found]) < 0.25


def test_a_real_air_conditioners_hottest_days_are_not_shrunk_toward_ordinary_ones():
    weather = real_file("smartstar/weather_2014.csv.gz")
    file = real_file("smartstar/HomeB-meter1_2014.csv.gz")
    house = read(file, timezone="America/New_York", weather=weather, only=["AC"])._subject.house
    kw, celsius = hourly_kw(house, house.loads_with_power[0].key), outdoor_celsius(house)
    ranked = np.argsort(-celsius.mean(axis=1))
    hottest = ranked[weekdays(house.usage.days.start + ranked) < 6][:20]
    rng, cuts = np.random.default_rng(0), []
    # Both halves of each draw, as one half is lucky or unlucky by about 0.3 kW.
    for days in np.reshape([rng.permutation(hottest) for _ in range(4)], (-1, 10)):
        windows = [window(day, 19, 22) for day in days]
        found = baselines(kw, house.usage.days, windows, celsius=celsius, methods=["model"])
        cuts.append(mean_reduction(found["model"]).kw)
    assert abs(np.mean(cuts)) < 0.05 * kw[hottest, 19:22].mean()


@pytest.mark.parametrize("hours", [(17, 20), (1, 4), (22, 26), (5, 60)])
def test_no_baseline_uses_an_events_hours_its_gap_or_its_snapback(heated, hours):
    kw, celsius = heated
    windows = [window(day, *hours) for day in (50, 53, 54, 70)]
    changed = kw.copy()
    for each in windows:
        changed.ravel()[each.start - 2 : each.stop + 3] *= 3
    first, second = (run(each, windows, celsius, gap_hours=2) for each in (kw, changed))
    for method in METHODS:
        for one, other in zip(first[method], second[method], strict=True):
            assert not np.isnan(one.baseline_kw[one.hours_of("event")]).any()
            np.testing.assert_array_equal(one.baseline_kw, other.baseline_kw)
            np.testing.assert_array_equal(one.likely_error_kw, other.likely_error_kw)


def test_the_model_learns_nothing_from_event_days(heated):
    kw, celsius = heated
    changed, unlearnt = kw.copy(), np.arange(DAYS) == 51
    changed[[49, 51]] *= 3
    changed[50, 17:] *= 3
    first, second = (
        run(each, [window(50), window(49)], celsius, unlearnt=unlearnt)["model"][0]
        for each in (kw, changed)
    )
    np.testing.assert_array_equal(first.baseline_kw, second.baseline_kw)


@pytest.mark.parametrize(("gap", "is_raised"), [(1, True), (4, False), (None, False)])
def test_preheating_raises_the_baseline_unless_the_gap_covers_it(heated, gap, is_raised):
    kw, celsius = heated
    early = kw.copy()
    early[50, 14:17] += 40
    plain, found = (
        run(each, [window(50)], celsius, gap_hours=gap)["model"][0] for each in (kw, early)
    )
    assert (reduction(found).kw > reduction(plain).kw) == is_raised
    assert reduction(found, "before").kw == pytest.approx(reduction(plain, "before").kw - 40)


@pytest.mark.parametrize("hours", [(17, 20), (20, 50)])
def test_a_placebos_error_is_that_of_an_event_on_its_day(heated, hours):
    kw, celsius = heated
    event = window(64, *hours)
    for method, (found,) in run(kw, [event], celsius).items():
        own = found.placebo_error_kw[:, found.hours_of("event")]
        for day, error in list(zip(found.placebo_days, own, strict=True))[:3]:
            real = run(kw, [window(day, *hours), event], celsius, methods=[method])[method][:1]
            within = 0.25 * own.std() if method == "model" else 1e-9
            assert error == pytest.approx(errors(real)[0], abs=within, nan_ok=True)


def test_placebos_are_free_days_of_the_same_type_and_like_temperature(heated):
    kw, celsius = heated
    weekdays = np.flatnonzero(np.arange(DAYS) % 7 < 5)
    days = weekdays[celsius[weekdays].mean(axis=1).argsort()[:4]]
    placebos = run(kw, list(map(window, days)), celsius)["model"][0].placebo_days
    assert len(placebos) == 30
    assert set(placebos) <= set(weekdays) - set(days)
    assert celsius[placebos].mean() < celsius.mean() - 2


def test_an_event_with_no_temperature_gets_the_model_with_none(heated):
    kw, celsius = heated
    holed = celsius.copy()
    holed[50] = np.nan
    found, without = (run(kw, [window(50)], each)["model"][0] for each in (holed, None))
    np.testing.assert_array_equal(found.baseline_kw, without.baseline_kw)


def test_a_long_record_is_taken_in_parts(heated, monkeypatch):
    monkeypatch.setattr(estimate, "MOST_DAYS", 60)
    monkeypatch.setattr(estimate, "OVERLAP_DAYS", 15)
    kw, celsius = heated
    found = run(kw, [window(70), window(139)], celsius)["model"]
    for whole, (day, first) in zip(found, [(70, 45), (139, 80)], strict=True):
        rows, days = slice(first, first + 60), range(MONDAY + first, MONDAY + first + 60)
        (part,) = baselines(kw[rows], days, [window(day - first)], celsius=celsius[rows])["model"]
        assert whole.window == window(day)
        np.testing.assert_array_equal(whole.baseline_kw, part.baseline_kw)
        np.testing.assert_array_equal(whole.placebo_days, part.placebo_days + first)


def test_the_next_event_is_no_snapback(heated):
    first, second = run(heated[0], [window(50, 8, 11), window(50, 12, 15)])["model"]
    assert list(first.window.span[first.hours_of("snapback")] % 24) == [11]
    assert list(second.window.span[second.hours_of("before")] % 24) == [11]


def test_a_net_total_may_have_a_baseline_under_zero(heated):
    kw, celsius = heated
    net, gross = (run(each, [window(50)], celsius)["model"][0] for each in (kw - 1000, kw))
    assert net.baseline_kw == pytest.approx(gross.baseline_kw - 1000)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("days", [1, 2, 5, 20])
@pytest.mark.parametrize("fill", [0, 1.5, np.nan, np.inf])
def test_flat_empty_and_short_records_with_events_at_and_past_their_ends(days, fill):
    kw = np.full((days, 24), float(fill))
    windows = [window(-3), window(0, -2, 2), window(days - 1, 22, 50), window(days + 5)]
    found = run(kw, windows, np.full(kw.shape, 12.0))
    for made in found.values():
        assert np.isnan([reduction(made[0]).kw, reduction(made[3]).kw]).all()
        cuts = [hour.kw for each in made for hour in hourly_reductions(each)]
        assert not (np.abs([*cuts, mean_reduction(made).kw, accuracy(made).rmse_kw]) > 1e-9).any()
    assert np.isnan(mean_reduction(found["model"]).kw) == (days < 3 or not np.isfinite(fill))
