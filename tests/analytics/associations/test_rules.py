from dataclasses import fields, replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mlxtend.frequent_patterns import association_rules, fpgrowth

from analytics.associations.factors import FACTORS
from analytics.associations.presets import PRESETS, Limits, Status
from analytics.associations.rules import BOUNDS, mine, rule_table, too_short
from analytics.model.days import EVERY_DAY, DaySelection
from analytics.model.house import Role
from harness.files import four_appliances
from harness.houses import house_of
from tests.analytics.associations.hourly import (
    at_hours,
    hourly_house,
    pairs_of,
    random_house,
    row_of,
)
from tests.analytics.associations.plain import plain_rules

DEFAULT = PRESETS["default"].limits


def rules_of(house, limits=None, days=EVERY_DAY, factor="hour"):
    return rule_table(mine(house, days, factor), limits or Limits())


@pytest.mark.parametrize("factor", FACTORS)
@pytest.mark.parametrize(
    ("seed", "length", "days"),
    [
        (0, 130, EVERY_DAY),
        (1, 100, DaySelection()),
        (2, 120, DaySelection(day_type="weekdays")),
        (3, 9, EVERY_DAY),
        (4, 430, DaySelection(day_type="weekends", start=date(2023, 4, 8))),
    ],
)
def test_every_measure_equals_a_plain_implementation(seed, length, days, factor):
    house = random_house(seed, length)
    expected = plain_rules(house, days.mask(house), factor)
    table = rules_of(house, days=days, factor=factor)
    found = table.set_index(["antecedent", "consequent", factor]).to_dict("index")
    assert expected
    assert found.keys() == expected.keys()
    for rule, values in expected.items():
        digits = 1e-9 if factor == "hour" else 1e-4  # the design effect is in single precision
        assert found[rule]["q_value"] == pytest.approx(values.pop("q_value"), rel=digits)
        # Exactly equal: that is what puts a value on a limit on the right side.
        assert {name: found[rule][name] for name in values} == values


def test_confidence_and_lift_equal_mlxtends():
    house = random_house(5, days=90, appliances=6, gaps=False)
    ours = rules_of(house).set_index(["antecedent", "consequent", "hour"])
    theirs = {}
    for hour in range(24):
        baskets = pd.DataFrame(house.usage.on[:, :, hour].T, columns=house.usage.keys)
        sets = fpgrowth(baskets, 0.001, use_colnames=True, max_len=2)
        rules = association_rules(sets, 90, min_threshold=0, return_metrics=["confidence", "lift"])
        for (x,), (y,), confidence, lift in rules.itertuples(index=False):
            theirs[x, y, hour] = confidence, lift
    assert set(ours.index) == set(theirs)
    assert ours.loc[list(theirs), ["confidence", "lift"]].to_numpy() == pytest.approx(
        np.array(list(theirs.values()))
    )


@pytest.mark.parametrize("shared", ["nothing", "holidays", "seasons", "weekends", "all three"])
def test_independent_appliances_give_no_rule(shared):
    day, fooled, looked_related = np.arange(365), 0, 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        leaves = rng.integers(350, size=(3, 1))
        scales = {
            "nothing": np.ones(365),
            "holidays": ~((day >= leaves) & (day < leaves + 10)).any(axis=0),
            "seasons": 0.55 + 0.45 * np.cos(2 * np.pi * day / 365),
            "weekends": np.where(day % 7 > 4, 1, 0.15),
        }
        scales["all three"] = np.prod(list(scales.values()), axis=0)
        chance = rng.uniform(0.3, 1, (6, 1, 24)) * scales[shared][:, None]
        house = hourly_house(dict(zip("abcdef", rng.random(chance.shape) < chance, strict=True)))
        counts = mine(house, DaySelection())
        fooled += not rule_table(counts, DEFAULT).empty
        looked_related += not rule_table(counts, replace(DEFAULT, max_q=None)).empty
    assert fooled <= 2
    assert looked_related >= 10  # so it is the test of significance that keeps them out


@pytest.mark.parametrize("factor", FACTORS)
def test_long_runs_make_no_rule_between_independent_appliances(factor):
    fooled = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        age = np.arange(24) - rng.normal(9, 1, (6, 200, 1))
        on = (rng.random((6, 200, 1)) < rng.uniform(0.4, 0.95, (6, 1, 1))) & (age > 0) & (age < 9)
        house = hourly_house(dict(zip("abcdef", on, strict=True)))
        fooled += not rules_of(house, DEFAULT, DaySelection(), factor).empty
    assert fooled <= 2


@pytest.mark.parametrize("factor", FACTORS)
def test_a_real_habit_is_found_by_every_factor(factor):
    use = at_hours(np.random.default_rng(0).random(730) < 0.5, 19, 20, 21, 22)
    assert ("tv", "amp") in pairs_of(
        rules_of(hourly_house({"tv": use, "amp": use}), DEFAULT, factor=factor)
    )


@pytest.fixture(scope="module")
def on_the_limit():
    """x on 25 days and y on 50, 7 of them shared, among 100."""
    day = np.arange(100)
    states = {"x": at_hours(day < 25, 8), "y": at_hours((day >= 18) & (day < 68), 8)}
    return mine(hourly_house(states), EVERY_DAY)


@pytest.mark.parametrize(
    ("limit", "value", "shown"),
    [
        ("min_confidence", 0.28, True),
        ("min_days", 7, True),
        ("min_lift", 0.56, True),
        ("min_energy_kwh", 1.4, True),
        ("min_ftu", 0.0875, False),
        ("min_utility_confidence", 0.7, False),
    ],
)
def test_a_value_on_a_limit_falls_where_the_sign_says(on_the_limit, limit, value, shown):
    def passes(at):
        return ("x", "y") in pairs_of(rule_table(on_the_limit, Limits(**{limit: at})))

    assert [passes(value - 1e-9), passes(value), passes(value + 1e-9)] == [True, shown, False]


