"""Uploads of many houses: each gets what it would alone, and a line in the report."""

import polars as pl
import pytest

from analytics.errors import InputError
from analytics.ingest import Choices, Source
from analytics.model.json_values import pack_json
from analytics.prepare.editing import Edits
from analytics.progress import silent
from harness.files import write_weather
from harness.fleets import house_id, write_fleet
from harness.stores import import_file, run_jobs
from harness.workers import results_of
from services.houses.catalog import delete_house, find_house, list_houses
from services.houses.edits import request_edit
from services.houses.undoing import undo
from services.houses.weather import give_to_all
from services.intake import appends, batches, dealing, fleets, reports
from services.intake.imports import import_now
from services.intake.plans import ImportPlan
from services.jobs.attempts import Attempt
from services.jobs.records import list_jobs
from services.results import summaries
from services.results.predictions import train_on_opening
from services.runs import conventions_of, open_run
from services.runtime.cache import forget_everything
from services.worker import tasks

DAYS = 9


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(fleets, "FEW_HOUSES", 1)
    monkeypatch.setattr(dealing, "FEWEST_HOUSES", 2)


def send(*paths, **plan):
    """The outcome of each source id, and its detail."""
    job = import_now([Source(each, each.name) for each in paths], ImportPlan(**plan), silent)
    return {each.source_id: (each.outcome, each.detail) for each in reports.lines(job.id)}


def outcomes(report):
    return [outcome for outcome, _ in report.values()]


def latest(number):
    return open_run(find_house(f"F {house_id(number)}"))


def night(folder, houses, day=DAYS):
    return write_fleet(folder / "night.csv", houses, range(day, day + 1))


def changed(path, number, **columns):
    table = pl.read_csv(path, infer_schema=False)
    is_it = pl.col("house") == house_id(number)
    new = {name: pl.when(is_it).then(each).otherwise(name) for name, each in columns.items()}
    table.with_columns(**new).write_csv(path)
    return path


def fleet(folder, houses, **plan):
    return send(write_fleet(folder / "first.csv", houses, range(DAYS)), name="F", **plan)


def test_each_house_gets_its_night_once_and_a_bad_one_stops_no_other(store, tmp_path):
    assert outcomes(fleet(tmp_path, 5)) == ["added"] * 5
    path = night(tmp_path, range(1, 6))
    changed(path, 2, time=pl.col("time").str.replace(r"^\d+", "2015"))
    changed(path, 3, kW=pl.lit(None))
    report = send(path, by_source_id=True)
    assert outcomes(report) == ["absent", "added", "refused", "failed", "added", "unknown"]
    assert "years from the house" in report[house_id(2)][1]
    assert [latest(n).info.number for n in range(5)] == [1, 2, 1, 1, 2]
    whole = write_fleet(tmp_path / "whole.csv", range(4, 5), range(DAYS + 1))
    assert results_of(latest(4)) == results_of(import_file(whole, "Whole"))
    delete_house(open_run(find_house("Whole")))

    assert outcomes(send(path, by_source_id=True))[1::3] == ["held", "held"]
    assert [latest(n).info.number for n in range(5)] == [1, 2, 1, 1, 2]
    assert {job.kind for job in list_jobs() if job.house_id is None} == {"import", "night"}
    assert not list_jobs(kind=("spmm", "forecaster", "summary")) and not summaries.missing()


def test_force_adds_what_was_refused_to_the_chosen_houses(sqlite_store, tmp_path):
    fleet(tmp_path, 3)
    far = night(tmp_path, 3, day=-1500)
    assert outcomes(send(far, by_source_id=True)) == ["refused"] * 3
    chosen = Choices(houses=(house_id(1),))
    assert send(far, by_source_id=True, force=True, choices=chosen) == {house_id(1): ("added", "")}
    with pytest.raises(InputError, match="There is no house"):
        send(far, by_source_id=True, choices=Choices(houses=("7",)))


def test_every_night_keeps_its_numbers_and_can_be_undone(sqlite_store, tmp_path):
    fleet(tmp_path, 2)
    runs = [latest(0)]
    before = [results_of(runs[0])]
    for day in range(DAYS, DAYS + 3):
        send(night(tmp_path, 2, day), by_source_id=True)
        runs.append(latest(0))
        before.append(results_of(runs[-1]))
    assert results_of(runs[2]) == before[2]  # as a process that had opened it sees it now
    assert results_of(undo(undo(runs[-1]))) == before[1]
    send(night(tmp_path, 2, DAYS + 1), by_source_id=True)
    assert results_of(latest(0)) == before[2]
    forget_everything()
    assert [results_of(each) for each in runs] == before


