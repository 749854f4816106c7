import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import make_dataclass, replace
from datetime import timedelta

import pytest
from sqlalchemy import text, update

from analytics.prediction.settings import SpmmSettings
from db.models import Queue, UploadRow, now
from harness.files import four_appliances, write_days
from harness.stores import import_file, run_jobs
from services.errors import NotFound
from services.intake import samples, uploads
from services.intake.imports import ImportPlan, request_import
from services.jobs.attempts import MAX_ATTEMPTS, Attempt, Superseded
from services.jobs.records import cancel, get_job, list_jobs, retry, submit
from services.results.predictions import SPMM
from services.worker import housekeeping, tasks


@pytest.fixture
def job(store):
    samples.add_if_store_is_new()
    samples.add_if_store_is_new()
    [only] = list_jobs()
    return only


def test_only_the_latest_attempt_may_write(job):
    first, second = Attempt.claim(job.id), Attempt.claim(job.id)
    with pytest.raises(Superseded), first.finishing():
        pass
    second.progress("Reading files", 0.5)
    assert (get_job(job.id).stage, get_job(job.id).done) == ("Reading files", 0.5)
    with second.finishing():
        pass
    assert get_job(job.id).is_done and Attempt.claim(job.id) is None


def test_a_cancelled_job_cannot_finish_but_can_be_tried_again(job):
    attempt = Attempt.claim(job.id)
    cancel(job.id)
    with pytest.raises(Superseded), attempt.finishing():
        pass
    again = retry(job.id)
    assert (again.state, again.params) == ("queued", job.params)


def test_a_job_that_keeps_dying_fails_with_its_cause(job):
    for _ in range(MAX_ATTEMPTS):
        Attempt.claim(job.id).record(error="Its process crashed.")
    assert Attempt.claim(job.id) is None
    assert get_job(job.id).error == "The job was cut short 3 times. Its process crashed."


def test_a_fault_of_our_own_is_named_without_its_details(job, monkeypatch):
    monkeypatch.setitem(tasks.TASKS, "sample", lambda _: {}["household secret"])
    run_jobs()
    failed = get_job(job.id)
    assert failed.state == "failed" and "KeyError" in failed.error and "secret" not in failed.error


def test_a_result_is_queued_once_and_kept_by_its_settings(store, tmp_path):
    run = import_file(write_days(tmp_path / "a.csv", four_appliances(), 0, 10))
    settings = SpmmSettings(r=0.4)
    assert SPMM.request(run, settings).id == SPMM.request(run, settings).id
    assert SPMM.get(run, settings) is None
    run_jobs("spmm")
    assert SPMM.get(run, settings).settings == settings
    assert SPMM.get(run, SpmmSettings()) is None


def test_abandoned_uploads_expire_unless_a_job_waits_for_them(store):
    abandoned, awaited = uploads.begin("a.csv", 5), uploads.begin("b.csv", 0)
    request_import([awaited.id], ImportPlan())
    with store.writing() as session:
        session.execute(update(UploadRow).values(touched_at=now() - timedelta(days=4)))
    fresh = uploads.begin("c.csv", 5)
    housekeeping.sweep()
    assert [uploads.get_upload(each.id) for each in (awaited, fresh)] == [awaited, fresh]
    with pytest.raises(NotFound, match="expired"):
        uploads.get_upload(abandoned.id)


def test_a_job_and_its_workflow_exist_only_if_their_cause_commits(store):
    table = "workflow_status" if store.is_sqlite else "dbos.workflow_status"
    with suppress(ZeroDivisionError), store.writing() as session:
        submit(session, "edit", "Never", Queue.QUICK, {})
        assert session.scalar(text(f"SELECT count(*) FROM {table}")) == 1
        raise ZeroDivisionError
    with store.reading() as session:
        assert (list_jobs(), session.scalar(text(f"SELECT count(*) FROM {table}"))) == ([], 0)


def test_requests_that_race_for_one_subject_get_one_job(store):
    def ask(_):
        with store.writing() as session:
            job = submit(session, "edit", "Once", Queue.QUICK, {}, subject="same")
            time.sleep(0.05)  # so that the others look before this commits
            return job.id

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(ask, range(4))) == {job.id for job in list_jobs()}
    assert len(list_jobs()) == 1


def test_a_new_setting_orphans_no_result_and_a_new_version_does():
    later = make_dataclass("Later", [("new", int, 3)], bases=(SpmmSettings,), frozen=True)
    grown = replace(SPMM, settings=later)
    assert grown.key(later(r=0.4)) == SPMM.key(SpmmSettings(r=0.4)) != SPMM.key(SpmmSettings())
    assert grown.key(later(new=4)) != grown.key(later())
    assert replace(SPMM, version=2).key(SpmmSettings()) != SPMM.key(SpmmSettings())
