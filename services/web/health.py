"""Whether this process can serve: for probes, and for visitors when it cannot.

This stands in front of Flask, which needs the store even to read a cookie. It shows no data.
"""

import logging
import math
import time
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Response, g, request

from db.errors import StoreError
from services.runtime.settings import store

RECHECK_SECONDS = 5
SLOW_SECONDS = 1

log = logging.getLogger(__name__)


def install(server: Flask) -> None:
    server.wsgi_app = _Gate(server.wsgi_app)  # type: ignore[method-assign]
    server.after_request(_log_request)


class _Gate:
    def __init__(self, app: WSGIApplication) -> None:
        self._app = app
        self._checked = -math.inf
        self._problem: str | None = None

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path, began = environ.get("PATH_INFO"), time.monotonic()
        environ["coload.began"] = began
        if path == "/healthz":
            return _plain("ok", 200)(environ, start_response)
        if path == "/readyz" or self._problem or began - self._checked > RECHECK_SECONDS:
            self._check()
        if problem := self._problem:
            return _plain(problem, 503)(environ, start_response)
        return (_plain("ready", 200) if path == "/readyz" else self._app)(environ, start_response)

    def _check(self) -> None:
        try:
            # Postgres is migrated on release. A new SQLite store has nothing to lose.
            if store().is_sqlite and store().revision() is None:
                store().migrate()
            if not store().is_current():
                raise StoreError("The database has not been migrated. Run: coload migrate")
            self._problem, self._checked = None, time.monotonic()
        except StoreError as error:
            if self._problem != str(error):
                log.error("%s %s", error, error.detail)
            self._problem = str(error)


def _plain(text: str, status: int) -> Response:
    return Response(f"{text}\n", status, {"Cache-Control": "no-store"}, mimetype="text/plain")


def _log_request(response: Response) -> Response:
    """Dash's own files and callbacks come by the dozen, and are logged if slow or refused."""
    seconds = time.monotonic() - request.environ["coload.began"]
    is_routine = request.path.startswith(("/_", "/assets/")) and response.status_code < 400
    if not is_routine or seconds > SLOW_SECONDS:
        who = g.actor.name if "actor" in g else None
        asked = request.method, request.path[:200], response.status_code, 1000 * seconds
        log.info("%s %r status=%d ms=%.0f who=%r", *asked, who)
    return response