def test_a_source_id_must_name_one_house_on_each_side(sqlite_store, tmp_path):
    fleet(tmp_path, 3)
    import_file(write_fleet(tmp_path / "twin.csv", 1, range(2)), "Twin")
    path = changed(night(tmp_path, 4), 3, house=pl.lit(f"House {house_id(1)}"))
    report = send(changed(path, 2, house=pl.lit(f"home_0{house_id(2)}")), by_source_id=True)
    assert "2 stored houses" in report[house_id(0)][1]
    assert "several ways" in report[house_id(1)][1] == report[f"House {house_id(1)}"][1]
    assert [latest(n).info.number for n in range(3)] == [1, 1, 2]


def test_a_fault_in_one_house_and_a_change_under_another_stop_no_third(
    sqlite_store, tmp_path, monkeypatch
):
    fleet(tmp_path, 4)
    next_run, faulty, deleted = appends.next_run, latest(0), latest(2)

    def disturbed(job_id, plan, base, *others):
        run = next_run(job_id, plan, base, *others)
        if base.house_id == deleted.house_id:
            delete_house(deleted)
        return 1 / 0 if base.house_id == faulty.house_id else run

    monkeypatch.setattr(appends, "next_run", disturbed)
    report = send(night(tmp_path, 4), by_source_id=True)
    assert outcomes(report) == ["failed", "added", "failed", "added"]
    assert "ZeroDivisionError" in report[house_id(0)][1]


def test_a_command_does_not_overtake_a_change_that_waits_for_a_worker(sqlite_store, tmp_path):
    fleet(tmp_path, 2)
    request_edit(latest(0), Edits({"oven": 50}))
    report = send(night(tmp_path, 2), by_source_id=True)
    assert outcomes(report) == ["failed", "added"] and "earlier change" in report[house_id(0)][1]


def test_a_broken_import_goes_on_when_it_is_run_again(sqlite_store, tmp_path, monkeypatch):
    perform = batches.perform

    def first_only(attempt):
        if list_houses():
            raise KeyboardInterrupt
        perform(attempt)

    monkeypatch.setattr(batches, "perform", first_only)
    with pytest.raises(KeyboardInterrupt):
        fleet(tmp_path, 4)
    assert (len(list_houses()), list_jobs()) == (2, [])
    monkeypatch.setattr(batches, "perform", perform)
    assert outcomes(fleet(tmp_path, 4)) == ["held", "held", "added", "added"]
    assert len(list_houses()) == 4


def test_a_new_fleet_gets_its_tags_and_weather_and_leaves_out_a_bad_house(sqlite_store, tmp_path):
    path = changed(write_fleet(tmp_path / "a.csv", 3, range(DAYS)), 0, kW=pl.lit(None))
    report = send(path, write_weather(tmp_path / "weather.csv", range(DAYS)), tags=("Feeder 7",))
    assert outcomes(report) == ["failed", "added", "added"]
    assert [each.tags for each in list_houses()] == [["Feeder 7"]] * 2
    [weather] = {open_run(each.id).weather for each in list_houses()}
    assert weather


def test_a_batch_that_fails_whole_is_halved_down_to_the_house_at_fault(
    sqlite_store, tmp_path, monkeypatch
):
    fleet(tmp_path, 4)
    publish_all, faulty = batches.publish_all, latest(1).house_id

    def disturbed(session, runs):
        return 1 / 0 if faulty in [run.house_id for run in runs] else publish_all(session, runs)

    monkeypatch.setattr(batches, "publish_all", disturbed)
    monkeypatch.setattr(dealing, "_do_here", lambda id_: tasks.perform(Attempt.claim(id_)))
    report = send(night(tmp_path, 4), by_source_id=True)
    assert outcomes(report) == ["added", "failed", "added", "added"]


