"""Follow-on rules in Chromium: 56 washes, of which 42 are dried 40 minutes later."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from harness.browsers import choose, copied_link, settle
from harness.files import laundry, write_table
from services.sharing.links import new_guest_link
from services.views.rules.query import RulesQuery
from tests.pages.test_rules import cell, click_point

SENTENCE = "100% of the Dryer’s uses start within 2 h of the Washer: 42 of 42. By chance, "


@pytest.fixture(scope="module")
def run(server):
    return server.add(write_table(server.folder / "laundry.parquet", laundry()), "Laundry")


def test_from_the_tab_through_the_controls_to_a_failed_day(page, server, run):
    found = page.locator("#rules-follow-on")
    page.goto(server.address(run, "rules"))
    page.get_by_role("tab", name="Follow-on").click()
    expect(found).to_contain_text(SENTENCE)
    expect(found).to_contain_text(
        "42 of the Washer’s 56 uses are followed · typically 40 min after"
    )
    expect(page.locator("#rules-linked")).to_be_hidden()
    expect(cell(page, 0, "antecedent_share", "follow-table")).to_have_text("75%")

    page.get_by_text("Timing and limits").click()
    page.get_by_label("Within").fill("30")
    expect(found.locator(".headline")).to_have_text("No proven follow-on rule")
    page.get_by_label("Within").fill("45")
    page.get_by_text("Choose the days").click()
    choose(page, "Days", "Weekdays")
    expect(found).to_contain_text("within 45 min of the Washer: 30 of 30")
    assert page.url.endswith("?days=weekdays&delay=45&tab=follow-on")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    [row] = pd.read_csv(download.value.path()).to_dict("records")
    assert (row["antecedent"], row["following"], row["antecedent_activations"]) == (
        "Washer",
        30,
        40,
    )
    page.get_by_label("Shortest use").fill("55")
    expect(found.locator(".headline")).to_have_text("No proven follow-on rule")
    page.get_by_label("Longest pause").fill("5")
    page.wait_for_url("**pause=5*")
    found.get_by_role("button", name="Show the weaker ones").click()
    expect(found.locator(".headline")).to_have_text("No follow-on rule")
    expect(page.get_by_role("switch", name="Unproven too")).to_be_checked()
    assert page.url.endswith("&pause=5&shortest=55&share=0&times=1&unproven=yes&tab=follow-on")
    found.get_by_role("button", name="Clear the filters").click()
    expect(found).to_contain_text(SENTENCE)
    link = copied_link(page)
    assert link == server.address(run, "rules", RulesQuery(tab="follow-on").pinned(run.id))

    cell(page, 0, "chance", "follow-table").click()
    drawer, day = page.get_by_role("dialog"), page.locator("#rules-follow-day")
    expect(drawer).to_contain_text("42 of 42. 95% interval: 92% to 100%")
    expect(drawer).to_contain_text("Washer ran, and Dryer did not follow (14 days)")
    expect(day).to_have_text("Sunday 25 Feb 2024: Every use of Dryer followed Washer")
    drawer.get_by_role("button", name="A day apart").click()
    expect(day).to_have_text("Thursday 22 Feb 2024: Washer ran, and Dryer did not follow")
    click_point(page, "follow-calendar", "2024-01-03")
    expect(day).to_have_text("Wednesday 3 Jan 2024: Every use of Dryer followed Washer")
    assert page.url.endswith("?tab=follow-on&follow=washer,dryer&day=2024-01-03")
    page.reload()
    expect(day).to_have_text("Wednesday 3 Jan 2024: Every use of Dryer followed Washer")
    drawer.get_by_role("button", name="The other way round").click()
    expect(drawer.locator(".answer")).to_contain_text("No use of the Washer starts within 2 h")
    drawer.get_by_label("Close the evidence").click()
    page.wait_for_url("**/rules?tab=follow-on")


def test_a_guest_gets_this_tab_with_totals_but_no_single_days(page, server, run):
    with server.store():
        path = new_guest_link(run, RulesQuery(tab="follow-on"), 7)
    page.goto(server.url + path)
    expect(page.locator("#rules-follow-on")).to_contain_text(SENTENCE)
    cell(page, 0, "chance", "follow-table").click()
    expect(page.get_by_role("dialog")).to_contain_text("42 of 42. 95% interval: 92% to 100%")
    settle(page)
    expect(page.locator("#side-bar")).to_be_hidden()
    for text in ("Hourly rules", "Matrix", "Within", "Day by day", "The other way round", "CSV"):
        expect(page.get_by_text(text, exact=True)).to_have_count(0)
