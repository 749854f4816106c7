"""The real local command, in a process of its own, and the houses that page tests share."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import requests

from analytics.simulation import SAMPLE_NAME, SAMPLE_TIMEZONE, write_sample
from harness.files import four_appliances, write_large, write_table
from harness.stores import import_file, using
from services.errors import NotFound
from services.houses.catalog import list_houses
from services.jobs.records import cancel, list_jobs

ROOT = Path(__file__).parents[1]


class Server:
    def __init__(
        self, folder, command=(sys.executable, ROOT / "app.py"), sample=False, settings=None
    ):
        self.folder = folder
        self.environment = {"COLOAD_HOME": str(folder / "home")} | (settings or {})
        self.command = [*command, *([] if sample else ["--no-sample"])]
        self.port = 0
        self.house = cache(self._shared_house)
        self.start()

    def start(self):
        self.log = self.folder / "server.log"
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.command, "--port", str(self.port)],
                env=os.environ | self.environment,
                cwd=self.folder,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        found = re.search(r"http://[\d.]+:(\d+)", self.process.stdout.readline())
        assert found, self.log.read_text()
        self.url, self.port = found[0], int(found[1])

    def stop(self):
        self.process.terminate()
        self.process.communicate(timeout=30)

    def logged(self):
        return self.log.read_text()

    def store(self):
        """Within this, the test's own calls to services reach the server's store."""
        return using(self.environment)

    def add(self, path, name, **options):
        """Import a file (see import_file), and give its run."""
        with self.store():
            return import_file(path, name, **options)

    def house_ids(self):
        with self.store():
            return {each.id for each in list_houses()}

    def cancel_jobs(self, **which):
        with self.store():
            for job in list_jobs(**which):
                with suppress(NotFound):  # A newer run's job may have replaced it.
                    cancel(job.id)

    def api(self, path):
        """The answer to a GET of /api/v1/`path`."""
        return requests.get(f"{self.url}/api/v1/{path}", headers=self._api_headers())

    def _api_headers(self):
        return {}

    def address(self, run, page, query=""):
        return f"{self.url}/houses/{run.house_id}/{page}{query}"

    def _shared_house(self, which):
        """`house("four")`, `house("sample")` or `house("fifty-two")`. No test may change them."""
        path = self.folder / f"{which}.parquet"
        if which == "sample":
            write_sample(path)
            return self.add(path, SAMPLE_NAME, timezone=SAMPLE_TIMEZONE)
        if which == "four":
            return self.add(write_table(path, four_appliances()), "Four appliances")
        return self.add(write_large(path, range(45)), "Fifty-two appliances")
