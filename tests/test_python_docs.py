"""The examples of the Python API, on simulated data."""

import doctest
import subprocess
import sys

import pandas as pd
import pytest

import coload
from analytics.analyses import ANALYSES
from harness.files import four_appliances, write_table
from harness.servers import ROOT

PAGE = (ROOT / "docs" / "python.md").read_text()


@pytest.mark.parametrize(
    "text",
    [PAGE, coload.read.__doc__, coload.read_houses.__doc__, coload.Group.__doc__],
    ids=range(4),
)
def test_the_examples_run(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    house = pd.read_csv(write_table(tmp_path / "house.csv", four_appliances()), index_col="time")
    pd.concat({"north": house, "south": house}, names=["home"]).to_csv("street.csv")
    examples = doctest.DocTestParser().get_doctest(text, {"coload": coload}, "examples", None, 0)
    results = doctest.DocTestRunner().run(examples)
    assert results.attempted and not results.failed


@pytest.mark.parametrize("page", ["python", "command-line"])
def test_every_analysis_is_in_the_manual(page):
    text = (ROOT / "docs" / f"{page}.md").read_text()
    assert [
        name for name in ANALYSES if f"`{name}`" not in text and f"`{name}.csv`" not in text
    ] == []


def test_help_loads_no_library():
    script = "from coload.__main__ import main; main()"
    words = [sys.executable, "-X", "importtime", "-c", script, "--help"]
    loaded = subprocess.run(words, cwd=ROOT, capture_output=True, text=True, check=True).stderr
    assert "services.cli" in loaded and "numpy" not in loaded and "pydantic" not in loaded
