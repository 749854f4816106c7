from datetime import timedelta

import pytest
from sqlalchemy import update

from db.models import LoginRow, TokenRow, now
from harness.files import four_appliances, write_table
from harness.stores import import_file
from services.access import audit, tokens, users
from services.errors import Conflict
from services.runtime.actor import Actor, Level, acting_as
from services.sharing import links
from services.views.query import ViewQuery
from tests.services.web.conftest import PASSWORD


def attempt(client, password=PASSWORD, name="ops", url="/login", address="192.0.2.1", **options):
    form = {"name": name, "password": password}
    return client.post(url, data=form, environ_base={"REMOTE_ADDR": address}, **options)


def test_with_no_account_the_server_says_how_to_make_one(sqlite_store, app):
    page = app.test_client().get("/", follow_redirects=True)
    assert "coload users add" in page.text and "<form" not in page.text


def test_a_link_survives_the_login_page_and_the_cookie_is_secure(store, app):
    users.add_user("Ops", "viewer", PASSWORD)
    client, link = app.test_client(), "/houses/abc/rules?hour=22-2&with=tv,lamp&name=a%26b"
    response = attempt(client, name=" OPS ", url=client.get(link).location)
    assert response.location == link and client.get(link).status_code == 200
    cookie = response.headers["Set-Cookie"]
    assert all(part in cookie for part in ("__Host-", "Secure", "HttpOnly", "SameSite=Lax"))


@pytest.mark.parametrize("target", ["//x.example", "https://x.example", "/%5Cx.example", "/%09/x"])
def test_the_login_page_sends_nobody_elsewhere(sqlite_store, app, target):
    users.add_user("ops", "viewer", PASSWORD)
    assert attempt(app.test_client(), url=f"/login?next={target}").location == "/"


def test_guessing_is_limited_without_locking_the_user_out(store, app):
    users.add_user("ops", "viewer", PASSWORD)
    client = app.test_client()
    assert [attempt(client, "wrong").status_code for _ in range(6)] == [401] * 5 + [429]
    assert attempt(client).status_code == 429
    assert attempt(client, address="192.0.2.2").status_code == 303
    with store.writing() as session:
        session.execute(update(LoginRow).values(at=now() - timedelta(minutes=16)))
    assert attempt(client).status_code == 303


def test_a_new_password_lifts_only_its_own_users_lockout(store, app):
    client = app.test_client()
    for name in ("ops", "other"):
        users.add_user(name, "viewer", PASSWORD)
        assert [attempt(client, "wrong", name).status_code for _ in range(6)][-1] == 429
    users.set_password("OPS", "another long password")
    assert attempt(client, "another long password").status_code == 303
    assert attempt(client, name="other").status_code == 429


@pytest.mark.parametrize("keep", [True, False])
def test_a_new_password_ends_api_tokens_only_when_told_to(sqlite_store, signed_in, keep):
    viewer, token = signed_in("viewer"), tokens.new_api_token("Nightly", "the.viewer")
    with pytest.raises(users.HasTokens):
        users.set_password("the.viewer", "another long password")
    assert viewer.get("/").status_code == 200 and tokens.holder("api", token)
    assert users.set_password("the.viewer", "another long password", keep) == ["Nightly"]
    assert viewer.get("/").status_code == 302
    assert (tokens.holder("api", token) is not None) == keep
    assert ("revoked API token" in [each.action for each in audit.entries()]) != keep


def test_an_unknown_name_and_a_wrong_password_look_alike(sqlite_store, app):
    users.add_user("ops", "viewer", PASSWORD)
    client = app.test_client()
    assert attempt(client, "wrong").text == attempt(client, name="spo").text.replace("spo", "ops")


def test_plain_http_is_refused_with_its_reason(sqlite_store, app):
    users.add_user("ops", "viewer", PASSWORD)
    site = {"base_url": "http://coload.example", "headers": {"Origin": "http://coload.example"}}
    assert "needs HTTPS" in attempt(app.test_client(), **site).text


@pytest.mark.parametrize("ending", ["sign out", "new password", "removal", "time"])
def test_a_copied_cookie_dies_with_its_session(sqlite_store, app, signed_in, ending):
    viewer, thief = signed_in("viewer"), app.test_client()
    thief.set_cookie("__Host-coload", viewer.get_cookie("__Host-coload").value)
    assert thief.get("/").status_code == 200
    if ending == "sign out":
        viewer.post("/logout")
    elif ending == "new password":
        users.set_password("the.viewer", "another long password")
    elif ending == "removal":
        users.remove_user("the.viewer")
    else:
        with sqlite_store.writing() as session:
            session.execute(update(TokenRow).values(expires_at=now()))
    assert thief.get("/").status_code == 302


def test_a_token_follows_its_users_role_and_opens_no_page(sqlite_store, app):
    users.add_user("ops", "analyst", PASSWORD)
    headers = {"Authorization": f"Bearer {tokens.new_api_token('t', 'ops')}", "Upload-Length": 1}
    client = app.test_client()
    assert client.post("/uploads", headers=headers).status_code == 201
    assert client.get("/", headers=headers).status_code == 302
    users.set_role("ops", "viewer")
    assert client.post("/uploads", headers=headers).status_code == 403
    assert [each.action for each in audit.entries()] == [
        "changed role",
        "made API token",
        "added user",
    ]


def test_the_last_admin_stays(store, app):
    users.add_user("first", "admin", PASSWORD)
    with pytest.raises(Conflict, match="only admin"):
        users.set_role("first", "viewer")
    users.add_user("second", "admin", PASSWORD)
    users.remove_user("first")
    with pytest.raises(Conflict, match="only admin"):
        users.remove_user("second")


def test_a_removed_users_guest_links_end(sqlite_store, app, tmp_path):
    run = import_file(write_table(tmp_path / "a.csv", four_appliances(days=2)))
    secrets = {}
    for name in ("leaves", "stays"):
        users.add_user(name, "analyst", PASSWORD)
        with acting_as(Actor(name, Level.ANALYST)):
            secrets[name] = links.new_guest_link(run, ViewQuery(), 7).removeprefix("/shared/")
            links.note_copied(run, name, ViewQuery())
    assert users.check_removal("leaves") == users.remove_user("leaves") == users.Holdings(1, 0)
    assert [name for name, secret in secrets.items() if links.guest_of(secret)] == ["stays"]
