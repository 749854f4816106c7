"""Coload in Python: `coload.read(path)` gives a house, whose analyses are DataFrames."""

from pathlib import Path

_HERE = Path(__file__).parent
_SOURCE = _HERE if (_HERE / "analytics").is_dir() else _HERE.parent
"""The folder that holds analytics/: the wheel nests it here, and a checkout has it beside."""
__path__ = [*dict.fromkeys([str(_HERE), str(_SOURCE)])]
