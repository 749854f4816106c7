"""The real processes, in the places and behind the servers where people run them."""

import http.client
import os
import subprocess
import sys
import time
from contextlib import closing
from urllib.request import Request, urlopen

import pytest

from harness.files import four_appliances, write_table
from harness.servers import ROOT, Server
from harness.stores import free_port, using
from services.jobs.records import list_jobs


def eventually(probe):
    for _ in range(600):
        if found := probe():
            return found
        time.sleep(0.1)
    pytest.fail("It never happened.")


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True, check=False
    )


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The local command, with a home whose name means something in a URL."""
    folder = tmp_path_factory.mktemp("odd") / "a?b=%20 #c"
    folder.mkdir()
    started = Server(folder)
    yield started
    started.stop()


def test_the_store_stays_inside_a_home_with_odd_characters(server):
    run = server.add(write_table(server.folder / "a.csv", four_appliances(2)), "Odd", models=True)
    with server.store():
        eventually(lambda: list_jobs(house_id=run.house_id, kind="summary", state="done"))
    assert list(server.folder.parent.iterdir()) == [server.folder]
    assert (server.folder / "home" / "coload.sqlite").stat().st_size


def test_a_request_of_over_a_gibibyte_is_taken_and_keeps_what_came_before_a_break(server):
    size, sent = 3 * 2**30, 2**20
    made = urlopen(Request(f"{server.url}/uploads", b"", {"Upload-Length": str(size)}))
    path = made.headers["Location"]
    headers = {"Upload-Offset": 0, "Content-Length": size}
    headers["Content-Type"] = "application/offset+octet-stream"
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("PATCH", path, bytes(sent), headers)
    standing = Request(server.url + path, method="HEAD")
    assert eventually(lambda: int(urlopen(standing).headers["Upload-Offset"])) == sent


def test_behind_two_proxies_https_is_enforced_and_the_access_log_has_no_query(tmp_path):
    port, log = free_port(), tmp_path / "access.log"
    command = [sys.executable, "-m", "gunicorn", "app:server", "--bind", f"127.0.0.1:{port}"]
    settings = {"COLOAD_HOME": str(tmp_path), "COLOAD_PROXIES": "2", "WEB_CONCURRENCY": "1"}
    headers = {"X-Forwarded-Proto": "http", "Referer": "https://a.example/?appliance=sauna"}

    with using(settings):
        pass

    def answer():
        try:
            return urlopen(Request(f"http://127.0.0.1:{port}/login?appliance=sauna", None, headers))
        except OSError:
            return None

    with subprocess.Popen(
        [*command, "--access-logfile", log], cwd=ROOT, env=os.environ | settings
    ) as gunicorn:
        try:
            assert "max-age" in eventually(answer).headers["Strict-Transport-Security"]
        finally:
            gunicorn.terminate()
    assert "GET /login 200" in log.read_text() and "sauna" not in log.read_text()


def test_kernels_run_where_no_cache_can_be_written():
    code = """
from numba.core import caching
def refuse(self): raise PermissionError
caching._CacheLocator.ensure_cache_path = refuse
import numpy as np
from analytics.ingest.formats import scanners
scanners.timed_values(np.frombuffer(b"1 1", np.uint8), 0, 1)
print("ran")
"""
    assert python(code).stdout == "ran\n"


def test_a_missing_openmp_library_is_named():
    code = """
import ctypes
import scipy.special
def refuse(name): raise OSError("libgomp.so.1: cannot open shared object file")
ctypes.cdll.LoadLibrary = refuse
import analytics.prediction.forecaster.fitting
"""
    assert "InputError: The forecaster needs the OpenMP library" in python(code).stderr
