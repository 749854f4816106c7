"""Every page and tab of a team's server, on Postgres, as an analyst and as a viewer."""

import re

import pandas as pd
import pytest

from harness.browsers import copied_link, settle, side_bar_pages, watched_page
from harness.event_houses import changed, event_on, steady
from harness.files import four_appliances, laundry, write_table
from harness.team_server import TeamServer
from harness.workers import until
from services.houses.events import add_event
from services.houses.tags import change_tags
from services.jobs.records import list_jobs

DAYS = 28
EDITORS = '.dropzone, input[type="file"]'
PROBLEMS = '.mantine-Notification-root[style*="color-red"], .notice.problem:visible, .empty h1'
BUTTONS = 'main button[id]:enabled:visible:not([id^="mantine-"], [role="tab"], [id$="-excel"])'
"""Those that can set off a callback, which takes an id of ours. Excel is as CSV, but slower."""


@pytest.fixture(scope="module")
def team(tmp_path_factory, browser, postgres):
    started = TeamServer(tmp_path_factory.mktemp("team"), postgres.new_database(), processes=1)
    yield started
    started.stop()
    assert "Traceback" not in started.logged(), started.logged()


@pytest.fixture(scope="module")
def house(team):
    """It gives each page something to show: links, a follow-on rule, an event and models."""
    heater = changed(steady(2000, DAYS, noise=50), [event_on(23)], -1000)
    series = four_appliances(DAYS) | laundry(DAYS) | {"water heater": heater}
    run = team.add(write_table(team.folder / "a.parquet", series), "Elm Row", models=True)
    with team.store():
        change_tags([run.house_id], ["North"])
        add_event([run.house_id], "2024-01-24 17:00", "20:00")
        until(lambda: not any(job.is_active for job in list_jobs()), seconds=300)
    return run


@pytest.fixture
def page(browser, faults, team, house, role):
    opened = watched_page(browser, faults, reduced_motion="reduce")
    team.sign_in(opened, role)
    opened.goto(team.address(house, "links"))
    yield opened
    opened.context.close()


def every_tab(page):
    """Open each tab of each page, and yield where that is. None may show a problem."""
    for path in side_bar_pages(page):
        title = re.sub("^/houses/[^/]+/", "", path)
        for name in tabs_of(page, title):
            yield (place := f"{title} {name}".strip())
            assert page.locator(PROBLEMS).all_inner_texts() == [], place


def tabs_of(page, title):
    if not page.get_by_role("tab").count():
        yield ""
    if title == "prediction":  # Its tabs are behind links.
        page.get_by_role("link", name="What comes on next").click()
        page.get_by_role("tablist").wait_for()
    for name in page.get_by_role("tab").all_inner_texts():
        page.get_by_role("tab", name=name).click()
        settle(page)
        yield name


def press_each_button(page, pressed):
    for name in page.locator(BUTTONS).evaluate_all("(all) => all.map((each) => each.id)"):
        button = page.locator(f"[id='{name}']").and_(page.locator(BUTTONS))
        if name not in pressed and button.count():
            pressed.add(name)
            button.click()
            settle(page)
            assert not page.locator(".confirmation [role=dialog]").count(), name
            page.keyboard.press("Escape")


@pytest.mark.parametrize("role", ["analyst"])
def test_an_analyst_opens_every_tab_and_may_add_data(page):
    editable = {place for place in every_tab(page) if page.locator(EDITORS).count()}
    assert editable >= {"/", "data", "events", "/events"}


@pytest.mark.parametrize("role", ["viewer"])
def test_a_viewer_is_refused_nothing_that_is_offered(page, team, house):
    pressed, exports, answers = set(), [], {}
    page.on("download", lambda download: exports.append(download))
    for place in every_tab(page):
        assert not page.locator(EDITORS).count(), place
        if place != "/account":  # Its forms are a viewer's own: see test_team.py.
            press_each_button(page, pressed)
        answers[place] = " ".join(page.locator(".answer:visible").all_inner_texts())
    assert answers.keys() >= {"/portfolio Recurring links", "prediction Sweep", "rules Follow-on"}
    assert all("below its baseline" in answers[each] for each in ("events", "/events"))
    assert "expected to peak" in answers["/portfolio Tomorrow"]
    assert len(exports) >= sum(name.endswith("-csv") for name in pressed) > 10
    tables = [each.path() for each in exports if each.suggested_filename.endswith(".csv")]
    assert all(len(pd.read_csv(each).columns) > 1 for each in tables)

    page.goto(team.address(house, "rules", "?hour=21"))
    assert f"/rules?run={house.id}" in copied_link(page)
