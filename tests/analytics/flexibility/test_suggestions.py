import numpy as np
import pytest

from analytics.flexibility.suggestions import suggest
from analytics.model.end_uses import FIXED
from tests.analytics.flexibility.made import DAY, daily, made


@pytest.mark.parametrize(
    ("watts", "reason"),
    [
        (daily(18, 60, 2000), "Named like a dryer."),
        (daily(18, 60, 40), "it draws only 40 W"),
        (daily(18, 4, 2000), "it runs for 4 minutes at a time"),
        (daily(2, 900, 2000), "it runs for 900 minutes at a time"),
        (daily(18, 60, 0), "it is never on"),
        (np.r_[daily(18, 60, 2000)[: 2 * DAY], np.full(6 * DAY, np.nan)], "only 2 of 8 days"),
    ],
)
def test_behaviour_can_overrule_a_name(watts, reason):
    history = made({"dryer": watts, "tv": daily(20, 60, 100)})
    suggestion = suggest(history, history.house["dryer"])
    assert reason in suggestion.reason
    assert (suggestion.suggested == FIXED) == ("but" in suggestion.reason)
