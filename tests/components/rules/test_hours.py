import pandas as pd
import pytest

from components.rules.hours import meeting_sentence

MET = {"first": "Oven", "second": "Dryer", "days_together": 5, "days_observed": 10}


@pytest.mark.parametrize(
    ("step", "said"),
    [
        (1, "at the same time on 5 of 10 days (50%), and then reach 4.2 kW."),
        (15, "in the same 15 minutes on 5 of 10 days (50%), and then average 4.2 kW."),
        (30, "in the same half hour on 5 of 10 days (50%), and then average 4.2 kW."),
        (60, "in the same hour on 5 of 10 days (50%), and then average 4.2 kW."),
    ],
)
def test_large_loads_meet_only_as_closely_as_the_readings_show(step, said):
    sentence = meeting_sentence(pd.DataFrame([MET | {"chance": 0.5, "peak_kw": 4.2}]), (), step)
    assert " ".join(sentence.split()) == f"Over the whole day, Oven and Dryer run {said}"
