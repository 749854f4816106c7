"""Installed copies, outside the checkout. They borrow this environment's libraries."""

import os
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path

import pytest
import requests

from harness.files import four_appliances, write_table
from harness.servers import ROOT, Server
from services.houses.catalog import list_houses

LIBRARY = """
import sys
path = list(sys.path)
import coload
rules = coload.read("a.csv").rules()
assert coload.__file__.startswith(sys.prefix) and sys.path == path
others = {"analytics", "components", "db", "pages", "services", "dash", "flask", "sqlalchemy"}
assert not others & sys.modules.keys()
print(rules.to_csv(index=False), end="")
"""

# Each ignore must be needed, or a strict mypy fails.
TYPED = """
from datetime import date
from typing import assert_type
import pandas as pd
import coload

house = coload.read(["a.csv"], timezone="UTC", only=["tv"], roles={"tv": "background"})
assert_type(coload.read_houses(pd.DataFrame()), dict[str, coload.House])
assert_type(house.rules(hour=21, involving=["tv"], start=date(2024, 1, 1)), pd.DataFrame)
assert_type(house.readings(step="15min"), pd.DataFrame)
house.flexibility(peak="17:00", classes=["tv:fixed"])
house.prediction(models=["spmm"], m=3)
house.rules(huor=21)  # type: ignore[call-arg]
house.rules(days="mondays")  # type: ignore[arg-type]
coload.read("a.csv", unit="mW")  # type: ignore[arg-type]
coload.write  # type: ignore[attr-defined]
"""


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


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """The command of a copy that was installed from a wheel."""
    return install(ROOT, tmp_path_factory.mktemp("wheel"))


def run(folder, *words):
    alone = os.environ | {"PYTHONPATH": ""}
    done = subprocess.run(words, cwd=folder, env=alone, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def by_command(command, folder):
    run(folder, command, "analyze", "a.csv", "--out", ".", "--models", "none")
    return (folder / "rules.csv").read_text()


def by_library(command, folder):
    return run(folder, command.with_name("python"), "-c", LIBRARY)


def test_a_wheel_serves_the_app_and_its_worker_makes_the_sample(wheel, tmp_path):
    server = Server(tmp_path, [wheel, "serve"], sample=True)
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


def test_a_checkout_runs_with_only_its_libraries_installed(tmp_path):
    """As on a host that installs requirements.txt, and then runs the Procfile."""
    venv.create(tmp_path / "venv")
    site = next(tmp_path.glob("venv/lib/*/site-packages"))
    for library in Path(sysconfig.get_path("purelib")).iterdir():
        if "coload" not in library.name:
            (site / library.name).symlink_to(library)
    python = ["env", f"COLOAD_HOME={tmp_path}", "DATABASE_URL=", tmp_path / "venv/bin/python"]
    table = write_table(tmp_path / "a.csv", four_appliances(14))
    said = run(ROOT, *python, "-m", "services.cli", "import", table, "--house", "Elm")
    assert "Elm, run 1: 4 appliances" in said


def test_a_wheel_is_typed(wheel, tmp_path):
    python = ["--python-executable", wheel.with_name("python")]
    assert "Success" in run(
        tmp_path, sys.executable, "-m", "mypy", "--strict", *python, "-c", TYPED
    )


@pytest.mark.parametrize(
    ("source", "ways"),
    [(ROOT, [by_library, by_command]), (f"git+{ROOT.as_uri()}", [by_command, by_library])],
    ids=["wheel", "git"],
)
def test_the_command_and_the_library_share_a_kernel_cache_in_either_order(source, ways, tmp_path):
    if source != ROOT and not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    command = install(source, tmp_path / "venv")
    write_table(tmp_path / "a.csv", four_appliances())
    [rules] = {way(command, tmp_path) for way in ways * 2}  # compiled, and then from the cache
    assert "tv,lamp,20,37,37,56,1.0," in rules and any((tmp_path / "venv").rglob("*.nbi"))
