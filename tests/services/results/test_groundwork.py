import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from analytics.analyses import ANALYSES
from analytics.analyses.subject import Subject
from analytics.model.readings import CleanedReadings
from harness.files import four_appliances, write_days
from harness.stores import import_file, run_jobs
from services.houses.events import add_event
from services.results import activity
from services.runs import open_run
from services.runtime.cache import forget_everything
from services.views.stored import StoredRun

SERIES = four_appliances(days=70)


@pytest.fixture
def run(store, tmp_path, monkeypatch):
    monkeypatch.setattr(activity, "LEAST_MINUTES", 1)
    path = write_days(tmp_path / "a.parquet", SERIES, 0, 60)
    made = import_file(path, threshold_w=10, models=True)
    run_jobs("summary")
    forget_everything()
    return open_run(made.house_id)


def frames(subject):
    chosen = (ANALYSES[each] for each in ("pairs", "rules", "follow_on", "routines", "flexibility"))
    return [each.frame(subject, each.settings()) for each in chosen]


def test_stored_groundwork_gives_the_same_frames_with_no_pair_tested_again(run, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("analytics.associations.pairs.counts.moments", None)
        patch.setattr("analytics.associations.follow_on.counts._count", None)
        found = frames(StoredRun(run))
    assert len(found[0])
    for got, expected in zip(found, frames(Subject(run.house, run.names)), strict=True):
        assert_frame_equal(got, expected, check_exact=True)


def test_the_half_hours_that_the_summary_read_are_not_read_again(run, monkeypatch):
    slots = StoredRun(run).groundwork().part("read")["slots"]
    expected = Subject(run.house, run.names).load_history().half_hours(slots)
    history = StoredRun(run).load_history()
    monkeypatch.setattr(CleanedReadings, "fetched", None)
    assert expected[0].any()
    np.testing.assert_array_equal(history.half_hours(slots), expected)


def test_other_events_or_more_days_do_not_use_it(run, tmp_path):
    assert StoredRun(run).groundwork().arrays
    add_event([run.house_id], "2024-01-20 17:00", "20:00")
    assert not StoredRun(open_run(run.house_id)).groundwork().arrays
    later = import_file(write_days(tmp_path / "b.parquet", SERIES, 60, 70), to=run)
    assert not StoredRun(later).groundwork().arrays
