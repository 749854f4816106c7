from datetime import timedelta

import numpy as np
import pytest

from analytics.prediction.settings import SpmmSettings
from analytics.prepare.editing import Edits
from harness.files import four_appliances, write_days
from harness.stores import import_file, run_jobs
from services.errors import Conflict, NotFound
from services.houses.edits import request_edit
from services.houses.pruning import prune
from services.houses.undoing import go_back, undo
from services.jobs.records import list_jobs
from services.results.predictions import SPMM
from services.runs import conventions_of, open_run

SERIES = four_appliances(days=9)


@pytest.fixture
def add(store, tmp_path):
    def append(first, last, to=None, **choices):
        return import_file(write_days(tmp_path / "a.csv", SERIES, first, last), to=to, **choices)

    return append


def energy(run):
    return run.house.usage.energy_wh


def test_undoing_again_and_again_walks_back_to_the_first_import(add):
    first = add(0, 3)
    second = add(3, 6, first)
    request_edit(second, Edits({"tv": 500.0}))
    run_jobs("edit")
    edited = open_run(first.house_id)

    once = undo(edited)
    assert once.house.appliances == second.house.appliances != edited.house.appliances
    twice = undo(once)
    np.testing.assert_array_equal(energy(twice), energy(first))
    assert (twice.info.number, twice.info.cause) == (5, "Back to run 1")
    with pytest.raises(Conflict, match="nothing to undo"):
        undo(twice)
    assert open_run(first.house_id, edited.id).house["tv"].threshold_w == 500


def test_going_back_takes_back_an_undo_and_can_itself_be_undone(add):
    second = add(3, 6, add(0, 3))
    again = go_back(undo(second), second.info.number)
    np.testing.assert_array_equal(energy(again), energy(second))
    assert energy(undo(again)).shape[1] == 3
    with pytest.raises(NotFound, match="does not exist"):
        go_back(open_run(second.house_id), 99)


def test_an_undo_of_a_run_that_is_no_longer_the_latest_takes_back_nothing(add):
    second = add(3, 6, add(0, 3))
    undone = undo(second)
    with pytest.raises(Conflict, match="has changed since run 2"):
        undo(second)
    assert open_run(second.house_id).id == undone.id


def test_an_undo_forgets_what_was_said_of_the_append(add):
    first = add(0, 3)
    second = add(3, 6, first, names={"lamp": "tv"})
    assert conventions_of(second).choices.names == {"lamp": "tv"}
    third = add(3, 6, undo(second))
    np.testing.assert_array_equal(energy(third), energy(add(0, 6, name="Whole")))


def test_an_undo_brings_back_the_models_and_trains_none_again(add):
    first = add(0, 6, models=True)
    run_jobs("spmm", "summary")
    undone = undo(add(6, 9, first))
    assert SPMM.get(undone, SpmmSettings()).pack() == SPMM.get(first, SpmmSettings()).pack()
    queued = list_jobs(house_id=first.house_id, kind=("spmm", "forecaster"), state="queued")
    assert {job.kind for job in queued if job.params["run_id"] == undone.id} == {"forecaster"}


def test_pruning_keeps_the_run_that_an_undo_needs(add):
    run = add(0, 2)
    for day in range(2, 7):
        run = add(day, day + 1, run)
    run = undo(undo(undo(run)))  # to run 3, so the next goes to run 2
    run_jobs("summary", "spmm", "forecaster")
    assert prune(timedelta())
    assert energy(undo(run)).shape[1] == 3
