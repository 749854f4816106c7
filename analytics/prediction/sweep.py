"""Former names, until their users have moved."""

# ruff: noqa: F401
from .spmm.sweep import SweepResult, sweep
