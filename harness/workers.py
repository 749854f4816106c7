"""Real workers in processes of their own, and what tests watch them by."""

import hashlib
import io
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from analytics.associations.presets import PRESETS
from analytics.associations.rules import mine, rule_table
from analytics.ingest import Choices
from db.errors import Unavailable
from db.models import new_id
from harness.servers import ROOT
from services.intake import uploads
from services.intake.imports import ImportPlan, request_import
from services.jobs.records import get_job


def until(condition, seconds=120):
    """Wait for a true value, and give it. The limit only keeps a fault from hanging the tests."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        with suppress(Unavailable):
            if found := condition():
                return found
        time.sleep(0.02)
    raise TimeoutError


def ended(job):
    return until(lambda: (found := get_job(job.id)) and not found.is_active and found)


def staged(path):
    data = path.read_bytes()
    return uploads.add_stream(uploads.begin(path.name, len(data)).id, 0, io.BytesIO(data)).id


def queue_import(path, name="", to=None, **choices):
    return request_import([staged(path)], ImportPlan(name, to and to.house_id, Choices(**choices)))


def results_of(run):
    """Equal for two runs exactly when their minutes, day records and rules are."""
    house, preset = run.house, PRESETS["default"]
    minutes = {at: hashlib.sha256(house.blocks[at]).hexdigest() for at in house.blocks}
    rules = rule_table(mine(house, preset.days), preset.limits).to_csv()
    return run.info.summary, house.appliances, minutes, house.usage.pack(), rules


@cache
def _short_folder(_test_folder):
    """A worker's socket goes in TMPDIR, and a test's own folder is too long a path for one."""
    return tempfile.TemporaryDirectory(ignore_cleanup_errors=True)


class Command:
    """A command of Coload's on the test's store, in a process group of its own."""

    def __init__(self, folder, *words, module="services.cli", settings=None, **options):
        self.log = folder / f"{time.monotonic_ns()}.log"
        self.scratch = Path(_short_folder(folder).name)
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", module, *map(str, words)],
                env=os.environ | {"TMPDIR": str(self.scratch)} | (settings or {}),
                cwd=ROOT,
                start_new_session=True,
                **{"stdout": log, "stderr": log} | options,
            )

    def says(self, text):
        return text in self.log.read_text()

    def signal_all(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self):
        self.signal_all(signal.SIGKILL)
        self.process.wait()


class Workers(Command):
    """Workers on the test's store: see harness/nursery."""

    def __init__(self, folder):
        self._hold, self._pids = folder / "hold", set()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        super().__init__(
            folder,
            module="harness.nursery",
            settings={"HOLD": str(self._hold), "OPENBLAS_NUM_THREADS": "1"},
            **pipes,
        )

    def start(self, worker_id=None):
        print(worker_id or new_id(), file=self.process.stdin)
        self._pids.add(pid := int(self.process.stdout.readline()))
        return psutil.Process(pid)

    def children(self):
        """The processes that are doing jobs."""
        helpers = psutil.Process(self.process.pid).children()
        return [each for one in helpers for each in one.children() if each.pid not in self._pids]

    def hold(self, title):
        self._hold.write_text(title)

    def release(self):
        self._hold.unlink()

    def kill_workers(self):
        forked = [
            each for one in psutil.Process(self.process.pid).children() for each in one.children()
        ]
        send(signal.SIGKILL, *forked)
        psutil.wait_procs(forked)
        self._hold.unlink(missing_ok=True)


def send(number, *processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


class Gunicorn(Command):
    """The Procfile's web process, on loopback."""

    def __init__(self, folder, processes=2, port=0):
        words = "app:server", "--bind", f"127.0.0.1:{port}", "--workers", processes
        super().__init__(folder, *words, module="gunicorn")
        self.url = until(lambda: re.search(r"http://127.0.0.1:\d+", self.log.read_text()))[0]
