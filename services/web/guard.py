"""Who may ask. Appliance data shows when people are at home, so the default answer is nobody.

Dash's callbacks share one route and skip whatever a page checks, so this runs before all routes.
"""

from collections.abc import Callable
from contextlib import ExitStack
from urllib.parse import quote, urlsplit

from flask import Flask, abort, current_app, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.middleware.proxy_fix import ProxyFix

from services.access import tokens
from services.runtime.actor import NOBODY, OPERATOR, Actor, Level, acting_as
from services.runtime.settings import settings
from services.sharing import links
from services.web import login

LOCAL = "COLOAD_IS_LOCAL"
"""Set in Flask's config by the local command alone, once it has bound to loopback."""

MAX_REQUEST_BYTES = 4 * 2**20
CALLBACKS = "/_dash-update-component"
PAGES = ("/", "/<path:path>")  # Dash's endpoints for its one HTML page, which holds no data
FILES = (
    "_dash_assets.static",
    "/_dash-component-suites/<string:package_name>/<path:fingerprinted_path>",
)
PUBLIC = {*FILES, "/_dash-layout", "/_dash-dependencies", "login.sign_in", "login.sign_out"}
"""The endpoints that answer to anybody. Each is the same for everybody."""

_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")


def protect(server: Flask, is_for_guests: Callable[[str], bool]) -> None:
    """`is_for_guests` tells whether guests may call the callback with a given id."""
    server.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    if proxies := settings().proxies:
        server.wsgi_app = ProxyFix(server.wsgi_app, proxies, proxies, proxies)  # type: ignore[method-assign]
    login.install(server)

    def admit() -> ResponseReturnValue | None:
        g.acting = ExitStack()
        g.acting.enter_context(acting_as(NOBODY))
        _check_source()
        if request.endpoint in PUBLIC:
            return None
        if _is_ended_link():  # also for somebody signed in, who would get a page that stays blank
            return render_template("gone.html"), 404
        who = g.actor = _identify()
        g.acting.enter_context(acting_as(who))
        return None if who.level >= Level.VIEWER else _stranger(who, is_for_guests)

    server.before_request_funcs.setdefault(None, []).insert(0, admit)
    server.teardown_request(lambda _: g.pop("acting", ExitStack()).close())


def _check_source() -> None:
    """Another site's page can make a browser send requests here, cookies and all."""
    is_foreign = request.origin and urlsplit(request.origin).netloc != request.host
    is_sent_by_other_site = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if is_foreign or (is_sent_by_other_site and request.method not in ("GET", "HEAD")):
        abort(403, "Another site may not make requests to this Coload.")
    if current_app.config.get(LOCAL):
        if urlsplit(f"//{request.host}").hostname not in login.LOOPBACK:  # DNS rebinding
            abort(403, "This Coload answers only to localhost.")
        if any(name.lower().startswith(_PROXY_HEADERS) for name, _ in request.headers):
            abort(
                403, "This Coload has no login, so it refuses requests that come through a proxy."
            )


def _identify() -> Actor:
    # A guest link shows the same to everybody, also to the analyst who tries it out.
    if secret := _callback().get("guest"):
        return links.guest_of(str(secret)) or NOBODY
    if current_app.config.get(LOCAL):
        return OPERATOR
    if (given := request.authorization) and given.type == "bearer":
        # Not for pages and callbacks, where a token could mint others or manage accounts.
        is_api = request.blueprint in ("api", "no_api", "uploads") or request.endpoint is None
        return (tokens.holder("api", given.token or "") if is_api else None) or NOBODY
    return login.signed_in() or NOBODY


def _stranger(who: Actor, is_for_guests: Callable[[str], bool]) -> ResponseReturnValue | None:
    if who.level is Level.GUEST:
        return None if is_for_guests(str(_callback().get("output"))) else abort(403)
    if request.endpoint not in PAGES or request.path.startswith("/api/"):
        abort(401, "Sign in, or give an API token as 'Authorization: Bearer TOKEN'.")
    if not request.path.startswith("/shared/"):
        wanted = quote(request.path) + (
            f"?{request.query_string.decode('latin-1')}" if request.query_string else ""
        )
        return redirect(url_for("login.sign_in", next=wanted))
    return None


def _is_ended_link() -> bool:
    is_guest_page = request.endpoint in PAGES and request.path.startswith("/shared/")
    return is_guest_page and links.guest_of(request.path.removeprefix("/shared/")) is None


def _callback() -> dict[str, object]:
    body = request.get_json(silent=True) if request.endpoint == CALLBACKS else None
    return body if isinstance(body, dict) else {}
