import re

import pytest


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "127.0.0.1:8050", "Origin": "http://127.0.0.1:8050"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "http://localhost:9999"}, 403),
        ({"Origin": "null"}, 403),
        ({"X-Forwarded-For": "192.0.2.1"}, 403),
        ({"Forwarded": "for=192.0.2.1"}, 403),
    ],
)
def test_the_local_command_answers_only_this_computer(client, headers, status):
    assert client.get("/", headers=headers).status_code == status


@pytest.mark.parametrize(
    "headers", [{"Origin": "https://elsewhere.example"}, {"Sec-Fetch-Site": "same-site"}]
)
def test_another_site_cannot_use_a_session(sqlite_store, signed_in, headers):
    analyst, size = signed_in("analyst"), {"Upload-Length": 1}
    assert analyst.post("/uploads", headers=size | headers).status_code == 403
    assert analyst.post("/uploads", headers=size).status_code == 201


def test_answers_carry_a_policy_and_are_not_stored(sqlite_store, signed_in):
    headers = signed_in("viewer").get("/", base_url="https://localhost").headers
    scripts = next(p for p in headers["Content-Security-Policy"].split("; ") if "script-src" in p)
    assert "unsafe" not in scripts and "'sha256-" in scripts
    assert headers["Cache-Control"] == "no-store" and "Strict-Transport-Security" in headers


def test_no_callback_replaces_another(client):
    """Two with no output and the same inputs get one id, and Dash says nothing."""
    client.get("/")
    ids = [each["output"] for each in client.get("/_dash-dependencies").json]
    assert len(ids) == len(set(ids))


def test_only_dated_assets_are_kept_by_browsers(client):
    kept = {
        path: client.get(path).cache_control.max_age or 0
        for path in ("/assets/theme.css?m=1", "/assets/theme.css", "/assets/none.css?m=1", "/?m=1")
    }
    assert [path for path, seconds in kept.items() if seconds] == ["/assets/theme.css?m=1"]


def test_the_bundles_that_a_page_fetches_early_exist(client):
    early = re.findall(r'rel="preload"[^>]* href="([^"]+)"', client.get("/houses/any/rules").text)
    answers = [client.get(path) for path in early]
    assert {each.status_code for each in answers} == {200}
    assert answers[0].text.startswith("//# allFunctionsCalledOnLoad\n")
    assert "preload" not in client.get("/jobs").text


def test_an_ended_guest_link_says_so_to_somebody_signed_in_too(sqlite_store, app, signed_in):
    for visitor in (app.test_client(), signed_in("analyst")):
        answer = visitor.get("/shared/withdrawn")
        assert answer.status_code == 404 and "This link has ended" in answer.text
