"""Coload in Python: `coload.read(path)` gives a house, whose analyses are DataFrames."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

__all__ = ["Group", "House", "InputError", "ReadOptions", "read", "read_houses"]

_HERE = Path(__file__).parent
_SOURCE = _HERE if (_HERE / "analytics").is_dir() else _HERE.parent
"""The folder that holds analytics/: the wheel nests it here, and a checkout has it beside."""
__path__ = [*dict.fromkeys([str(_HERE), str(_SOURCE)])]

if TYPE_CHECKING:  # A type checker finds this in an installed copy, but not in a checkout.
    from coload.analytics.api import (  # type: ignore[import-untyped]
        Group,
        House,
        InputError,
        ReadOptions,
        read,
        read_houses,
    )
else:

    def __getattr__(name):
        """Load the API on first use, so that `coload --help` need not wait for pandas."""
        if name not in __all__:
            raise AttributeError(f"module 'coload' has no attribute '{name}'")
        return getattr(import_module("coload.analytics.api"), name)

    def __dir__():
        return __all__
