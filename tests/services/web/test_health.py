import logging

import pytest
import requests
from flask import Flask
from sqlalchemy import text

import db.houses
from db.errors import Full
from harness.dash_client import DashClient
from harness.files import four_appliances, write_table
from harness.stores import import_file
from harness.workers import Gunicorn
from services.access import users
from services.intake import samples, uploads
from services.runs import load_house
from services.runtime import logs, settings
from services.web import health, upkeep
from services.worker.heartbeat import Heartbeat


def answers(client, *paths):
    return [(found.status_code, found.text.strip()) for found in map(client.get, paths)]


@pytest.mark.parametrize("environment", ["postgres"], indirect=True)
def test_a_web_process_says_why_it_cannot_serve(store, postgres):
    server = Flask(__name__)
    health.install(server)
    client = server.test_client()

    def change(statement):
        with store.writing() as session:
            session.execute(text(statement))

    def check(problem):
        expected = [(200, "ok"), (503, problem), (503, problem)]
        assert answers(client, "/healthz", "/readyz", "/login") == expected

    assert answers(client, "/readyz") == [(200, "ready")]
    postgres.control("stop", "-m", "fast")
    try:
        check("The database cannot be reached. Try again in a moment.")
    finally:
        postgres.start()
    change("UPDATE alembic_version SET version_num = '9999'")
    check("The database was migrated by a newer Coload. Upgrade this one.")
    change("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    check("The database has not been migrated. Run: coload migrate")
    store.migrate()
    assert client.get("/login").status_code == 404  # It gets through, to an app with no pages.


def test_gunicorn_serves_a_fresh_folder_and_logs_no_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("COLOAD_HOME", str(tmp_path / "home"))
    settings.store.cache_clear()
    web = Gunicorn(tmp_path, processes=1)
    try:
        assert "no accounts yet" in requests.get(web.url).text
        users.add_user("the.admin", "admin", "a long enough password")
        form = {"name": "the.admin", "password": "a long enough password"}
        answer = requests.post(f"{web.url}/login", form, allow_redirects=False)
        cookie = {"Cookie": answer.headers["Set-Cookie"].partition(";")[0]}
        assert requests.get(f"{web.url}/jobs?a=private", headers=cookie).history == []
        assert requests.get(f"{web.url}/shared/private").status_code == 404
    finally:
        web.kill()
        settings.store.cache_clear()
    assert web.says("GET '/shared/SECRET' status=404") and web.says("who='the.admin'")
    assert not any(map(web.says, ["private", "password", "Traceback", cookie["Cookie"]]))


def test_a_logged_fault_shows_where_it_was_and_not_what_it_said():
    try:
        {}["household".upper()]
    except KeyError as error:
        failure = type(error), error, error.__traceback__
    record = logging.makeLogRecord({"msg": "Exception on /shared/abc [GET]", "exc_info": failure})
    line = logs.Discreet().format(record)
    assert "/shared/SECRET [GET]" in line and "test_health.py" in line and "KeyError" in line
    assert "HOUSEHOLD" not in line


def test_a_full_database_is_told_to_the_uploader(sqlite_store, client, monkeypatch):
    def refuse(*_):
        raise Full("No room.", "on host db-1")

    monkeypatch.setattr(uploads, "begin", refuse)
    answer = client.post("/uploads", headers={"Upload-Length": 1})
    assert (answer.status_code, answer.json) == (507, {"error": "No room."})


def test_memory_is_emptied_when_another_process_deletes_a_house(sqlite_store, tmp_path):
    run = import_file(write_table(tmp_path / "a.parquet", four_appliances(3)))
    kept, seen = load_house(run.id), upkeep.forget_deleted(None)
    assert load_house(run.id) is kept
    with sqlite_store.writing() as session:
        db.houses.remove_house(session, "another")
    seen = upkeep.forget_deleted(seen)
    again = load_house(run.id)
    assert again is not kept
    upkeep.forget_deleted(seen)
    assert load_house(run.id) is again


def test_the_jobs_page_misses_a_worker_and_lets_viewers_only_look(sqlite_store, signed_in):
    def shown(client):
        return DashClient(client).open("/jobs")[0].text

    samples.add_if_store_is_new()
    analyst, viewer = signed_in("analyst"), signed_in("viewer")
    assert "No worker is alive" in shown(analyst) and "Cancel" in shown(analyst)
    Heartbeat("worker").beat()
    assert "0 running and 1 waiting, with 1 worker." in shown(viewer)
    assert "No worker is alive" not in shown(viewer) and "Cancel" not in shown(viewer)
