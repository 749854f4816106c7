"""Signing in and out. The cookie names a stored session, so ending that ends the cookie."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from flask import Blueprint, Flask, Request, redirect, render_template, request
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, UserMixin, current_user, login_user, logout_user

from db.models import SecretRow
from services.access import passwords, tokens, users
from services.access.digests import new_secret
from services.errors import Forbidden, TooMany
from services.runtime.actor import Actor, as_admin
from services.runtime.settings import store

LOOPBACK = {"localhost", "127.0.0.1", "::1"}

blueprint = Blueprint("login", __name__, template_folder="templates")


@dataclass
class _Visitor(UserMixin):  # type: ignore[misc]  # Flask-Login has no types.
    id: str
    actor: Actor | None = None


class _Cookies(SecureCookieSessionInterface):
    """Signed with a key that is made on first use and kept in the store: there is no default."""

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        wanted = self.get_cookie_name(app) in request.cookies or request.path == "/login"
        if wanted and not app.secret_key:
            app.secret_key = _cookie_key()
        return super().open_session(app, request)


def install(server: Flask) -> None:
    # The prefix makes browsers refuse this cookie from any other host, and over plain HTTP.
    server.config.update(
        SESSION_COOKIE_NAME="__Host-coload",
        SESSION_COOKIE_SECURE=True,
        SESSION_COOKIE_SAMESITE="Lax",
    )
    server.session_interface = _Cookies()
    manager = LoginManager(server, add_context_processor=False)
    manager.session_protection = None  # It would sign out laptops that change network.
    manager.user_loader(_visitor)
    server.register_blueprint(blueprint)


def signed_in() -> Actor | None:
    return current_user.actor if current_user.is_authenticated else None


@blueprint.route("/login", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    problem, status = "", 200
    if request.method == "POST":
        try:
            _check_encrypted()
            given = request.form.get("name", ""), request.form.get("password", "")
            user_id = passwords.check_password(*given, request.remote_addr or "")
        except (Forbidden, TooMany) as error:
            problem, status = str(error), 429 if isinstance(error, TooMany) else 401
        else:
            login_user(_Visitor(tokens.open_session(user_id)))
            return redirect(_destination(), 303)
    return render_template("login.html", problem=problem, has_users=users.any_users()), status


@blueprint.post("/logout")
def sign_out() -> ResponseReturnValue:
    if current_user.is_authenticated:
        tokens.close_session(current_user.id)
        logout_user()
    return redirect("/login", 303)


def _visitor(secret: str) -> _Visitor | None:
    holder = tokens.holder("session", secret)
    return _Visitor(secret, holder) if holder else None


def _destination() -> str:
    """Only a path of our own. Browsers read //host and /\\host as other sites."""
    wanted = request.args.get("next", "")
    return wanted if re.fullmatch(r"/(?!/)[!-\[\]-~]*", wanted) else "/"


def _check_encrypted() -> None:
    origin = urlsplit(request.origin or "")
    if origin.scheme == "http" and origin.hostname not in LOOPBACK:
        raise Forbidden("Signing in needs HTTPS: a browser keeps no secure cookie without it.")


@as_admin()
def _cookie_key() -> str:
    with store().writing("secrets") as session:
        if (row := session.get(SecretRow, "cookies")) is None:
            session.add(row := SecretRow(name="cookies", value=new_secret()[0]))
        return row.value
