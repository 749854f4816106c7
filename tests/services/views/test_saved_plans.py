import pytest

from analytics.analyses.sizing import own_participation
from harness.files import write_days, write_table
from harness.stores import import_file, renamed_run, run_jobs
from services.houses.undoing import undo
from services.runs import open_run
from services.views.flexibility import editing, studies
from services.views.flexibility.query import FlexibilityQuery
from services.views.stored import StoredRun
from tests.analytics.flexibility.made import daily, habits

DEFAULT = FlexibilityQuery()


def saved(run, **values):
    editing.save_plan(run, studies.study(run, FlexibilityQuery.parse(values)))
    run_jobs("edit")
    return open_run(run.house_id)


def test_saved_classes_and_ties_outlast_an_append_and_count_in_the_portfolio(
    sqlite_store, tmp_path
):
    series, changes = habits(), {"classes": "ev:fixed", "untie": "dryer:iron"}
    first = import_file(write_days(tmp_path / "a.csv", series, 0, 83))
    suggested = studies.study(first, DEFAULT).plan
    tried = studies.study(first, FlexibilityQuery.parse(changes)).plan
    second = saved(first, **changes)
    run = import_file(write_days(tmp_path / "b.csv", series, 83, 84), to=first)

    study = studies.study(run, DEFAULT)
    assert (study.plan.classes, study.plan.broken) == (tried.classes, tried.broken)
    assert not editing.has_unsaved(run, study) and not editing.is_suggested(run, study)
    assert studies.study(open_run(first.house_id, first.id), DEFAULT).plan == suggested
    # With the car fixed and the iron untied, all of the washer's and the dryer's load leaves.
    own = own_participation(StoredRun(run))
    watts = (series["washer"] + series["dryer"]).reshape(84, 24, 60)[:, 17:20]
    in_window = watts[[day - run.house.usage.days.start for day in own.days]].mean()
    assert 0 < own.mean_kw == pytest.approx(in_window / 1000, rel=0.01)

    back = saved(run, **editing.as_suggested(run))
    assert back.house["ev"].chosen_flexibility is None and not back.house.broken_ties
    assert undo(back).house.broken_ties == second.house.broken_ties


def test_a_circuit_renamed_water_heater_becomes_interruptible(sqlite_store, tmp_path):
    series = {"circuit 7": daily(18, 60, 3000), "dryer": daily(9, 60, 40)}
    run = import_file(write_table(tmp_path / "a.parquet", series))
    study = studies.study(run, DEFAULT)
    assert editing.editable_keys(run.house, study) == ["dryer"]
    assert editing.reason(study, "dryer") == "Named like a dryer, but it draws only 40 W."
    others = editing.others_by_reason(run.house, study)
    assert others == {"Its name does not show that it can wait.": ["circuit_7"]}

    renamed = renamed_run(run, {"circuit_7": "Water heater"})
    assert studies.study(renamed, DEFAULT).plan.classes["circuit_7"].load_class == "interruptible"
    assert studies.study(open_run(run.house_id, run.id), DEFAULT).plan.classes["circuit_7"].is_fixed
