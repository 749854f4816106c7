import pytest

from analytics.errors import InputError
from analytics.prediction.settings import SpmmSettings
from db.models import Queue
from harness.files import four_appliances, write_table
from harness.stores import import_file, run_jobs
from services.houses.drafts import Draft, save
from services.houses.edits import pending_edit
from services.houses.undoing import go_back, undo
from services.jobs.records import cancel, get_job, retry, submit
from services.results.predictions import SPMM
from services.runs import open_run
from services.views.appliances import counted_once, suggestions


@pytest.fixture
def run(sqlite_store, tmp_path):
    series = four_appliances(14)
    series["second meter"] = series["tv"]
    return import_file(write_table(tmp_path / "a.parquet", series))


def saved(run, changes):
    save(Draft(run, changes))
    run_jobs("edit")
    return open_run(run.house_id)


def test_names_may_be_swapped_and_an_undo_takes_that_back(run):
    after = saved(run, {"tv": {"name": "lamp", "role": "automatic"}, "lamp": {"name": "tv"}})
    assert after.info.cause == "Names changed"
    assert (after.names["tv"], after.names["lamp"]) == ("lamp", "tv")
    before = undo(after)
    assert before.names == run.names
    assert go_back(before, after.info.number).names == after.names


def test_a_rename_suggests_the_end_use_afresh_unless_it_was_set(run):
    def end_use(run):
        return run.house["kettle"].end_use and run.house["kettle"].end_use.name

    after = saved(run, {"kettle": {"name": "Water heater"}})
    assert (end_use(after), end_use(open_run(run.house_id, run.id))) == ("water_heater", "kettle")
    after = saved(after, {"kettle": {"name": "Upstairs"}})
    assert end_use(after) == "kettle"
    after = saved(after, {"kettle": {"end_use": "other"}})
    assert end_use(saved(after, {"kettle": {"name": "Dryer"}})) is None


def test_an_edit_that_leaves_the_states_keeps_the_models(run):
    SPMM.request(run, SpmmSettings())
    run_jobs("spmm")
    after = saved(run, {"tv": {"name": "telly", "end_use": "monitor"}})
    assert SPMM.get(after, SpmmSettings()) is not None
    assert SPMM.get(saved(after, {"tv": {"threshold": 30}}), SpmmSettings()) is None


def test_several_edits_make_one_run_and_can_all_go_back_to_automatic(run):
    edited = saved(run, {"lamp": {"threshold": 50}, "kettle": {"role": "background"}})
    assert edited.info.number == 2
    assert (edited.house["lamp"].role, edited.house["kettle"].role) == ("unused", "background")
    back = saved(edited, Draft(edited, {}).automatic(*edited.house.appliances))
    assert (back.info.number, back.house.appliances) == (3, run.house.appliances)
    assert saved(back, Draft(back, {}).automatic(*back.house.appliances)).id == back.id


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"tv": {"name": "telly", "part_of": "lamp"}, "lamp": {"part_of": "tv"}}, "part of itself"),
        ({"tv": {"name": "telly", "threshold": -1}}, "0 W or more"),
        ({"tv": {"name": "lamp", "threshold": 9}}, "Two appliances"),
        ({"tv": {"name": "telly", "end_use": "yacht"}}, "'yacht' is not an end use"),
        ({"tv": {"name": " ", "threshold": 9}}, "A name needs"),
    ],
)
def test_a_refused_draft_saves_nothing(run, changes, complaint):
    with pytest.raises(InputError, match=complaint):
        save(Draft(run, changes))
    assert open_run(run.house_id).names == run.names
    assert pending_edit(run) is None


def test_a_cancelled_save_keeps_no_name_until_it_is_retried(run):
    job = save(Draft(run, {"tv": {"name": "telly", "threshold": 30}}))
    cancel(job.id)
    run_jobs("edit")
    assert open_run(run.house_id).names == run.names
    retry(job.id)
    run_jobs("edit")
    after = open_run(run.house_id)
    assert (after.names["tv"], after.house["tv"].threshold_w) == ("telly", 30)


def test_a_save_whose_name_is_taken_meanwhile_keeps_nothing(run):
    save(Draft(run, {"tv": {"name": "telly"}}))
    later = save(Draft(run, {"lamp": {"name": "telly", "threshold": 30}}))
    run_jobs("edit")
    after = open_run(run.house_id)
    assert "Two appliances" in get_job(later.id).error
    assert (after.info.number, after.names["lamp"]) == (2, "lamp")


def test_an_edit_that_release_0_1_0_queued_still_runs(run, sqlite_store):
    params = {"thresholds": {"tv": 30.0}, "roles": {}, "part_of": {}, "timezone": None}
    with sqlite_store.writing(run.house_id) as session:
        submit(session, "edit", "Apply settings", Queue.CHANGES, params, run.house_id)
    run_jobs("edit")
    assert open_run(run.house_id).house["tv"].threshold_w == 30


def test_a_page_left_open_keeps_a_colleagues_edit(run):
    saved(run, {"lamp": {"threshold": 20}})
    with pytest.raises(InputError, match="Run 2 has changed lamp"):
        save(Draft(run, {"lamp": {"threshold": 30}}))
    after = saved(run, {"tv": {"threshold": 30}}).house
    assert (after["lamp"].threshold_w, after["tv"].threshold_w) == (20, 30)


def test_two_meters_of_one_load_count_once_until_the_analyst_parts_them(run):
    assert (counted_once(run, {}), suggestions(run, {})) == ({"tv": "second_meter"}, {})
    assert counted_once(run, {"tv": None}) == suggestions(run, {"tv": None}) == {}
    apart = saved(run, {"tv": {"part_of": None}})
    assert counted_once(apart, {}) == suggestions(apart, {}) == {}


def test_typing_the_automatic_threshold_keeps_it(run):
    after = saved(run, {"lamp": {"threshold": run.house["lamp"].threshold_w}})
    assert after.house["lamp"].threshold_is_set and not run.house["lamp"].threshold_is_set
