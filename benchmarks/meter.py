"""The CPU time that the real Flask app spends on requests."""

from collections.abc import Callable
from functools import partial
from typing import Any

from flask import Flask

from benchmarks.timing import timed
from harness.dash_client import is_fault


class Meter:
    """A client of the app that adds up the app's time, and stops at any fault."""

    def __init__(self, server: Flask) -> None:
        self._http, self._seconds = server.test_client(), 0.0

    def get(self, path: str) -> Any:
        return self._ask(partial(self._http.get, path))

    def post(self, path: str, json: Any) -> Any:
        return self._ask(partial(self._http.post, path, json=json))

    def milliseconds(
        self, gesture: Callable[[], object], first: Callable[[], object] | None = None
    ) -> float:
        if first:
            first()
        self._seconds = 0
        gesture()
        return 1000 * self._seconds

    def _ask(self, request: Callable[[], Any]) -> Any:
        took = timed(request)
        self._seconds += took.cpu
        if is_fault(took.result):
            raise RuntimeError(f"The app refused: {took.result.text[:1000]}")
        return took.result


def local_app() -> Meter:
    from app import server
    from services.web import guard, upkeep

    upkeep.warm_up()
    server.config[guard.LOCAL] = True
    return Meter(server)
