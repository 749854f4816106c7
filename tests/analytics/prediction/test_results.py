"""A forecaster that version 0.1.0 stored is migrated to the present field names."""

import gzip
import json
import sqlite3
from contextlib import closing
from importlib import import_module

import pytest

from analytics.model.json_values import to_json
from analytics.model.packing import unpack
from analytics.prediction.forecaster.latest import forecast_latest
from analytics.prediction.settings import ForecastSettings
from harness.servers import ROOT
from harness.stores import using
from services.results.predictions import FORECASTER
from services.runs import open_run


def values(tree):
    """Every value of some JSON in order, without the names."""
    if isinstance(tree, dict | list):
        branches = tree.values() if isinstance(tree, dict) else tree
        return [leaf for each in branches for leaf in values(each)]
    return [tree]


def test_a_stored_forecaster_keeps_every_value_and_still_predicts(tmp_path):
    release, path = ROOT / "tests/releases", tmp_path / "coload.sqlite"
    path.write_bytes(gzip.decompress((release / "0.1.0.sqlite.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as old:
        rows = dict(old.execute("SELECT run_id, data FROM results WHERE kind = 'forecaster'"))
    with using({"COLOAD_HOME": str(tmp_path)}):
        run = open_run(json.loads((release / "0.1.0.json").read_text())["house"])
        result = FORECASTER.get(run, ForecastSettings())
        afresh = forecast_latest(run.house, result)

    parts = {name: part.tobytes() for name, part in unpack(rows[run.id]).items()}
    then = json.loads(parts.pop("(summary)"))
    assert result.packed_models == parts
    assert values([to_json(each) for each in result.estimators]) == values(then["forecasts"])
    assert values(to_json(result.latest)) == values(then["outlook"])
    assert values(to_json(afresh)) == pytest.approx(values(then["outlook"]))


def test_the_migration_renames_no_appliance():
    [path] = (ROOT / "db/migrations/versions").glob("*_forecaster_field_names.py")
    renamed = import_module(f"db.migrations.versions.{path.stem}")._renamed
    assert renamed({"thresholds": {"others": 10.0}, "forecasts": [{"others": ["cue"]}]}) == {
        "thresholds": {"others": 10.0},
        "estimators": [{"related": ["cue"]}],
    }
