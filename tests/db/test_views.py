"""The SQL views against the Python API's frames, and the examples of docs/sql.md."""

import re

import pandas as pd
import psycopg
import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import inspect, text

from analytics import api
from analytics.analyses import findings
from analytics.analyses.subject import Subject
from analytics.ingest import Source
from analytics.progress import silent
from db import views
from harness.files import four_appliances, write_table
from harness.fleets import write_fleet
from harness.servers import ROOT
from harness.stores import import_file, renamed_run, run_jobs
from services.houses.catalog import delete_house, rename_house
from services.houses.tags import change_tags
from services.houses.undoing import undo
from services.intake.imports import import_now
from services.intake.plans import ImportPlan
from services.runs import open_run

DOCS = (ROOT / "docs/sql.md").read_text()
ANALYSES = {"pairs": {}, "rules": {}, "load_shape": {}, "day_ahead_scores": {"loads": False}}


def asked(store, sql):
    with store.engine.connect() as connection:
        return pd.read_sql(text(sql), connection)


def assert_agrees(store, run, analysis, frame):
    sql = f"SELECT * FROM coload_{analysis} WHERE house_id = '{run.house_id}' ORDER BY place"
    rows, frame = asked(store, sql), frame.drop(columns="key", errors="ignore")
    assert set(rows["data_until"].astype(str)) <= {str(run.info.summary.last_day)}
    assert set(rows["house_name"]) <= {run.house_name}
    pd.testing.assert_frame_equal(rows[frame.columns].astype(frame.dtypes), frame)


def test_the_views_hold_the_frames_and_answer_the_examples(store, tmp_path):
    path = write_fleet(tmp_path / "one.parquet", 1, range(90))
    four = write_table(tmp_path / "four.csv", four_appliances(40))
    runs = [import_file(each, each.stem, models=True) for each in (path, four)]
    change_tags([each.house_id for each in runs], ["Feeder 7"])
    run_jobs("summary")
    houses = [api.read(path), api.read(four)]
    frames = {}
    for name, settings in ANALYSES.items():
        frames[name] = [getattr(each, name)(**settings) for each in houses]
        assert sum(map(len, frames[name]))
        for run, frame in zip(runs, frames[name], strict=True):
            assert_agrees(store, run, name, frame)

    pairs, day, hardest = (asked(store, sql) for sql in re.findall(r"```sql\n(.*?)```", DOCS, re.S))
    laundry = pairs.set_index(["first_end_use", "second_end_use"]).loc["dryer", "washing_machine"]
    assert list(laundry) == [1, pytest.approx(frames["pairs"][0]["kw_together"][0])]
    totals = pd.concat(frames["load_shape"]).query("appliance == '(total)'")
    assert list(day["kw"]) == pytest.approx(list(totals.groupby("hour")["mean_kw"].sum()))
    errors = pd.concat(frames["day_ahead_scores"]).query("scope == 'all'").eval("rmse_kw / mean_kw")
    assert list(hardest["relative_error"]) == pytest.approx(sorted(errors, reverse=True))


def test_they_follow_models_names_an_undo_and_deletion(store, tmp_path):
    def names():
        return set(asked(store, "SELECT appliance FROM coload_load_shape")["appliance"])

    path = write_table(tmp_path / "four.csv", four_appliances(12))
    run = import_file(path, models=True)
    run_jobs("summary")
    assert asked(store, "SELECT * FROM coload_prediction").empty
    run_jobs("spmm")
    scores, before = api.read(path).prediction(models=["spmm"]), names()
    assert_agrees(store, run, "prediction", scores)

    run = renamed_run(run, {"kettle": "Dryer"})
    assert names() == before - {"kettle"} | {"Dryer"}
    run_jobs("summary")
    uses = asked(store, "SELECT DISTINCT end_use FROM coload_load_shape WHERE appliance = 'Dryer'")
    assert list(uses["end_use"]) == ["dryer"]
    rename_house(run := undo(run), "Elm Row")
    run_jobs("summary")
    assert names() == before
    assert_agrees(store, open_run(run.house_id), "prediction", scores)

    delete_house(run)
    assert all(asked(store, f"SELECT * FROM {each}").empty for each in view_names(store))


def view_names(store):
    return inspect(store.engine).get_view_names()


def test_a_fleet_gets_its_rows_in_its_batches_and_a_night_leaves_them(sqlite_store, tmp_path):
    def upload(days, plan):
        path = write_fleet(tmp_path / f"{days.start}.parquet", 21, days, "meters")
        import_now([Source(path, path.name)], plan, silent)
        return asked(sqlite_store, "SELECT * FROM coload_load_shape")

    rows = upload(range(30), ImportPlan())
    assert (rows["source_id"].nunique(), len(rows)) == (21, 21 * 24)
    assert upload(range(30, 31), ImportPlan(by_source_id=True)).equals(rows)


def test_a_large_house_keeps_its_strongest_links_and_largest_loads(tmp_path, monkeypatch):
    monkeypatch.setattr(findings, "MOST_LINKS", 1)
    monkeypatch.setattr(findings, "MOST_SHAPES", 1)
    house = api.read(write_table(tmp_path / "four.csv", four_appliances(40)))
    found = findings.findings(Subject(house._subject.house, house._subject.names))
    assert list(found["rules"]["strength"]) == [house.rules()["strength"].max()]
    kw = house.load_shape().groupby("appliance")["mean_kw"].sum().nlargest(2)
    assert set(found["load_shape"]["appliance"]) == set(kw.index)


def test_they_survive_a_migration_that_rebuilds_a_table(sqlite_store):
    with sqlite_store.writing() as session, views.renewed(session.connection()):
        operations = Operations(MigrationContext.configure(session.connection()))
        with operations.batch_alter_table("appliances", recreate="always") as table:
            table.alter_column("display_name", nullable=True)
    assert set(view_names(sqlite_store)) == set(re.findall(r"^\| `(coload_\w+)`", DOCS, re.M))
    assert asked(sqlite_store, "SELECT * FROM coload_rules").empty


@pytest.mark.parametrize("environment", ["postgres"], indirect=True)
def test_the_documented_role_reads_only_the_views_even_after_a_migration(store, environment):
    url = environment["DATABASE_URL"]
    with psycopg.connect(url) as owner:
        owner.execute(re.search(r"```postgresql\n(.*?)```", DOCS, re.S)[1])
        owner.execute("CREATE VIEW their_own AS SELECT * FROM coload_rules")
    store.migrate()
    with psycopg.connect(url, user="bi") as reader:
        for name in set(view_names(store)) - {"their_own"}:
            assert reader.execute(f"SELECT * FROM {name}").fetchall() == []
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            reader.execute("SELECT * FROM users")
