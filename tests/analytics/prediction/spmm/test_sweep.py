from analytics.prediction.scores import OVERALL, Model
from analytics.prediction.settings import SweepSettings
from analytics.prediction.spmm import evaluate
from analytics.prediction.spmm.sweep import SweepResult, sweep
from harness.prediction_houses import small_spmm


def test_each_point_of_a_sweep_equals_a_run_with_its_settings():
    house, settings = small_spmm()[0], SweepSettings(r=(0.6, 0.2), m=(2, 5, 10), k=(2, 5))
    result = sweep(house, settings)
    assert SweepResult.unpack(result.pack()) == result
    for point, (name, alone) in zip(result.points, settings.points, strict=True):
        run = evaluate(house, alone)
        assert (point.varies, point.value) == (name, getattr(alone, name))
        assert point.score == run.scores.of_state(OVERALL)[Model.SPMM]
        assert point.sequences == sum(each.sequences for each in run.targets)
