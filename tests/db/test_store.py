from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, func, inspect, select, text

from db import blobs, queue
from db.errors import Unavailable
from db.models import Base, BlobRow, UploadRow
from harness.files import four_appliances, write_table
from harness.stores import import_file
from services.access import passwords, users
from services.houses.catalog import delete_house, list_houses
from services.runtime.settings import home
from services.worker import housekeeping


def test_the_migrations_give_the_models(store, tmp_path):
    queue.migrate(alone := create_engine(f"sqlite:///{tmp_path}/queue"))
    theirs = inspect(alone).get_table_names()
    assert store.is_current() and Base.metadata.tables.keys().isdisjoint(theirs)
    with store.engine.connect() as connection:
        ours = {"include_name": lambda name, *_: name not in theirs}
        assert (
            compare_metadata(MigrationContext.configure(connection, opts=ours), Base.metadata) == []
        )


def test_writers_that_read_first_take_turns(store):
    with store.writing() as session:
        session.add(UploadRow(id="u", name="", size=0))

    def add_one(_):
        with store.writing() as session:
            session.get(UploadRow, "u", with_for_update=True).size += 1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(40)))
    with store.reading() as session:
        assert session.get(UploadRow, "u").size == 40


def test_sqlite_is_private_and_returns_freed_space(sqlite_store, tmp_path):
    def pages():
        with sqlite_store.engine.connect() as connection:
            return connection.exec_driver_sql("PRAGMA page_count").scalar()

    empty = pages()
    run = import_file(write_table(tmp_path / "a.parquet", four_appliances(200)))
    assert pages() > empty
    delete_house(run)
    assert pages() == empty
    assert {path.stat().st_mode & 0o077 for path in [home(), *home().iterdir()]} == {0}


@pytest.mark.parametrize("environment", ["postgres"], indirect=True)
def test_a_locked_house_holds_up_only_its_own_writers(store, tmp_path):
    file = write_table(tmp_path / "a.parquet", four_appliances(2))
    locked, other = import_file(file, "Locked"), import_file(file, "Other")
    users.add_user("ops", "admin", "a long enough password")
    with ThreadPoolExecutor() as pool, store.writing(locked.house_id):
        waiting = pool.submit(delete_house, locked)
        login = pool.submit(passwords.check_password, "ops", "a long enough password", "here")
        assert login.result(20)
        pool.submit(delete_house, other).result(20)
        assert not waiting.done()
    assert list_houses() == []


def test_a_deleted_houses_readings_go_in_batches_that_others_can_write_between(store, monkeypatch):
    blobs.write(store, blobs.rows_of("house", "job", {str(n): b"x" for n in range(150)}))
    left = []

    def write_between(_):
        with store.writing() as session:
            left.append(session.scalar(select(func.count(BlobRow.id))))

    monkeypatch.setattr(blobs, "time", SimpleNamespace(sleep=write_between))
    blobs.sweep(store, house_id="house")
    write_between(0)
    assert left == [150, 86, 22, 0]


@pytest.mark.parametrize("environment", ["postgres"], indirect=True)
def test_sweeps_never_wait_for_each_other(store):
    blobs.write(store, blobs.rows_of("house", "job", {"a": b"x", "b": b"x"}))
    with ThreadPoolExecutor() as pool, store.writing() as other:
        blobs.remove_unnamed(other, ["b"])
        pool.submit(blobs.sweep, store, house_id="house").result(20)
        blobs.remove_unnamed(other, ["a"])  # A sweep that held "a" and waited would be a deadlock.
    with store.reading() as session:
        assert session.scalar(select(func.count(BlobRow.id))) == 0


def test_a_deletion_stands_if_the_database_goes_before_its_sweep(
    sqlite_store, tmp_path, monkeypatch, caplog
):
    def lost(*_):
        raise Unavailable("Away.", "connection lost")

    def left():
        with sqlite_store.reading() as session:
            return session.scalar(select(func.count(BlobRow.id)))

    run = import_file(write_table(tmp_path / "a.parquet", four_appliances(2)))
    with monkeypatch.context() as patch:
        patch.setattr(blobs, "remove_unnamed", lost)
        delete_house(run)
    assert list_houses() == [] and left() and "connection lost" in caplog.text
    housekeeping.sweep()
    assert left() == 0


def test_a_queue_whose_migration_was_cut_short_is_not_current(store):
    table = "dbos_migrations" if store.is_sqlite else "dbos.dbos_migrations"
    with store.writing() as session:
        session.execute(text(f"UPDATE {table} SET version = 3"))
    assert not store.is_current()
