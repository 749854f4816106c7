from datetime import date, timedelta

import numpy as np
import pytest
from scipy import stats

from analytics.associations.activations import Activity, Timing
from analytics.associations.follow_on.counts import mine_follow_on
from analytics.associations.follow_on.evidence import follow_on_evidence
from analytics.associations.follow_on.rules import EVERY_FOLLOW_ON, FollowOnLimits, follow_on_table
from analytics.errors import InputError
from analytics.model.channels import Gaps
from analytics.model.days import EVERY_DAY, DaySelection
from harness.houses import house_of, real_house
from tests.analytics.simulation.imported import sample_house

DAY = 1440


def mined(house, days=EVERY_DAY, **timing):
    return mine_follow_on(house, Activity.of(house), days, Timing(**timing))


def rules(counts, limits=FollowOnLimits()):  # noqa: B008
    return follow_on_table(counts, limits).set_index(["antecedent", "consequent"])


def running(starts, length, days):
    watts = np.zeros(days * DAY)
    for start in starts:
        watts[int(start) : int(start) + length] = 500
    return watts


def plain_activations(watts, pause, shortest):
    found = []
    for minute in np.flatnonzero(watts > 10):
        if found and minute - found[-1][1] <= pause:
            found[-1][1] = minute + 1
        else:
            found.append([minute, minute + 1])
    return [(start, end) for start, end in found if end - start >= shortest]


