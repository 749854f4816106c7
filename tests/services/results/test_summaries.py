from harness.files import four_appliances, write_days
from harness.stores import import_file, run_jobs
from services.houses.catalog import delete_house, rename_house
from services.jobs.records import cancel, list_jobs
from services.results import summaries
from services.results.summaries import Missing, missing, summarised


def test_the_portfolio_follows_each_houses_latest_run(store, tmp_path):
    def add(first, last, to=None):
        path = write_days(tmp_path / "days.parquet", four_appliances(), first, last)
        return import_file(path, "Home", to=to, models=True)

    first = add(0, 10)
    assert (summarised(), missing()) == ((), [Missing("Home", True, None)])
    run_jobs("summary")
    assert ([each.run_id for each in summarised()], missing()) == ([first.id], [])

    add(10, 12, first)
    third = add(12, 14, first)
    [job] = [each for each in list_jobs(kind="summary") if each.is_active]
    assert summarised() == () and job.params["run_id"] == third.id
    cancel(job.id)
    assert missing() == [Missing("Home", False, None)]
    summaries.queue_missing()
    run_jobs("summary")
    assert [(each.run_id, each.summary.days) for each in summarised()] == [(third.id, 14)]

    rename_house(third, "Renamed")
    assert summarised()[0].name == "Renamed"
    delete_house(third)
    assert (summarised(), missing()) == ((), [])
