import pytest

from analytics.errors import InputError
from db.models import Queue
from harness.files import four_appliances, write_table
from harness.stores import import_file, run_jobs
from services.houses.drafts import Draft, save
from services.houses.edits import pending_edit
from services.jobs.records import cancel, get_job, retry, submit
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


def test_names_alone_make_no_run_and_may_be_swapped(run):
    after = saved(run, {"tv": {"name": "lamp", "role": "automatic"}, "lamp": {"name": "tv"}})
    assert (after.id, after.names["tv"], after.names["lamp"]) == (run.id, "lamp", "tv")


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
    job = save(Draft(run, {"tv": {"name": "telly", "threshold": 30}, "fridge": {"name": "cold"}}))
    after = saved(run, {"lamp": {"name": "telly"}})
    assert "Two appliances" in get_job(job.id).error
    assert (after.id, after.names) == (run.id, run.names | {"lamp": "telly"})


def test_names_are_kept_when_the_settings_were_in_force_already(run):
    after = saved(run, {"tv": {"name": "telly", "threshold": None}})
    assert (after.id, after.names["tv"]) == (run.id, "telly")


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
