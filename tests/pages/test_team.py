"""A shared server, as the Procfile runs it: accounts, roles and guests in Chromium."""

import pytest
import requests
from playwright.sync_api import expect

from harness.browsers import choose, copied_link, serious_findings, settle
from harness.files import four_appliances, write_table
from harness.stores import import_file
from harness.workers import Gunicorn
from services.access import users

PASSWORD = "a long enough password"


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

    admin.goto(f"{url}/houses/{run.house_id}/rules?hour=21&days=weekdays")
    finding = "At 21:00, when the tv is on, the lamp is also on: 27 of 27 days."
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
    expect(viewer.get_by_role("button", name="Revoke")).to_have_count(0)
    assert requests.get(f"{url}/api/v1/houses", headers=token).status_code == 401
    viewer.get_by_role("button", name="Sign out").click()
    viewer.wait_for_url("**/login")
