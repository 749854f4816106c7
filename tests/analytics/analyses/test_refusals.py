import pytest

from analytics.analyses.models import ModelSettings
from analytics.analyses.rules import RulesSettings
from analytics.analyses.settings import BadSetting


@pytest.mark.parametrize(
    ("settings", "name", "value", "shown", "reason"),
    [
        (ModelSettings, "bands", ["tv:a", "b:1"], "tv:a,b:1", "bands are numbers of watts"),
        (ModelSettings, "m", "1.5", "1.5", "it should be a whole number."),
        (ModelSettings, "r", "nan", "nan", "it should be a number."),
        (ModelSettings, "r", 1.0, "1", "it should be below 1."),
        (ModelSettings, "split", "2024-13-45", "2024-13-45", "it should be a date, as in"),
        (RulesSettings, "together", 10**7, "10000000", "it should be at most 1,000,000."),
        (RulesSettings, "away", "maybe", "maybe", "it should be yes or no."),
        (RulesSettings, "among", "a b", "a b", "nothing has that name."),
        (RulesSettings, "days", "{x}", "{x}", "it should be 'all', 'weekdays' or 'weekends'."),
        (RulesSettings, "among", 3, "3", "it is not the kind of value"),
    ],
)
def test_a_refusal_has_no_python_in_it(settings, name, value, shown, reason):
    with pytest.raises(BadSetting) as refused:
        settings.parse({name: value})
    assert str(refused.value).startswith(f"“{name}={shown}” cannot be used: {reason}")
