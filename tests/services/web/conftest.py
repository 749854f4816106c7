import pytest

from services.web.guard import LOCAL


@pytest.fixture
def shared_client():
    """The app as gunicorn serves it."""
    from app import server

    return server.test_client()


@pytest.fixture
def client(shared_client, monkeypatch):
    """The app as the local command serves it."""
    monkeypatch.setitem(shared_client.application.config, LOCAL, True)
    return shared_client
