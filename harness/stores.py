"""Stores for tests: a SQLite folder, or a database in a Postgres that the test run starts."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from analytics.ingest import Choices, Source
from analytics.progress import silent
from db.models import JobState, new_id
from services.houses.drafts import Draft, save
from services.intake.imports import ImportPlan, import_now
from services.jobs.attempts import Attempt, tidy_after
from services.jobs.records import cancel, list_jobs
from services.runs import open_run
from services.runtime import settings
from services.runtime.cache import forget_everything
from services.worker.tasks import perform


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgres:
    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
        self.pg_ctl = shutil.which("pg_ctl") or (debian and debian[-1])
        if not self.pg_ctl:
            pytest.skip("needs Postgres (pg_ctl was not found)")
        self.folder, self.port = tempfile.mkdtemp(prefix="coload-pg-"), free_port()
        self.user = "postgres" if os.geteuid() == 0 else None  # Postgres refuses to run as root.
        if self.user:
            shutil.chown(self.folder, self.user)
        self.control("initdb", "-o", "-U coload -A trust -E UTF8 --no-sync")
        self.start()

    def start(self):
        options = f"-p {self.port} -k {self.folder} -c fsync=off -c listen_addresses=127.0.0.1"
        self.control("start", "-l", f"{self.folder}/log", "-o", options)

    def control(self, *words):
        command = [self.pg_ctl, "-D", self.folder, "-s", *words]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, capture_output=True)

    def tool(self, name, *words):
        """Run one of the programs that come with this server, and give its output."""
        return subprocess.check_output([Path(self.pg_ctl).resolve().parent / name, *words])

    def new_database(self, like="template1"):
        """The address of a new database, which copies the one with this name or address."""
        name, server = f"test_{new_id()}", f"postgres://coload@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2]}")
        return f"{server}/{name}"

    def close(self):
        self.control("stop", "-m", "immediate")
        shutil.rmtree(self.folder)


@contextmanager
def using(environment):
    """Point this process's services at a store, migrated."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        settings.store.cache_clear()
        try:
            if not settings.store().is_current():
                settings.store().migrate()
            yield settings.store()
        finally:
            settings.store().engine.dispose()
            settings.store.cache_clear()
            forget_everything()


def import_file(path, name="House", to=None, threshold_w=None, models=False, **choices):
    """Import, or append `to` a run's house, and give the house's latest run."""
    house_id = to.house_id if to else None
    plan = ImportPlan(name, house_id, Choices(**choices), threshold_w)
    job = import_now([Source(path, path.name)], plan, silent)
    run = open_run(house_id or job.runs[0][0])
    for each in () if models else list_jobs(house_id=run.house_id, state=JobState.QUEUED):
        if each.params.get("run_id") == run.id:
            cancel(each.id)
    return run


def renamed_run(run, names):
    """Rename appliances, by key, as the Appliances page does, and give the house's latest run."""
    save(Draft(open_run(run.house_id), {key: {"name": name} for key, name in names.items()}))
    run_jobs("edit")
    return open_run(run.house_id)


def run_jobs(*kinds):
    """Do the queued jobs (of these kinds) in this process, as a worker's children would."""
    for job in reversed(list_jobs(state=JobState.QUEUED)):
        if (not kinds or job.kind in kinds) and (attempt := Attempt.claim(job.id)):
            perform(attempt)
            tidy_after(job.id)
