"""How long work tells its caller how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with a stage in plain words ("Reading files") and the share of that stage done."""


def silent(stage: str, done: float) -> None:
    """The Progress of a caller that does not watch."""
