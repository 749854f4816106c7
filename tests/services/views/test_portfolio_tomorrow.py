import numpy as np
import pytest

from analytics.ingest import Source
from analytics.progress import silent
from harness.files import four_appliances, write_days, write_weather
from services.intake.imports import import_now
from services.intake.plans import ImportPlan
from services.views.groups import StoredGroup
from services.views.portfolio import PortfolioQuery, tomorrow


def test_a_temperature_forecast_counts_at_once(store, tmp_path):
    def send(plan, *paths):
        return import_now([Source(each, each.name) for each in paths], plan, silent)

    readings = write_days(tmp_path / "a.parquet", four_appliances(4), 0, 4)
    job = send(ImportPlan("A"), readings, write_weather(tmp_path / "weather.csv", [1, 9, 2, 4]))
    assert np.isfinite(tomorrow(StoredGroup(PortfolioQuery())).outlook.celsius).tolist() == [
        True,
        True,
        False,
    ]
    send(ImportPlan("", job.runs[0][0]), write_weather(tmp_path / "weather.csv", [20], 4))
    assert tomorrow(StoredGroup(PortfolioQuery())).outlook.celsius == pytest.approx([2, 4, 20])
