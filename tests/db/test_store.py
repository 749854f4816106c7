from concurrent.futures import ThreadPoolExecutor

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from db.models import Base, UploadRow
from harness.files import four_appliances, write_table
from harness.stores import import_file
from services.houses.catalog import delete_house
from services.runtime.settings import home


def test_the_migrations_give_the_models(store):
    assert store.is_current()
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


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
