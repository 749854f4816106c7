from datetime import date

import pytest
from pydantic import TypeAdapter

from analytics.errors import InputError
from analytics.prediction import settings as limits
from analytics.prediction.settings import ForecastSettings, SpmmSettings, SweepSettings
from analytics.prediction.spmm import evaluate
from harness.houses import house_of
from harness.prediction_houses import random_series, small_spmm


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (SpmmSettings(m=0), "m must be from 1 to 60"),
        (SpmmSettings(k=1), "k must be from 2 to 10"),
        (SpmmSettings(r=float("nan")), "r must be"),
        (SpmmSettings(certainty="max"), "avg or wavg"),
        (SpmmSettings(m=10, k=7), "limit is 25,000"),
        (SpmmSettings(split=date(2024, 1, 1)), "runs from 2024-01-01 to 2024-01-03"),
        (ForecastSettings(split=date(2024, 1, 4)), "runs from 2024-01-01 to 2024-01-03"),
        (SpmmSettings(bands=(("z", (0, 5)),)), "not an appliance"),
        (SpmmSettings(bands=(("a", (5, 5)),)), "rising order"),
        (SpmmSettings(bands=(("a", ()),)), "from 1 to 40"),
        (SweepSettings(r=(2.0,)), "r must be"),
    ],
)
def test_bad_settings_are_refused_with_the_limit(settings, message):
    with pytest.raises(InputError, match=message):
        settings.check(house_of(random_series(0, appliances=7, length=3000)))


@pytest.mark.parametrize("limit", ["MAX_WORK", "MAX_READINGS"])
def test_too_much_work_is_refused_up_front(limit, monkeypatch):
    house = small_spmm()[0]
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(InputError, match="the limit"):
        evaluate(house, SpmmSettings(), lambda *_: pytest.fail("The work began."))


@pytest.mark.parametrize(
    "settings",
    [
        SpmmSettings(split=date(2024, 1, 2), bands=(("a", (0, 5)),)),
        ForecastSettings(),
        SweepSettings(),
    ],
)
def test_settings_are_hashable_and_survive_json(settings):
    adapter = TypeAdapter(type(settings))
    assert {adapter.validate_json(adapter.dump_json(settings))} == {settings}
