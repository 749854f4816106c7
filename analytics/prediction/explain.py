"""Former names, until their users have moved."""

# ruff: noqa: F401
from .spmm.explain import Explanation, SupportedSequence, explain, supported_sequences

Supported = SupportedSequence
