import numpy as np
import pytest

from analytics.errors import InputError
from analytics.prediction.scores import Task
from analytics.prediction.spmm.explain import explain
from analytics.prediction.timeline import timeline
from harness.houses import MONDAY
from harness.prediction_houses import small_spmm


@pytest.mark.parametrize("task", [Task.STATE, Task.FAILED_SENSOR])
def test_a_timeline_and_its_explanations_equal_the_literal_model(task):
    house, result, literal = small_spmm()
    failed = task is Task.FAILED_SENSOR
    line = timeline(house, result, "b", house.start, house.end, task)
    predicted = literal.predict_on("b", failed)
    assert np.flatnonzero(line.known & ~line.is_training).tolist() == list(predicted)
    if not failed:
        power = literal.power("b", result.target("b").bands, predicted)
        assert line.predicted_watts[list(predicted)] == pytest.approx(list(power.values()))
    for t in list(predicted)[::5]:
        why = explain(house, result, "b", MONDAY + t, failed)
        assert [set(each) for each in why.window] == literal.window(t)
        assert why.predicted_on == line.predicted_on[t] == predicted[t]
        weights = sum(len(each.keys) for each in why.sequences)
        mean = sum(each.support * len(each.keys) for each in why.sequences) / max(weights, 1)
        expected = pytest.approx(literal.certainty_at("b", t, failed))
        assert (why.certainty, line.certainty[t], mean) == (expected,) * 3


def test_a_timeline_of_what_was_not_predicted_is_refused():
    house, result, _ = small_spmm()
    with pytest.raises(InputError, match="no such prediction"):
        timeline(house, result, "a", house.start, house.end, Task.MAINS_ASSISTED)
    with pytest.raises(InputError, match="must cover"):
        timeline(house, result, "a", 0, house.end)
