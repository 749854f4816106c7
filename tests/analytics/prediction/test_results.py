"""A forecaster that version 0.1.0 stored is migrated to the present field names."""

import gzip
import json
import sqlite3
from contextlib import closing
from importlib import import_module

import numpy as np
import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import select

from analytics.model.json_values import to_json
from analytics.model.packing import pack, unpack
from analytics.prediction.forecaster.latest import forecast_latest
from analytics.prediction.settings import ForecastSettings
from db.models import ResultRow
from harness.files import four_appliances, write_table
from harness.servers import ROOT
from harness.stores import import_file, using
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
        run = open_run(json.loads((release / "0.1.0.sqlite.json").read_text())["house"])
        result = FORECASTER.get(run, ForecastSettings())
        afresh = forecast_latest(run.house, result)

    parts = {name: part.tobytes() for name, part in unpack(rows[run.id]).items()}
    then = json.loads(parts.pop("(summary)"))
    assert result.packed_models == parts
    estimators = [to_json(each) for each in result.estimators]
    assert {each.pop("holds_watts_off") for each in estimators} == {False}
    assert {each.pop("beaten_by") for each in estimators} == {None}
    assert values(estimators) == values(then["forecasts"])
    assert values(to_json(result.latest)) == values(then["outlook"])
    assert values(to_json(afresh)) == pytest.approx(values(then["outlook"]))


def test_the_migration_renames_no_appliance_and_no_other_kind_of_result(store, tmp_path):
    def packed(summary):
        text = json.dumps(summary, separators=(",", ":")).encode()
        return pack(**{"(summary)": np.frombuffer(text, np.uint8)}, trees=np.arange(9))

    run = import_file(write_table(tmp_path / "a.parquet", four_appliances(1)))
    old = packed({"thresholds": {"others": 10.0}, "forecasts": [{"others": ["cue"]}]})
    new = packed({"thresholds": {"others": 10.0}, "estimators": [{"related": ["cue"]}]})
    [path] = (ROOT / "db/migrations/versions").glob("*_forecaster_field_names.py")
    with store.writing() as session:
        for kind in ("forecaster", "spmm"):
            session.add(ResultRow(run_id=run.id, kind=kind, key="k", settings={}, data=old))
        session.flush()
        with Operations.context(MigrationContext.configure(session.connection())):
            import_module(f"db.migrations.versions.{path.stem}").upgrade()
        found = session.execute(select(ResultRow.kind, ResultRow.data).filter_by(key="k"))
        assert dict(found.all()) == {"forecaster": new, "spmm": old}
