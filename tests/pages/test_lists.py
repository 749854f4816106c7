import re

from playwright.sync_api import expect

from benchmarks.fleet_copies import copy_houses
from harness.browsers import choose, settle
from harness.files import four_appliances, write_table
from harness.fleets import write_fleet
from harness.many_jobs import add_summary_jobs
from harness.workers import ended, staged
from services.houses.catalog import find_house
from services.houses.tags import change_tags
from services.intake.imports import request_survey
from services.intake.pending import discard, plan_of
from services.intake.plans import ImportPlan
from services.jobs.records import get_job


def test_many_houses_and_jobs_are_searched_and_paged_at_the_server(own_server, page, tmp_path):
    own_server.add(write_fleet(tmp_path / "one.parquet", 1, range(3)), "First")
    with own_server.store():
        copy_houses(130)
        change_tags([last := find_house("Home 100129")], ["Feeder 7"])
        add_summary_jobs(["failed"])
        many = write_fleet(tmp_path / "many.parquet", range(500, 600), range(2), "meters")
        survey = ended(request_survey([staged(many)], ImportPlan()))

    page.goto(f"{own_server.url}/?page=6")
    expect(page.locator(".house-list a")).to_have_count(10)
    page.get_by_placeholder("Find a house").fill("home")
    page.wait_for_url("**/?name=home")
    page.get_by_placeholder("Find a house").fill("FEEDER")
    expect(page.locator(".house-list a")).to_contain_text(["100129 · Feeder 7"])

    switcher = page.get_by_placeholder("Open a house")
    switcher.click()
    expect(page.get_by_role("option").last).to_have_text("Type to find 80 more")
    switcher.press_sequentially("feeder 7", delay=40)
    expect(page.get_by_role("option")).to_have_text(["Home 100129"])
    page.get_by_role("option").click()
    page.wait_for_url(f"**/houses/{last}/overview")
    settle(page)
    expect(switcher).to_have_value("Home 100129")
    switcher.click()
    switcher.fill("100128")
    expect(page.get_by_role("option")).to_have_text(["Home 100128"])
    expect(switcher).to_have_value("100128")

    page.goto(f"{own_server.url}/jobs")
    page.get_by_label("Pages of failed jobs").get_by_role("button", name="7").click()
    page.wait_for_url("**/jobs?failed=7")
    expect(page.locator("#jobs-failed tbody tr")).to_have_count(9)
    page.get_by_placeholder("Find a job or a house").fill("feeder")
    page.wait_for_url("**/jobs?find=feeder")
    expect(page.locator(".jobs tbody tr")).to_contain_text(["Summary for Home 100129"])

    page.goto(f"{own_server.url}/imports/{survey.id}")
    which = page.get_by_label("Houses to import").and_(page.locator("input"))
    which.press_sequentially("599", delay=40)
    page.get_by_role("option", name="100599").click()
    which.fill("598")
    expect(page.get_by_role("option")).to_have_text(["100598"])
    expect(page.get_by_text("100599", exact=True)).to_be_visible()


def test_a_long_review_keeps_the_corrections_of_its_other_pages(page, server, tmp_path):
    tv = four_appliances(2)["tv"]
    wide = write_table(tmp_path / "wide.csv", {f"plug {n}": tv + n for n in range(65)})
    with server.store():
        survey = ended(request_survey([staged(wide)], ImportPlan()))
    page.goto(f"{server.url}/imports/{survey.id}")
    names = page.get_by_label(re.compile("^Name of plug"))
    expect(names).to_have_count(60)
    names.nth(3).fill("Telly")
    page.get_by_label("Pages of channels").get_by_role("button", name="2").click()
    expect(names).to_have_count(5)
    page.get_by_label("Use plug 64").uncheck()
    page.get_by_placeholder("Find a channel").fill("TELLY")
    expect(names).to_have_count(1)
    page.get_by_text("Correct how the files are read").click()
    choose(page, "Decimal mark", "Point")
    page.wait_for_url(lambda url: survey.id not in url)
    with server.store():
        again = ended(get_job(page.url.rpartition("/")[2]))
        choices = plan_of(again).choices
        discard(again)
    assert list(choices.names.values()) == ["Telly"]
    assert [each.split(" (")[0] for each in choices.leave_out] == ["plug 64"]
