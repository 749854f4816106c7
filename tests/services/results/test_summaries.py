from analytics.ingest import Source
from analytics.progress import silent
from harness.files import four_appliances, write_days
from harness.fleets import write_fleet
from harness.stores import import_file, run_jobs
from services.houses.catalog import delete_house, rename_house
from services.intake import fleets
from services.intake.imports import ImportPlan, import_now
from services.jobs.records import cancel, list_jobs
from services.results import summaries
from services.results.summaries import Missing, missing
from services.views.portfolio import PortfolioQuery, ranking


def add(tmp_path, first, last, to=None, models=True):
    path = write_days(tmp_path / "days.parquet", four_appliances(44), first, last)
    return import_file(path, "Home", to=to, models=models)


def listed():
    rows = ranking(PortfolioQuery())
    return [(name, day and day.day) for name, day in zip(rows.name, rows.last_day, strict=True)]


def test_a_summary_follows_its_house_and_is_shown_until_the_next_is_made(store, tmp_path):
    first = add(tmp_path, 0, 10)
    assert (listed(), missing()) == ([("Home", None)], [Missing("Home", True, None)])
    run_jobs("summary")
    assert (listed(), missing()) == ([("Home", 10)], [])

    add(tmp_path, 10, 12, first)
    third = add(tmp_path, 12, 14, first)
    [job] = [each for each in list_jobs(kind="summary") if each.is_active]
    cancel(job.id)
    summaries.queue_outdated()
    assert (listed(), missing()) == ([("Home", 10)], [Missing("Home", False, None)])
    summaries.queue_missing()
    run_jobs("summary")
    rename_house(third, "Renamed")
    assert (listed(), missing()) == ([("Renamed", 14)], [])
    delete_house(third)
    assert (listed(), missing()) == ([], [])


def test_a_night_renews_a_summary_only_once_the_record_has_outgrown_it(
    sqlite_store, tmp_path, monkeypatch
):
    def after_night(first, last):
        path = write_fleet(tmp_path / "night.csv", 1, range(first, last), "meters")
        import_now([Source(path, path.name)], ImportPlan(by_source_id=True), silent)
        return listed(), missing()

    import_file(write_fleet(tmp_path / "first.csv", 1, range(40), "meters"), "Home", models=True)
    run_jobs("summary")
    monkeypatch.setattr(fleets, "FEW_HOUSES", 0)
    assert after_night(40, 41) == ([("Home", 9)], [])
    assert after_night(41, 44) == ([("Home", 13)], [])
