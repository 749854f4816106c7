import numpy as np
import pandas as pd
import pytest

from analytics.associations.follow_on.rules import clear_rules
from analytics.flexibility.plan import EventWindow
from analytics.flexibility.ties import find_ties
from harness.houses import house_of
from tests.analytics.flexibility.made import daily, made


def test_a_tv_that_is_on_whenever_somebody_is_in_holds_no_dishwasher():
    rng, days = np.random.default_rng(0), 560
    is_in = rng.random(days) < 0.85
    history = made(
        {
            "dishwasher": daily(
                19, 50, 1500, np.flatnonzero(is_in & (rng.random(days) < 0.15)), days
            ),
            "tv": daily(18, 180, 100, np.flatnonzero(is_in), days),
            "kettle": daily(7, 3, 2000, range(days), days),
        }
    )
    assert history.same_hour_rules[["antecedent", "hour"]].to_numpy().tolist() == [
        ["dishwasher", 19]
    ]
    assert find_ties(history, EventWindow(), ["dishwasher"]) == ()


@pytest.mark.parametrize(
    ("name", "following", "uses", "chance", "is_clear"),
    [
        ("dryer", 54, 74, 0.19, True),
        ("dryer", 5, 9, 0.11, False),
        ("dryer", 12, 16, 0.35, False),
        ("dryer", 6, 6, 0, True),
        ("freezer", 54, 74, 0.19, False),
    ],
)
def test_a_follow_on_rule_must_be_of_real_size(name, following, uses, chance, is_clear):
    share = following / uses
    rule = {"antecedent": "washer", "consequent": name, "lift": share / (chance or np.nan)}
    rule |= {"following": following, "consequent_activations": uses, "consequent_share": share}
    rule |= {"followed": following, "antecedent_activations": 200, "confidence": share}
    rule |= {"antecedent_share": following / 200}
    house = house_of({"washer": [0, 900], name: [0, 900]})
    assert len(clear_rules(house, pd.DataFrame([rule]))) == is_clear
