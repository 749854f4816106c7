from datetime import timedelta

import pytest
from sqlalchemy import delete, func, select, update

from db.models import AuditRow, BlobRow, LinkRow, MonthRow, RunRow, now
from harness.files import four_appliances, write_days
from harness.stores import import_file
from harness.workers import queue_import, results_of
from services.access import audit
from services.errors import NotFound
from services.houses.pruning import prune
from services.results.changes import changes_since_last_run
from services.results.predictions import SPMM
from services.runs import open_run, runs_of
from services.runtime.cache import forget_everything
from services.sharing import links
from services.sharing.saved_views import save_view
from services.views.query import ViewQuery


def daily_runs(folder, count):
    """Runs by their number."""
    series, runs = four_appliances(30), {}
    for number in range(1, count + 1):
        path = write_days(folder / "day.parquet", series, number - 1, number)
        runs[number] = import_file(path, to=runs.get(1))
    return runs


def test_only_old_runs_that_nothing_needs_are_pruned(store, tmp_path):
    def stored_bytes():
        with store.reading() as session:
            columns = BlobRow.data, MonthRow.patch
            return sum(session.scalar(select(func.sum(func.length(each)))) for each in columns)

    runs = daily_runs(tmp_path, 16)
    links.new_guest_link(runs[1], ViewQuery(), 1)
    with store.writing() as session:
        session.execute(update(LinkRow).values(expires_at=now()))
        old = update(RunRow).where(RunRow.number < 15)
        session.execute(old.values(created_at=now() - timedelta(days=100)))
    links.note_copied(runs[3], "rules", ViewQuery())
    links.new_guest_link(runs[6], ViewQuery(), 1)
    save_view(runs[9], "Kept", "rules", ViewQuery())
    SPMM.request(runs[12], SPMM.settings())
    before, size = {number: results_of(run) for number, run in runs.items()}, stored_bytes()

    assert prune(timedelta(days=101)) == []
    [foreseen] = prune(timedelta(days=90), dry_run=True)
    assert (foreseen.numbers, stored_bytes()) == ([1, 4, 7, 10, 13], size)
    assert prune(timedelta(days=90)) == [foreseen]
    assert size - stored_bytes() == foreseen.size > 0
    assert prune(timedelta(days=90)) == []

    forget_everything()
    for each in runs_of(runs[16]):
        assert results_of(open_run(runs[16].house_id, each.id)) == before[each.number]
    for number in (3, 6, 9, 15):
        assert changes_since_last_run(runs[number]).since.number == number - 1
    assert changes_since_last_run(runs[5]) is None  # Run 3 would credit it with run 4's day.
    assert [event.action for event in audit.entries(5)] == ["pruned"] * 5
    with store.writing() as session:  # What a link is told does not rest on the audit log.
        session.execute(delete(AuditRow))
    with pytest.raises(NotFound, match="has been pruned"):
        open_run(runs[4].house_id, runs[4].id)
    with pytest.raises(NotFound, match="cut short"):
        open_run(runs[4].house_id, runs[4].id[:-1])


def test_the_run_that_a_waiting_change_may_have_begun_from_is_kept(sqlite_store, tmp_path):
    series = four_appliances(30)
    runs = daily_runs(tmp_path, 2)
    queue_import(write_days(tmp_path / "waiting.parquet", series, 20, 21), to=runs[2])
    for day in range(2, 6):
        import_file(write_days(tmp_path / "day.parquet", series, day, day + 1), to=runs[2])
    assert [house.numbers for house in prune(timedelta(0))] == [[1]]
