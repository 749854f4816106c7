"""Installed copies, outside the checkout. They borrow this environment's libraries."""

import os
import subprocess
import sys
import sysconfig
import time
import venv

import pytest
import requests

from harness.files import four_appliances, write_table
from harness.servers import ROOT, Server
from services.houses.catalog import list_houses


def install(source, folder):
    venv.create(folder)
    site = next(folder.glob("lib/*/site-packages"))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    pip = [sys.executable, "-m", "pip", "--quiet"]
    alone = ["--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "wheel", *alone, "--wheel-dir", folder, source], check=True)
    into = [*pip, "--python", folder / "bin" / "python", "install", "--ignore-installed"]
    subprocess.run([*into, *alone, next(folder.glob("*.whl"))], check=True)
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"borrowed.pth", "coload"}
    return folder / "bin" / "coload"


def test_a_wheel_serves_the_app_and_its_worker_makes_the_sample(tmp_path):
    server = Server(tmp_path, [install(ROOT, tmp_path / "venv"), "serve"], sample=True)
    try:
        assert "/assets/upload.js" in requests.get(server.url).text
        assert requests.get(server.url, headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 403
        with server.store():
            give_up = time.monotonic() + 120
            while not list_houses() and time.monotonic() < give_up:
                time.sleep(0.2)
            [house] = list_houses()
    finally:
        server.stop()
    assert "simulated" in house.name and house.latest.summary.rules > 0


def test_a_git_url_installs_a_command_that_analyzes(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    command = install(f"git+{ROOT.as_uri()}", tmp_path / "venv")
    write_table(tmp_path / "a.csv", four_appliances())
    words = [command, "analyze", "a.csv", "--out", ".", "--models", "none"]
    subprocess.run(words, cwd=tmp_path, env=os.environ | {"PYTHONPATH": ""}, check=True)
    assert "tv,lamp,20,37,37,56,1.0," in (tmp_path / "rules.csv").read_text()
