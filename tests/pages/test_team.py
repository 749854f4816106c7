"""A shared server, as the Procfile runs it: accounts, roles and guests in Chromium."""

import pytest
import requests
from playwright.sync_api import expect

from harness.browsers import choose, copied_link, serious_findings, settle
from harness.files import four_appliances, write_table
from harness.stores import import_file
from harness.team_server import PASSWORD
from harness.workers import Gunicorn
from services.access import passwords, tokens, users
from tests.pages.dialogs import answer, question


@pytest.fixture
def site(browser, sqlite_store, tmp_path):
    run = import_file(write_table(tmp_path / "a.parquet", four_appliances()), "Elm Row")
    users.add_user("ops", "admin", PASSWORD)
    web = Gunicorn(tmp_path)
    yield web.url, run
    web.kill()


def sign_in(page, name):
    page.get_by_label("User name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


def test_an_admin_shares_with_a_colleague_and_a_guest(site, new_page, faults):
    url, run = site
    admin, viewer, guest = new_page(), new_page(), new_page()
    admin.goto(f"{url}/team")
    assert serious_findings(admin) == []
    sign_in(admin, "ops")
    admin.get_by_label("User name").fill("manager")
    choose(admin, "Role", "viewer")
    admin.get_by_label("First password").fill(PASSWORD)
    admin.keyboard.press("Enter")
    expect(admin.get_by_text("2 accounts")).to_be_visible()
    assert serious_findings(admin) == []

    admin.goto(f"{url}/houses/{run.house_id}/rules?hour=21&days=weekdays&tab=same-hour")
    finding = "At 21–22 h, when the tv is on, the lamp is also on: 27 of 27 days."
    viewer.goto(copied_link(admin))
    sign_in(viewer, "manager")
    expect(viewer.locator(".finding .claim")).to_have_text(finding)
    expect(viewer.get_by_role("link", name="Account")).to_be_visible()
    for name in ("Save view", "Share", "Team"):
        expect(viewer.get_by_text(name, exact=True)).to_have_count(0)

    admin.get_by_role("button", name="Share").click()
    admin.get_by_role("button", name="Make a guest link").click()
    guest.goto(admin.locator(".secret").inner_text())
    expect(guest.locator(".finding .claim")).to_have_text(finding)
    settle(guest)
    expect(guest.locator("#side-bar a")).to_have_count(0)

    admin.get_by_role("link", name="Links").click()
    admin.get_by_role("button", name="Withdraw").click()
    answer(admin, "Withdraw this guest link?", "Withdraw")
    expect(admin.get_by_text("For guests")).to_have_count(0)
    assert faults == []
    guest.get_by_text("Matrix", exact=True).click()
    expect(guest.get_by_text("has been withdrawn")).to_be_visible()
    guest.reload()
    expect(guest.get_by_role("heading", name="This link has ended")).to_be_visible()
    guest.close()
    faults.clear()  # The browser logs each refusal.

    admin.get_by_role("link", name="Team").click()
    did = ["withdrew link", "shared", "shared", "added user", "added user", "uploaded"]
    expect(admin.locator('#team-log .ag-row [col-id="action"]')).to_have_text(did)

    viewer.get_by_role("link", name="Account").click()
    viewer.get_by_role("button", name="Make a token").click()
    assert serious_findings(viewer) == []
    token = {"Authorization": f"Bearer {viewer.locator('.secret').inner_text()}"}
    assert (
        requests.get(f"{url}/api/v1/houses", headers=token).json()["houses"][0]["name"] == "Elm Row"
    )
    viewer.get_by_role("button", name="Revoke").click()
    answer(viewer, "Revoke the token “API token”?", "Revoke for good")
    expect(viewer.get_by_role("button", name="Revoke")).to_have_count(0)
    assert requests.get(f"{url}/api/v1/houses", headers=token).status_code == 401
    viewer.get_by_role("button", name="Sign out").click()
    viewer.wait_for_url("**/login")


def manage(page, name):
    page.get_by_text("Reset a password, or remove a user").click()
    choose(page, "User", name)


def test_an_admin_is_told_what_a_reset_or_a_removal_would_end(site, page):
    users.add_user("feed", "analyst", PASSWORD)
    token = tokens.new_api_token("<b>Nightly</b>", "feed")
    page.goto(f"{site[0]}/account")
    sign_in(page, "ops")
    page.get_by_role("link", name="Team").click()
    manage(page, "feed")
    page.get_by_label("Their new password").fill("another long password")
    page.get_by_role("button", name="Set password").click()
    asked = "Change the password of feed?"
    expect(question(page, asked)).to_contain_text("1 API token: “<b>Nightly</b>”")
    page.get_by_label("Keep the API tokens working").check()
    answer(page, asked, "Change the password")
    expect(page.locator("#team-log")).to_contain_text("changed password")
    assert passwords.check_password("feed", "another long password", "here")
    assert tokens.holder("api", token)

    manage(page, "feed")
    page.get_by_role("button", name="Remove user").dblclick()
    expect(question(page, "Remove feed?")).to_contain_text("0 guest links and 1 API token.")
    page.go_back()
    expect(page.get_by_role("heading", name="Account", exact=True)).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert tokens.holder("api", token)
    page.go_forward()
    manage(page, "feed")
    page.get_by_role("button", name="Remove user").click()
    answer(page, "Remove feed?", "Remove for good")
    expect(page.get_by_text("1 account", exact=True)).to_be_visible()
    expect(page.locator(".mantine-Notification-root", has_text="no user")).to_have_count(0)
    assert tokens.holder("api", token) is None


def test_changing_ones_own_password_asks_about_tokens(site, page, faults):
    token = tokens.new_api_token("Nightly", "ops")
    page.goto(f"{site[0]}/account")
    sign_in(page, "ops")
    page.get_by_label("Present password").fill(PASSWORD)
    page.get_by_label("New password").fill("another long password")
    page.keyboard.press("Enter")
    asked, keep = "Change the password of ops?", page.get_by_label("Keep the API tokens working")
    keep.check()
    answer(page, asked, "Cancel")
    assert passwords.check_password("ops", PASSWORD, "here")
    page.get_by_role("button", name="Change password").click()
    expect(keep).not_to_be_checked()
    answer(page, asked, "Change the password")
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    assert tokens.holder("api", token) is None
    # The browser logs the ended session's refusal, and Dash then reads its body twice.
    faults[:] = [each for each in faults if "401" not in each and "already read" not in each]
