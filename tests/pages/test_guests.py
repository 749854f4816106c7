"""Sharing with a guest in Chromium, on a server with accounts."""

from playwright.sync_api import expect

from harness.browsers import serious_findings, settle
from tests.pages.dialogs import answer
from tests.pages.test_rules import headline, press, slot
from tests.pages.test_team import sign_in, site  # noqa: F401

LABEL = "<b>Ann</b> & co"


def test_each_guest_gets_the_view_that_was_shared_with_them(site, new_page):  # noqa: F811
    def invite(label):
        sender.get_by_role("button", name="Share").click()
        expect(sender.get_by_label("Who is it for?")).to_have_value("")
        expect(sender.locator(".secret")).to_have_count(0)
        sender.get_by_label("Who is it for?").fill(label)
        sender.get_by_role("button", name="Make a guest link").click()
        return sender.locator(".secret").inner_text()

    url, run = site
    sender, guest = new_page(), new_page()
    sender.goto(f"{url}/houses/{run.house_id}/rules?days=weekdays&when=tv")
    sign_in(sender, "ops")
    wide = invite(LABEL)
    headline(sender).click()
    slot(sender, "21–22 h").click()
    expect(headline(sender)).to_contain_text("1 proven rule at 21–22 h")
    narrow = invite("Bo")

    guest.goto(f"{narrow}?utm_source=x&hour=20&when=lamp")
    expect(headline(guest)).to_contain_text("1 proven rule at 21–22 h")
    expect(slot(guest, "20–21 h")).to_be_disabled()
    guest.keyboard.press("ArrowLeft")
    expect(slot(guest, "21–22 h")).to_have_attribute("aria-pressed", "true")
    expect(guest.get_by_text("Clear the filters")).to_have_count(0)
    settle(guest)
    assert serious_findings(guest) == []

    guest.goto(wide)
    slot(guest, "20–21 h").click()
    guest.wait_for_url(f"{wide}?hour=20")
    press(guest, "Clear the filters")
    expect(headline(guest)).to_contain_text("2 proven rules,")
    guest.wait_for_url(wide)
    guest.close()

    sender.get_by_role("link", name="Links").click()
    row = sender.get_by_role("row", name=LABEL)
    expect(row).to_contain_text("Rules")
    expect(row).not_to_contain_text("confidence")  # It is pinned, but at its default.
    for button in ("Cancel", "Withdraw"):
        row.get_by_role("button", name="Withdraw").click()
        answer(sender, f"Withdraw the link for {LABEL}?", button)
    expect(sender.locator("tbody td:first-child")).to_have_text(["Bo"])
