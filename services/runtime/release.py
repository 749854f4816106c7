"""Which version of Coload is running. It is stated once, in pyproject.toml."""

import functools
import tomllib
from importlib import metadata
from pathlib import Path

_PROJECT = Path(__file__).parents[2] / "pyproject.toml"  # A wheel has none.


@functools.cache
def release() -> str:
    """Return the version. A checkout need not be installed, as the Procfile runs it in place."""
    if _PROJECT.exists():
        return tomllib.loads(_PROJECT.read_text("utf-8"))["project"]["version"]
    return metadata.version("coload")