def test_the_limit_on_ftu_also_holds_for_the_antecedent_alone():
    day = np.arange(100)
    house = hourly_house({"rare": at_hours(day < 20, 8), "usual": at_hours(day >= 0, 8)})
    assert pairs_of(rules_of(house, Limits(min_ftu=0.008))) == {("usual", "rare")}


@pytest.fixture(scope="module")
def room():
    use = at_hours(np.random.default_rng(0).random(70) < 0.5, 20, 21)
    return hourly_house(
        dict.fromkeys(["mains", "room", "corner", "tv", "lamp", "fridge"], use),
        roles={"mains": Role.MAINS, "fridge": Role.BACKGROUND},
        part_of={"tv": "corner", "corner": "room", "room": "mains"},
    )


def test_default_rules_hide_mains_background_and_parts_at_any_depth(room):
    others = ("room", "corner", "tv")
    assert pairs_of(rules_of(room, DEFAULT)) == {
        pair for key in others for pair in ((key, "lamp"), ("lamp", key))
    }
    assert len(pairs_of(rules_of(room))) == 5 * 4


def test_a_parts_energy_counts_once(room):
    table = rules_of(room)
    days = row_of(table, "tv", "lamp", 20).days_together
    assert row_of(table, "tv", "lamp", 20).energy_kwh == pytest.approx(0.2 * days)
    assert row_of(table, "tv", "room", 20).energy_kwh == pytest.approx(0.1 * days)
    assert row_of(table, "room", "tv", 20).energy_kwh == pytest.approx(0.1 * days)


@pytest.mark.parametrize(
    ("limits", "query"),
    [
        (Limits(antecedents=("a0", "a2")), "antecedent in ('a0', 'a2')"),
        (Limits(consequents=("a1",)), "consequent == 'a1'"),
        (Limits(involving=("a3",)), "antecedent == 'a3' or consequent == 'a3'"),
        (Limits(among=("a0", "a1")), "antecedent < 'a2' and consequent < 'a2'"),
        (Limits(slots=(23, 0, 1)), "hour > 22 or hour < 2"),
        (Limits(statuses=(Status.NEW,)), "status == 'new'"),
        (Limits(max_q=0.01, min_lift=2), "q_value <= 0.01 and lift >= 2"),
    ],
)
def test_a_view_only_hides_rows(limits, query):
    house = random_house(0, 130)
    expected = rules_of(house).query(query).reset_index(drop=True)
    assert len(expected)
    pd.testing.assert_frame_equal(rules_of(house, limits), expected)


def test_every_numeric_limit_has_a_bound():
    numeric = {each.name for each in fields(Limits) if each.name.startswith(("min_", "max_"))}
    assert {bound.limit for bound in BOUNDS} == numeric


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 10**6), st.sampled_from(FACTORS))
def test_rules_are_consistent_and_ignore_the_order_of_appliances(seed, factor):
    house = random_house(seed)
    table = rules_of(house, factor=factor)
    assert table.strength.is_monotonic_decreasing
    assert table[["confidence", "q_value", "ftu", "utility_confidence"]].stack().between(0, 1).all()
    either = table.days_antecedent + table.days_consequent - table.days_together
    assert (either <= table.days_observed).all()
    assert (table.first_day <= table.last_day).all()

    keys = house.usage.keys[::-1]
    usage = house.usage.joined(keys, house.usage.days, [house.usage])
    turned = replace(house, appliances=house.appliances[::-1], usage=usage)
    index = ["antecedent", "consequent", factor]
    pd.testing.assert_frame_equal(
        rules_of(turned, factor=factor).set_index(index).sort_index(),
        table.set_index(index).sort_index(),
    )


def test_an_empty_table_has_the_same_columns():
    house = random_house(0, 30)
    full, empty = rules_of(house), rules_of(house, days=DaySelection(end=date(1999, 1, 1)))
    assert empty.empty
    assert empty.dtypes.equals(full.dtypes)
    assert ",".join(full.columns[:13]) == (
        "antecedent,consequent,hour,days_together,days_antecedent,days_observed,confidence,lift,"
        "q_value,ftu,utility_confidence,first_day,last_day"
    )


@pytest.mark.parametrize(
    ("days", "limits", "said"),
    [(1, Limits(), "a day or less"), (2, Limits(), ""), (4, DEFAULT, "4 days"), (5, DEFAULT, "")],
)
def test_a_short_record_says_so_and_has_no_rules(days, limits, said):
    house = hourly_house(dict.fromkeys("xy", at_hours([1] * days + [np.nan] * 9, 8)))
    assert said in too_short(house, limits) if said else too_short(house, limits) is None
    assert rules_of(house, replace(limits, max_q=None)).empty == bool(said)


def test_one_appliance_has_no_rules():
    house = random_house(0, 30, appliances=1)
    assert "only one" in too_short(house)
    assert rules_of(house).empty


def test_a_rule_with_an_on_off_channel_has_no_energy():
    watts = four_appliances(days=14)
    house = house_of(watts | {"door": watts["tv"] > 0}, facts={"door": {"is_state": True}})
    table = rule_table(mine(house, DaySelection()), Limits(min_energy_kwh=0))
    assert row_of(table, "tv", "lamp", 20).energy_kwh == pytest.approx(9 * 0.14)
    assert np.isnan(
        [row_of(table, *pair, 20).energy_kwh for pair in (("tv", "door"), ("door", "tv"))]
    ).all()
