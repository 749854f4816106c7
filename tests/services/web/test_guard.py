import pytest


@pytest.mark.parametrize("path", ["/", "/_dash-layout", "/_dash-update-component", "/uploads"])
def test_a_shared_server_shows_nothing(shared_client, path):
    assert {shared_client.get(path).status_code, shared_client.post(path).status_code} == {403}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "127.0.0.1:8050", "Origin": "http://127.0.0.1:8050"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "http://localhost:9999"}, 403),
        ({"X-Forwarded-For": "192.0.2.1"}, 403),
        ({"Forwarded": "for=192.0.2.1"}, 403),
    ],
)
def test_the_local_command_answers_only_this_computer(client, headers, status):
    assert client.get("/", headers=headers).status_code == status
