from analytics.prediction.forecaster import train
from analytics.prediction.scores import OVERALL
from analytics.prediction.settings import ForecastSettings
from analytics.prediction.tables import energy_table, horizon_table, prediction_table
from harness.prediction_houses import small_spmm


def test_tables_hold_each_model_and_baseline_once():
    house, spmm, _ = small_spmm()
    results = [spmm, train(house, ForecastSettings())]
    names = {"a": "Lamp", "b": "Lamp"}
    table = prediction_table(results, names)
    assert ",".join(table.columns[:15]) == (
        "appliance,task,model,steps,correct,correct_off,correct_on,wrong,device_off,device_on,"
        "on_coverage,off_coverage,f1,mcc,same_prediction"
    )
    assert table.groupby("task").size().to_dict() == {"state": 4 * 6, "failed_sensor": 4 * 5}
    assert table.appliance.unique().tolist() == ["Lamp", "c", OVERALL]
    assert (table.groupby("key").steps.nunique() == 1).all()
    assert table[table.model == "always_off"].correct_on.isna().all()
    assert (table.same_prediction.isna() == (table.task == "state")).all()
    assert set(horizon_table(results, names).horizon_minutes) == {5, 15, 60}
    energy = energy_table(results, names)
    assert list(energy.columns[:5]) == ["appliance", "model", "mae_w", "average_w", "mape"]
    assert energy.model.tolist() == ["spmm", "forecaster", "same_as_now", "always_off"] * 4
    assert list(prediction_table([], {}).columns) == list(table.columns)
    assert energy_table([], {}).empty
