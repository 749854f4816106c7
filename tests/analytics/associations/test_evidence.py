from datetime import date

import numpy as np
import pytest
from scipy.stats import hypergeom

from analytics.associations.evidence import evidence
from analytics.associations.factors import FACTORS
from analytics.associations.history import fisher_tails
from analytics.associations.presets import Limits, Status
from analytics.associations.rules import mine, rule_table
from analytics.errors import InputError
from analytics.model.days import EVERY_DAY, DaySelection
from tests.analytics.associations.hourly import at_hours, hourly_house, random_house, row_of

GAP = np.nan


@pytest.mark.parametrize("factor", FACTORS)
def test_evidence_agrees_with_the_table(factor):
    house, days = random_house(7, 450), DaySelection(day_type="weekdays")
    rules = rule_table(mine(house, days, factor), Limits())
    for rule in rules.sample(25, random_state=0).itertuples():
        found = evidence(house, days, rule.antecedent, rule.consequent, rule[3], factor)
        four = found.both, found.antecedent_only, found.consequent_only, found.neither
        assert (four[0], four[0] + four[1], four[0] + four[2], sum(four)) == (
            rule.days_together,
            rule.days_antecedent,
            rule.days_consequent,
            rule.days_observed,
        )
        assert found.interval[0] <= rule.confidence <= found.interval[1]
        assert found.history.status == rule.status
        assert str(found.history.first_day) == rule.first_day
        assert str(found.history.last_day) == rule.last_day
        assert found.calendar.together.sum() == found.over_time.together.sum() == found.both


def test_the_calendar_tells_each_day_apart():
    house = hourly_house(
        {
            "x": at_hours([1, 1, 0, 0, 1, 0, 1, 1], 8),
            "y": at_hours([1, 0, 1, 0, GAP, 0, 1, 1], 8),
            "other": at_hours([1, 1, 1, 1, 1, 0, 1, 1], 12),
        }
    )
    found = evidence(house, DaySelection(end=date(2024, 1, 7), away_rule="quiet"), "x", "y", 8)
    assert ", ".join(found.calendar.outcome) == (
        "held, failed, consequent only, neither on, not observed, away, held, not selected"
    )
    assert found.calendar.day[0] == "2024-01-01"
    assert found.period == "week"
    assert found.over_time[["start", "together", "antecedent"]].values.tolist() == [
        ["2024-01-01", 2, 3]
    ]


def test_a_pooled_day_can_hold_in_part():
    house = hourly_house({"x": at_hours([1, 1], 8, 9), "y": at_hours([1, 1], 9)})
    calendar = evidence(house, EVERY_DAY, "x", "y", 1, "weekday").calendar
    assert calendar.outcome.tolist() == ["partly held", "not selected"]


def test_a_pooled_interval_is_no_narrower_than_its_days_allow():
    """Six hours that always agree are one day's worth: 8 of 10, and not 48 of 60."""
    hours = range(17, 23)
    states = {"x": at_hours([1] * 10, *hours), "y": at_hours([1] * 8 + [0] * 2, *hours)}
    pooled = evidence(hourly_house(states), EVERY_DAY, "x", "y", 1, "month")
    assert (pooled.both, pooled.antecedent_only) == (48, 12)
    assert pooled.interval == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert pooled.interval == evidence(hourly_house(states), EVERY_DAY, "x", "y", 17).interval
    assert pooled.over_time.low[0] == pytest.approx(0.6457, abs=1e-4)  # 7 of 7


def test_a_rule_with_no_days_has_empty_evidence():
    found = evidence(random_house(0, 20), DaySelection(end=date(1999, 1, 1)), "a0", "a1", 3)
    assert (found.both, found.history.first_day, len(found.over_time)) == (0, None, 0)
    assert np.isnan(found.interval).all()


@pytest.mark.parametrize("rule", [("a0", "gone", 3), ("a0", "a0", 3), ("a0", "a1", 24)])
def test_a_mangled_rule_is_refused(rule):
    with pytest.raises(InputError):
        evidence(random_house(0, 20), EVERY_DAY, *rule)


@pytest.mark.parametrize(
    ("y", "days", "status"),
    [
        ([1, 0] * 50, EVERY_DAY, Status.STEADY),
        ([1] * 27 + [0] * 28, EVERY_DAY, Status.TOO_SHORT),
        ([1] * 5 + [0] * 51, EVERY_DAY, Status.EXPIRED),  # predicts exactly 5
        ([1] * 4 + [0] * 52, EVERY_DAY, Status.STEADY),
        ([1] * 72 + [0] * 27 + [1], EVERY_DAY, Status.FADING),
        ([0] * 80 + [1] * 20, EVERY_DAY, Status.NEW),
        ([1] * 60 + [GAP] * 40, EVERY_DAY, Status.METER_STOPPED),
        ([1] * 30 + [0] * 30 + [GAP] * 40, EVERY_DAY, Status.METER_STOPPED),
        ([1] * 60 + [GAP] * 40, DaySelection(end=date(2024, 2, 29), away=True), Status.STEADY),
        ([1] * 60 + [GAP] * 40 + [1], EVERY_DAY, Status.STEADY),
        ([1] * 60 + [GAP] * 3, EVERY_DAY, Status.STEADY),
    ],
)
def test_a_rules_status(y, days, status):
    house = hourly_house({"x": at_hours([1] * len(y), 8), "y": at_hours(y, 8)})
    history = evidence(house, days, "x", "y", 8).history
    assert history.status is status
    assert history.stopped == (("y",) if status is Status.METER_STOPPED else ())
    assert row_of(rule_table(mine(house, days), Limits()), "x", "y").status == status


def test_fishers_tails_equal_scipys_on_long_records_too():
    rng = np.random.default_rng(0)
    observed = rng.integers(56, [60, 300, 20_000] * 200)
    together = rng.integers(observed + 1)
    recent = rng.hypergeometric(together, observed - together, 28)
    fell, rose = fisher_tails(observed, together, recent)
    assert fell == pytest.approx(hypergeom.cdf(recent, observed, together, 28))
    assert rose == pytest.approx(hypergeom.sf(recent - 1, observed, together, 28))
