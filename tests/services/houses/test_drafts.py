import pytest

from analytics.errors import InputError
from harness.files import four_appliances, write_table
from harness.stores import import_file, run_jobs
from services.houses.drafts import Draft, save
from services.houses.edits import pending_edit
from services.runs import open_run
from services.views.appliances import suggestions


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


def test_a_page_left_open_keeps_a_colleagues_edit(run):
    saved(run, {"lamp": {"threshold": 20}})
    with pytest.raises(InputError, match="Run 2 has changed lamp"):
        save(Draft(run, {"lamp": {"threshold": 30}}))
    after = saved(run, {"tv": {"threshold": 30}}).house
    assert (after["lamp"].threshold_w, after["tv"].threshold_w) == (20, 30)


def test_two_meters_of_one_load_are_never_suggested_as_parts_of_each_other(run):
    assert suggestions(run, {}) == {"tv": "second_meter"}
    assert suggestions(run, {"tv": "second_meter"}) == {}
