from dataclasses import replace

import pytest

from analytics.errors import InputError
from analytics.ingest import Source
from analytics.prediction.settings import SpmmSettings
from db.models import CalendarRow
from harness.files import four_appliances, write_days
from harness.houses import minute
from harness.stores import import_file, run_jobs
from services.access import audit
from services.errors import Conflict, Forbidden, NotFound
from services.houses import events
from services.houses.catalog import delete_house
from services.intake.events import add_file
from services.jobs.records import list_jobs
from services.results import summaries
from services.results.predictions import SPMM
from services.runs import open_run, runs_of
from services.runtime.actor import Actor, Level, acting_as

SERIES = four_appliances(28)


@pytest.fixture
def house(tmp_path):
    def imported(name="House", days=(0, 21), **options):
        return import_file(write_days(tmp_path / "h.parquet", SERIES, *days), name, **options)

    return imported


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "calls.csv"
    path.write_text("start,end,name\n2024-01-09 17:00,20:00,cold\n2024-01-11 17:00,20:00,cold")
    return Source(path, path.name)


def now(run):
    return open_run(run.house_id)


def test_a_group_gets_a_files_events_on_its_own_clocks_and_can_give_them_back(store, house, file):
    runs = [house("A"), house("B"), house("C", timezone="Europe/Berlin")]
    ids = [each.house_id for each in runs]
    change = add_file(file, ids)
    assert change.sentence == "Added 2 events to 3 houses."
    a, b, c = map(now, runs)
    assert a.calendar_id == b.calendar_id != c.calendar_id
    assert a.house.events[0].start == minute("2024-01-09T17:00Z") == c.house.events[0].start + 60
    assert [each.houses for each in events.list_events()] == [1, 2, 1, 2]
    assert len(runs_of(a)) == 1
    assert add_file(file, ids).houses == 0

    assert events.remove_events(ids[:1], [a.house.events[0].start]).events == 1
    assert [len(now(each).house.events) for each in runs] == [1, 2, 2]
    assert events.take_back(change.batch_id).sentence == "Removed 2 events from 3 houses."
    assert [now(each).pin for each in runs] == [each.pin for each in runs]
    assert [(each.action, each.subject) for each in audit.entries(3)] == [
        ("removed events", "2 events from 3 houses"),
        ("removed events", "1 event from A"),
        ("added events", "2 events to 3 houses (calls.csv)"),
    ]
    with pytest.raises(NotFound):
        events.take_back(change.batch_id)

    delete_house(a)
    delete_house(c)
    with store.reading() as session:
        assert [each.id for each in session.query(CalendarRow)] == [b.calendar_id]


def test_a_pin_keeps_its_events(sqlite_store, house, file):
    before, other = house(), house("Other")
    batch_id = add_file(file, [before.house_id]).batch_id
    during = now(before)
    appended = house(days=(21, 28), to=before)
    events.take_back(batch_id)
    pins = [each.pin for each in (before, during, appended, now(before))]
    assert [len(open_run(before.house_id, pin).house.events) for pin in pins] == [0, 2, 2, 0]
    assert len(set(pins)) == 4
    with pytest.raises(NotFound, match="no such events"):
        open_run(other.house_id, replace(other, calendar_id=during.calendar_id).pin)


def test_a_refusal_changes_no_house(sqlite_store, house, file):
    ids = [house("A").house_id, house("B").house_id]
    events.add_event(ids[1:], "2024-01-11 19:00", "21:00", "test")
    with pytest.raises(Conflict, match="17:00 to 20:00 overlaps the stored event 'test' of"):
        add_file(file, ids)
    with pytest.raises(NotFound):
        add_file(file, [ids[0], "gone"])
    with pytest.raises(InputError, match="at least one house"):
        add_file(file, [])
    with acting_as(Actor("Vi", Level.VIEWER)):
        [stored] = events.list_events()
        with pytest.raises(Forbidden):
            add_file(file, ids[:1])
        with pytest.raises(Forbidden):
            events.take_back(stored.batch.id)
    assert events.list_events(ids[:1]) == []


def test_stored_results_follow_the_event_days_of_the_record(store, house, file):
    run = house(models=True)
    run_jobs("summary", "spmm")
    events.add_event([run.house_id], "2024-03-01 17:00", "20:00")  # after the record
    assert SPMM.get(now(run), SpmmSettings()) and not list_jobs(kind=summaries.RENEWAL)

    batch_id = add_file(file, [run.house_id]).batch_id
    assert SPMM.get(run, SpmmSettings()) and not SPMM.newest(now(run), SpmmSettings())
    run_jobs(summaries.RENEWAL)
    assert summaries.missing()[0].is_coming
    run_jobs("summary", "spmm")
    assert SPMM.get(now(run), SpmmSettings()) and not summaries.missing()

    later = house(days=(21, 28), to=run, models=True)
    assert SPMM.newest(later, SpmmSettings())[0].number == 1
    events.take_back(batch_id)
    assert SPMM.newest(now(run), SpmmSettings())[1].pack() == SPMM.get(run, SpmmSettings()).pack()