def test_files_are_found_by_their_names_and_a_bad_one_stops_no_other(sqlite_store, tmp_path):
    fleet(tmp_path, 4)
    table = pl.read_csv(night(tmp_path, 4), infer_schema=False)
    parts = table.partition_by("house", include_key=False)
    parts[3] = parts[3].with_columns(time=pl.when(pl.int_range(pl.len()) < 700).then("time"))
    parts[2] = parts[2].with_columns(time=pl.lit("never"))
    names = house_id(0), f"{house_id(1)}_2024-01-10", house_id(2), "stranger"
    for name, part in zip(names, parts, strict=True):
        part.fill_null("never").write_csv(tmp_path / f"{name}.csv")
    report = send(*(tmp_path / f"{name}.csv" for name in names), by_source_id=True)
    assert outcomes(report) == ["added", "added", "absent", "absent", "unknown"]
    assert f"{house_id(2)}.csv" in report[house_id(2)][1]
    whole = write_fleet(tmp_path / "whole.csv", 1, range(DAYS + 1))
    assert results_of(latest(0)) == results_of(import_file(whole, "Whole"))


def test_bad_rows_cost_only_their_house_unless_they_are_most(sqlite_store, tmp_path):
    fleet(tmp_path, 3)
    path = changed(night(tmp_path, 3), 2, time=pl.lit("never"))
    report = send(changed(path, 1, house=pl.lit(f"{house_id(1)}.0")), by_source_id=True)
    assert outcomes(report) == ["added", "added", "absent"]
    assert conventions_of(latest(1)).source_id == house_id(1)
    assert "768 rows of night.csv" in report[house_id(2)][1]
    with pytest.raises(InputError, match="rows cannot be read"):
        send(
            changed(changed(night(tmp_path, 3), 2, time=pl.lit("x")), 1, time=pl.lit("x")),
            by_source_id=True,
        )


def test_a_nights_weather_joins_that_of_its_houses_or_stops_nothing(sqlite_store, tmp_path):
    def with_weather(day):
        files = night(tmp_path, 2, day), write_weather(tmp_path / "weather.csv", [30], day)
        sources = [Source(each, each.name) for each in files]
        job = import_now(sources, ImportPlan(by_source_id=True), silent)
        assert reports.counts(job.id) == {"added": 2}
        return job

    fleet(tmp_path, 2)
    assert "have none" in with_weather(DAYS).problem
    own = import_file(write_weather(tmp_path / "past.csv", range(DAYS)), to=latest(0)).weather
    give_to_all(own.id, [latest(1).house_id])
    job = with_weather(DAYS + 1)
    assert job.problem is None and "adds 24 hours" in job.weather[-1]
    assert {(latest(n).weather.number, latest(n).has_later_weather) for n in range(2)} == {
        (2, False)
    }

    import_file(write_weather(tmp_path / "far.csv", range(20)), to=latest(0))
    import_file(write_weather(tmp_path / "other.csv", [-9] * 20), to=latest(1))
    assert "not clear which" in with_weather(DAYS + 2).problem


def test_a_summary_lags_behind_new_days_but_not_behind_a_correction(
    sqlite_store, tmp_path, monkeypatch
):
    def summarised():
        return summaries.latest_details([latest(0).house_id])[latest(0).house_id]

    def is_renewed_by(path, **plan):
        before = summarised()
        assert send(path, by_source_id=True, **plan)[house_id(0)][0] == "added"
        return pack_json(summarised()) != pack_json(before)

    def doubled(day):
        return changed(night(tmp_path, 2, day), 0, kW=(pl.col("kW").cast(float) * 2).cast(str))

    fleet(tmp_path, 2)
    monkeypatch.setattr(summaries, "days_kept", lambda *_: 5)
    assert not is_renewed_by(night(tmp_path, 2))
    assert not is_renewed_by(doubled(DAYS), force=True)  # The summary had none of that day.
    assert is_renewed_by(doubled(2), force=True)
    assert is_renewed_by(night(tmp_path, 2, DAYS + 9))
    assert is_renewed_by(write_fleet(tmp_path / "gap.csv", 2, range(DAYS + 1, DAYS + 9)))
    assert is_renewed_by(night(tmp_path, 1, DAYS + 10))  # as one of few


def test_a_correction_takes_its_stale_models_scores_out_of_the_views(sqlite_store, tmp_path):
    def scores():
        with sqlite_store.engine.connect() as connection:
            return connection.exec_driver_sql("SELECT count(*) FROM coload_prediction").scalar()

    fleet(tmp_path, 2)
    train_on_opening(latest(0))
    run_jobs("spmm")
    assert scores()
    send(changed(night(tmp_path, 2, 3), 0, kW=pl.lit("0.1")), by_source_id=True, force=True)
    assert not scores()
