"""Public meter data, which is not part of the project. Tests that need it skip without it."""

import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("COLOAD_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


def real_file(name):
    path = FOLDER / name
    if not path.exists():
        pytest.skip(f"needs the public data file {name} (see COLOAD_TEST_DATA in the README)")
    return path
