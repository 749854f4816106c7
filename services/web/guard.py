"""Who may ask. Appliance data shows when people are at home, so the default answer is nobody.

Dash's callbacks share one route and skip whatever a page checks, so this runs before all routes.
"""

from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

from flask import Flask, Response, current_app, jsonify, request

from analytics.errors import InputError
from services.errors import Conflict, NotFound
from services.uploads import TooLarge

LOCAL = "COLOAD_IS_LOCAL"
"""Set in Flask's config by the local command alone, once it has bound to loopback."""

MAX_REQUEST_BYTES = 4 * 2**20
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")
_POLICY = (
    "default-src 'self'; script-src 'self' {}; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
)
_STATUS = {NotFound: 404, Conflict: 409, TooLarge: 413}


def protect(server: Flask, script_hashes: Callable[[], Sequence[str]]) -> None:
    """The hashes are asked for late, as Dash adds a script on the first request."""
    server.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    server.before_request_funcs.setdefault(None, []).insert(0, _refusal)

    @server.after_request
    def add_headers(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = _POLICY.format(" ".join(script_hashes()))
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        return response

    @server.errorhandler(InputError)
    def explain(error: InputError) -> tuple[Response, int]:
        return jsonify(error=str(error)), _STATUS.get(type(error), 400)


def _refusal() -> Response | None:
    if not current_app.config.get(LOCAL):
        reason = "Coload shows no data on a shared server without accounts. Use `coload serve`."
    elif urlsplit(f"//{request.host}").hostname not in _LOOPBACK:  # DNS rebinding
        reason = "This Coload answers only to localhost."
    elif request.origin not in (None, request.host_url.rstrip("/")):
        reason = "Another site may not make requests to this Coload."
    elif any(name.lower().startswith(_PROXY_HEADERS) for name, _ in request.headers):
        reason = "This Coload has no login, so it refuses requests that come through a proxy."
    else:
        return None
    return Response(reason, 403, mimetype="text/plain")
