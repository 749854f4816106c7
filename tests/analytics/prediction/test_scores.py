import numpy as np
import pytest

from analytics.prediction.scores import Model, StateScore, Task


def test_the_papers_columns():
    score = StateScore("a", Task.STATE, 5, Model.SPMM, 30, 10, 20, 40)
    assert (score.correct, score.wrong, score.device_on) == (0.7, 0.3, 0.5)
    assert (score.correct_on, score.correct_off) == (30 / 40, 40 / 60)
    assert (score.on_coverage, score.off_coverage, score.f1) == (0.6, 0.8, 2 / 3)
    predicted, truth = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [30, 10, 20, 40], axis=1)
    assert score.mcc == pytest.approx(np.corrcoef(predicted, truth)[0, 1])
