import pytest
from argon2 import PasswordHasher, profiles

from services.access import users
from services.web.guard import LOCAL

PASSWORD = "a long enough password"


@pytest.fixture
def app(monkeypatch):
    """The Flask app as gunicorn serves it."""
    from app import server

    monkeypatch.setattr(users, "hasher", PasswordHasher.from_parameters(profiles.CHEAPEST))
    monkeypatch.setitem(server.config, "SECRET_KEY", None)
    return server


@pytest.fixture
def client(app, monkeypatch):
    """A client of the app as the local command serves it."""
    monkeypatch.setitem(app.config, LOCAL, True)
    return app.test_client()


@pytest.fixture
def signed_in(app):
    """Makes a user of a role, named after it, and gives a client that is signed in as them."""

    def sign_in(role):
        users.add_user(f"the.{role}", role, PASSWORD)
        client = app.test_client()
        form = {"name": f"the.{role}", "password": PASSWORD}
        assert client.post("/login", data=form).status_code == 303
        return client

    return sign_in
