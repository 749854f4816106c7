"""What every response carries, and how a refusal is worded."""

from collections.abc import Callable, Sequence

from flask import Flask, Response, jsonify, request
from werkzeug.exceptions import HTTPException

from analytics.errors import InputError
from db.errors import Full, StoreError, Unavailable
from services.errors import Conflict, Forbidden, NotFound, TooLarge, TooMany
from services.runtime.settings import settings
from services.web.guard import FILES

_POLICY = (
    "default-src 'self'; script-src 'self' {}; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
)
_A_YEAR = 365 * 24 * 3600
_STATUS: dict[type, int] = {
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    TooLarge: 413,
    TooMany: 429,
}
_STATUS |= {StoreError: 503, Unavailable: 503, Full: 507}


def install(server: Flask, script_hashes: Callable[[], Sequence[str]]) -> None:
    """The hashes are asked for late, as Dash adds a script on the first request."""
    is_proxied = settings().proxies > 0

    @server.after_request
    def add_headers(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = _POLICY.format(" ".join(script_hashes()))
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"  # A guest's secret is in the address.
        # Proxies in a row seldom pass the scheme on, and a browser ignores this over plain HTTP.
        if request.is_secure or is_proxied:
            response.headers["Strict-Transport-Security"] = f"max-age={_A_YEAR}"
        if request.endpoint not in FILES:
            response.cache_control.no_store = True
        elif "m" in request.args and response.status_code == 200:  # Dash adds the file's date.
            response.headers["Cache-Control"] = f"max-age={_A_YEAR}"
        return response

    @server.after_request
    def hint_compiler(response: Response) -> Response:
        """Chromium then compiles plotly.js in the background, which halves the page's wait."""
        is_plotly = request.endpoint in FILES and request.path.endswith("/plotly-cartesian.min.js")
        if is_plotly and response.status_code == 200:
            response.direct_passthrough = False
            response.set_data(b"//# allFunctionsCalledOnLoad\n" + response.get_data())
        return response

    @server.errorhandler(InputError)
    def explain(error: InputError) -> tuple[Response, int]:
        return jsonify(error=str(error)), _STATUS.get(type(error), 400)

    @server.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> tuple[Response, int]:
        return jsonify(error=error.description), error.code or 500
