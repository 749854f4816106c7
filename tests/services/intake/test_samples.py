from harness.files import four_appliances, write_table
from harness.stores import import_file
from services.houses.catalog import delete_house
from services.intake import samples
from services.jobs.records import cancel, list_jobs


def test_the_sample_does_not_come_back_to_a_store_that_was_emptied(sqlite_store, tmp_path):
    delete_house(import_file(write_table(tmp_path / "a.parquet", four_appliances(2))))
    samples.add_if_store_is_new()
    assert list_jobs(kind="sample") == []


def test_a_cancelled_sample_stays_cancelled(sqlite_store):
    samples.add_if_store_is_new()
    cancel(list_jobs()[0].id)
    samples.add_if_store_is_new()
    assert [each.state for each in list_jobs()] == ["cancelled"]
