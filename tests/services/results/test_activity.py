import numpy as np
import pytest

import db.results
from analytics.associations.activations import Activity
from analytics.model.clock import MINUTES_A_DAY
from analytics.model.readings import CleanedReadings
from harness.files import four_appliances, write_days
from harness.houses import MONDAY
from harness.stores import import_file, run_jobs
from services.houses.drafts import Draft, save
from services.results import activity
from services.runs import open_run
from services.runtime.cache import forget_everything

FEBRUARY, MARCH = (MONDAY + day * MINUTES_A_DAY for day in (31, 60))
SERIES = four_appliances(days=70)
SERIES["tv"][FEBRUARY - MONDAY - 30 :][:60] = 120  # on from one month into the next
SERIES["lamp"][MARCH - MONDAY - 30 :][:60] = np.nan


@pytest.fixture
def add(store, tmp_path, monkeypatch):
    monkeypatch.setattr(activity, "LEAST_MINUTES", 1)

    def days(first, last, to=None, series=SERIES):
        path = write_days(tmp_path / f"{first}-{last}.parquet", series, first, last)
        return import_file(path, to=to, threshold_w=None if to else 10, models=True)

    return days


def first_minute_read(run):
    """Check a run's activity against all of its minutes, and say where finding it began to read."""
    forget_everything()
    starts, resolved = [], CleanedReadings.resolved_in_steps
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            CleanedReadings, "resolved_in_steps", lambda *a: starts.append(a[2]) or resolved(*a)
        )
        found = activity.activity_of(run)
    expected = Activity.of(run.house)
    for got, wanted in (found.on, expected.on), (found.unknown, expected.unknown):
        assert {k: list(v) for k, v in got.items()} == {k: list(v) for k, v in wanted.items()}
    return min(starts)


def test_runs_read_only_the_months_that_the_stored_activity_lacks(store, add):
    first = add(0, 40)
    assert first_minute_read(first) == MONDAY
    run_jobs("summary")
    assert first_minute_read(first) == first.house.end
    later = add(40, 70, to=first)
    assert first_minute_read(later) == FEBRUARY
    run_jobs("summary")
    assert first_minute_read(later) == later.house.end
    assert first_minute_read(first) == FEBRUARY
    with store.reading() as session:
        kept = [each.kind for each in db.results.of_runs(session, [first.id, later.id])]
    assert kept.count("activity") == 1


def test_a_filled_gap_or_another_threshold_is_not_taken_from_the_stored_activity(add):
    run = add(45, 70, to=add(0, 40))
    run_jobs("summary")
    filled = add(40, 45, to=run)
    assert first_minute_read(filled) == FEBRUARY
    save(Draft(filled, {"lamp": {"threshold": 60}}))
    run_jobs("edit")
    assert first_minute_read(open_run(run.house_id)) == MONDAY


def test_a_small_house_stores_none(store, tmp_path):
    run = import_file(write_days(tmp_path / "a.parquet", SERIES, 0, 10), models=True)
    run_jobs("summary")
    with store.reading() as session:
        assert "activity" not in {each.kind for each in db.results.of_runs(session, [run.id])}
