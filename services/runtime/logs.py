"""Logs, on standard error. A server's logs travel, so they hold no secret and no household data."""

import logging
import re
import traceback
from typing import Any

_GUEST_SECRET = re.compile(r"(?<=/shared/)[^\s'\"?]+")
_is_private = False


class Discreet(logging.Formatter):
    """A format that leaves out guests' secrets and exceptions' messages."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None  # Another formatter may have left its own there.
        return _GUEST_SECRET.sub("SECRET", super().format(record))

    def formatException(self, ei: Any) -> str:
        """Where it happened and its type. Its message may quote anything."""
        kind, _, frames = ei
        return f"Traceback:\n{''.join(traceback.format_tb(frames))}{kind.__name__}"


def configure(is_private: bool = False) -> None:
    """A private log is the local command's terminal: it shows only faults, and those in full."""
    global _is_private
    _is_private = is_private
    handler = logging.StreamHandler()
    if not is_private:
        handler.setFormatter(Discreet())
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("services").setLevel(logging.WARNING if is_private else logging.INFO)


def is_private() -> bool:
    """Whether the log is the local command's own terminal."""
    return _is_private