def plain_rule(x, y, days, within, pause, shortest):
    """Over weekdays only, of which there are under 25, so that every other one stands in."""
    xs, ys = (plain_activations(each, pause, shortest) for each in (x, y))

    def follows(start):
        return any(a <= start <= b + within for a, b in xs)

    def counted(own, other):
        return [(a, b) for a, b in own if a // DAY in days and not np.isnan(other[a:b]).any()]

    following = [a for a, _ in counted(ys, x) if follows(a)]
    shifts = []
    for shift in range(1, len(days)):
        starts = [a for a, _ in ys if a // DAY in days]
        moved = [days[(days.index(a // DAY) + shift) % len(days)] * DAY + a % DAY for a in starts]
        shifts.append([follows(a) for a in moved if not np.isnan(x[a])])
    pooled, shares = np.concatenate(shifts), [np.mean(each) for each in shifts]
    k, n = len(following), len(counted(ys, x))
    binomial = stats.binom.sf(k - 1, n, (pooled.sum() + 1) / (len(pooled) + 1))
    return {
        "following": k,
        "consequent_activations": n,
        "followed": sum(any(a <= c <= b + within for c, _ in ys) for a, b in counted(xs, y)),
        "antecedent_activations": len(counted(xs, y)),
        "median_delay": np.median([c - max(b for a, b in xs if a <= c) for c in following]),
        "chance": pooled.mean(),
        "p_value": max(binomial, stats.ttest_ind([k / n], shares, alternative="greater").pvalue),
    }


@pytest.mark.parametrize("timing", [(120, 15, 0), (0, 0, 0), (45, 40, 25)])
def test_every_figure_equals_a_plain_count(timing):
    rng = np.random.default_rng(sum(timing))
    starts = rng.integers(0, 21 * DAY, (3, 90))
    starts[1, :50] = starts[0, :50] + rng.integers(0, 90, 50)
    series = {name: running(each, 30, 21) for name, each in zip("abc", starts, strict=True)}
    for watts in series.values():
        watts[rng.integers(0, len(watts), 900)] = 0
        for start in rng.integers(10, 20 * DAY, 5):
            watts[start : start + rng.integers(1, 600)] = np.nan
    house = house_of(series, facts={name: {"gaps": Gaps.EXACT} for name in series})
    counts = mine_follow_on(
        house, Activity.of(house), DaySelection(day_type="weekdays", away=True), Timing(*timing)
    )
    table = rules(counts, EVERY_FOLLOW_ON)
    assert len(table) == 6
    weekdays = [day for day in range(21) if day % 7 < 5]
    for (x, y), row in table.iterrows():
        expected = plain_rule(series[x], series[y], weekdays, *timing)
        assert row[list(expected)].to_dict() == pytest.approx(expected)
        seen = follow_on_evidence(counts.scope, x, y)
        assert (seen.following, seen.consequents) == (row.following, row.consequent_activations)
    assert table.q_value.tolist() == pytest.approx(stats.false_discovery_control(table.p_value))


def test_more_appliances_than_one_word_holds():
    rng = np.random.default_rng(0)
    starts = rng.integers(0, 14 * DAY - 99, (70, 20))
    starts[2] = starts[68] + 40
    table = rules(mined(house_of({f"p{n}": running(at, 20, 14) for n, at in enumerate(starts)})))
    assert table.loc["p68", "p2"].consequent_share == 1


def test_sharing_a_time_of_day_week_and_year_makes_no_rule():
    days, false = np.arange(140), 0
    weekend = days % 7 > 4
    for seed in range(20):
        rng, series = np.random.default_rng(seed), {}
        for name in "abcde":
            used = rng.random(140) < np.where(weekend, 0.9, 0.3) * (0.3 + days / 200)
            hour = np.where(weekend, 10, 18) + days / 70 + rng.normal(0, 0.5, 140)
            series[name] = running((days * DAY + hour * 60)[used], 40, 140)
        false += not rules(mined(house_of(series)), FollowOnLimits(0, 1, 0)).empty
    assert false <= 1


def test_eco_1_dryer_follows_its_washer():
    only = ("washing_machine", "dryer")
    house = real_house("eco/01_plugs_csv.zip", threshold_w=10, only=only)
    rule = rules(mined(house, shortest=10)).loc[only]
    assert rule.antecedent_activations == pytest.approx(242, abs=2)
    assert rule.consequent_activations == pytest.approx(73, abs=2)
    assert rule.consequent_share == pytest.approx(0.74, abs=0.015)
    assert rule.chance == pytest.approx(0.155, abs=0.02)


def test_the_sample_has_its_laundry_and_nothing_between_unrelated_habits():
    table = rules(mined(sample_house(), DaySelection()))
    laundry = table.loc["washing_machine", "dryer"]
    assert laundry.consequent_share == 1 and laundry.antecedent_share == pytest.approx(
        0.72, abs=0.06
    )
    assert table.loc["treadmill", "fan"].status == "expired"
    named = {key for pair in table.index for key in pair}
    assert not named & {"ev_charger", "water_heater", "heat_pump", "vacuum_cleaner", "fridge"}


def test_evidence_tells_each_day_and_each_delay():
    washes = [day * DAY + 600 for day in (0, 1, 2, 5)]
    dries = [690, DAY + 640, DAY + 1200, 3 * DAY + 600]
    series = {"washer": running(washes, 60, 7), "dryer": running(dries, 30, 7)}
    series["dryer"][5 * DAY - 5 : 6 * DAY] = np.nan
    first = date(2024, 1, 1)
    scope = mined(house_of(series), DaySelection(end=first + timedelta(5), away=True)).scope
    seen = follow_on_evidence(scope, "washer", "dryer")
    assert seen.calendar.outcome.tolist() == [
        *("held", "partly held", "failed", "consequent only"),
        *("neither on", "not observed", "not selected"),
    ]
    assert seen.delays.tolist() == [30, -20]
    assert (seen.history.first_day, seen.history.last_day) == (first, first + timedelta(1))
    assert seen.interval == pytest.approx((0.116, 0.884), abs=0.001)  # 2 of 4, worth 16 / 6 days
    with pytest.raises(InputError, match="no appliance 'iron'"):
        follow_on_evidence(scope, "washer", "iron")


def test_a_part_makes_no_default_rule_with_its_container():
    watts = running(np.random.default_rng(1).integers(0, 28 * DAY, 30), 30, 28)
    counts = mined(house_of({"all": watts, "tv": watts}, facts={"tv": {"part_of": "all"}}))
    assert rules(counts).empty
    assert rules(counts, FollowOnLimits(part_of=True, antecedents=("tv",))).index.tolist() == [
        ("tv", "all")
    ]


@pytest.mark.parametrize("days", [DaySelection(), DaySelection(start=date(2030, 1, 1))])
def test_a_record_of_hours_gives_an_empty_table(days):
    house = house_of({"a": running([5], 9, 1)[:300], "b": np.zeros(300)})
    assert rules(mined(house, days), EVERY_FOLLOW_ON).empty
