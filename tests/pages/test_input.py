"""What is typed and clicked is neither lost nor changed, however slow the server is."""

import re

import pytest
from playwright.sync_api import expect

from harness.browsers import cell, choose, drag_line, drawn, held_answers, settle
from harness.files import laundry, write_table
from harness.servers import ROOT
from harness.workers import until
from services.sharing.saved_views import saved_views
from tests.pages.dialogs import answer


def type_slowly(page, box, *pieces):
    """Replace a box's text, and let the page follow after each piece."""
    box.fill("")
    for count in range(len(pieces) + 1):
        page.keyboard.type("".join(pieces[count - 1 : count]))
        page.wait_for_timeout(650)
        settle(page)
        expect(box).to_have_value("".join(pieces[:count]), timeout=1)


def test_no_page_makes_a_number_or_date_box_of_its_own():
    sources = [*ROOT.glob("pages/**/*.py"), *ROOT.glob("components/**/*.py")]
    own = re.compile(r'NumberInput|DateInput|type="number"')
    assert sources
    assert [each.name for each in sources if own.search(each.read_text())] == []


def test_a_box_keeps_what_is_typed_or_says_why_it_cannot_be_used(page, server):
    page.goto(server.address(server.house("four"), "rules", "?tab=same-hour&lift=1.2"))
    lift, q = page.get_by_label("Lift, at least"), page.get_by_label("q-value, at most")
    type_slowly(page, lift, "1.", "5")
    type_slowly(page, q, "0.0", "1")
    page.wait_for_url("**/rules?lift=1.5&q=0.01")

    page.get_by_text("Choose the days").click()
    first, last = page.get_by_label("First day"), page.get_by_label("Last day")
    day = first.get_attribute("placeholder")
    for box, text, why in [
        (lift, "1,5", "Use no comma"),
        (q, "7", "The most is 1."),
        (first, f"{day[:4]}-02-31", "Not a date"),
        (last, "1999-01-01", f"Give a day from {day}"),
    ]:
        box.fill(text)
        box.blur()
        expect(page.get_by_text(why)).to_be_visible()
        settle(page)
        expect(box).to_have_value(text)
    assert page.url.endswith("/rules?lift=1.5&q=0.01")

    page.get_by_role("button", name="Reset these").click()
    expect(q).to_have_value("0.05")
    expect(page.get_by_text("Use no comma")).to_have_count(0)
    q.press("ArrowUp")
    page.wait_for_url("**/rules?q=0.06")

    page.get_by_label("Open the calendar").first.click()
    page.locator("[type=date]").fill(day)
    page.wait_for_url(f"**/rules?start={day}&q=0.06")
    expect(first).to_have_value(day)
    expect(page.get_by_text("Not a date")).to_have_count(0)


def test_what_the_server_refuses_stays_in_its_box(page, server):
    page.goto(server.address(server.house("four"), "clusters", "?peak_days=highest:5"))
    hours = page.get_by_label("Lasts (hours)")
    hours.fill("1.3")
    hours.blur()
    expect(page.locator(".box", has=hours)).to_contain_text("cannot be used")
    settle(page)
    expect(hours).to_have_value("1.3")
    assert page.url.endswith("/clusters?peak_days=highest:5")


def test_no_click_is_dropped_and_back_retraces_tabs_and_evidence(page, server):
    page.goto(server.address(server.house("four"), "rules"))
    tab = page.get_by_role("tab", name="Hourly rules")
    tab.click()
    settle(page)
    page.get_by_text("Choose the days").click()
    entries = page.evaluate("history.length")
    with held_answers(page):
        page.locator(".slot").nth(21).click()
        page.locator('#rules-table .ag-header-cell[col-id="lift"]').click()
        page.get_by_text("Keep away days").click()
    assert sorted(page.url.partition("?")[2].split("&")) == [
        "away=yes",
        "hour=21",
        "sort=-lift",
    ]
    expect(page.locator('#rules-table .ag-cell[col-id="hour"]')).to_have_text(
        [re.compile("^21")] * 2
    )
    expect(page.get_by_label("Keep away days")).to_be_checked()
    assert page.evaluate("history.length") == entries

    listed, evidence = page.url, page.get_by_role("dialog", name="Evidence")
    cell(page, "rules-table", "tv,lamp,21", "lift").click()
    expect(evidence).to_be_visible()
    page.go_back()
    expect(evidence).to_be_hidden()
    assert page.url == listed
    page.go_back()
    expect(page.get_by_role("tab", name="Linked pairs")).to_have_attribute("aria-selected", "true")
    expect(page.get_by_label("Keep away days")).not_to_be_checked()
    page.go_forward()
    page.go_forward()
    expect(evidence).to_contain_text("At 21–22 h")

    with held_answers(page):  # The two cancel out, so the link does not change.
        page.get_by_label("Close the evidence").locator("visible=true").click()
        cell(page, "rules-table", "tv,lamp,21", "lift").click()
    expect(evidence).to_be_visible()
    page.reload()
    expect(evidence).to_be_visible()
    page.go_back()
    expect(evidence).to_be_hidden()
    expect(tab).to_have_attribute("aria-selected", "true")


def test_what_is_passed_on_straight_after_a_change_holds_it(page, server, tmp_path):
    def press(name):
        page.get_by_role("button", name=name, exact=True).first.click()

    def copied():
        link = until(lambda: page.evaluate("navigator.clipboard.readText()"), seconds=30)
        page.evaluate("navigator.clipboard.writeText('')")
        return link

    run = server.add(write_table(tmp_path / "a.parquet", laundry(14)), "Passed on")
    page.goto(server.address(run, "clusters"))
    with held_answers(page, "relayoutData"):
        drag_line(page, "clusters-tree", -0.1, "xaxis2")
        press("Copy link")
        press("Save view")
        page.get_by_label("Name this view").fill("Uncut")
        page.keyboard.press("Enter")
    assert "&cut=0&" in copied()
    expect(page.get_by_text("Saved.")).to_be_visible()
    with server.store():
        [saved] = saved_views(run)
    assert "&cut=0&" in saved.link

    page.goto(server.address(run, "flexibility"))
    page.get_by_text("The simulation, day by day").click()
    press("Edit prices")
    page.get_by_label("Name", exact=True).fill("Passed on")
    page.get_by_label("Currency").fill("£")
    with page.expect_download() as download, held_answers(page, "tariff-save"):
        press("Save tariff")
        page.keyboard.press("Escape")
        press("Copy link")
        page.locator("#flexibility-days-csv").click()
    tariff = page.url.partition("?tariff=")[2]
    assert tariff and f"&tariff={tariff}" in copied()
    assert f"tariff-{tariff}" in download.value.suggested_filename
    press("Edit prices")
    press("Delete tariff")  # All houses share the list.
    answer(page, "Delete the tariff “Passed on”?", "Delete it")

    page.on("dialog", lambda unsaved: unsaved.accept())
    with held_answers(page):
        choose(page, "Class of Dryer", "Fixed")
        page.get_by_role("link", name="Report with this plan").click()
    page.wait_for_url("**/report?classes=dryer:fixed")


def test_two_quick_steps_are_two_steps(page, server):
    page.goto(server.address(server.house("four"), "overview"))
    zoom_in = page.get_by_role("button", name="Zoom in", exact=True).first
    settle(page)
    for _ in range(2):
        zoom_in.click()
        settle(page)
    twice = page.url, drawn(page, "overview-trace", "layout.xaxis.range")
    page.goto(server.address(server.house("four"), "overview"))
    with held_answers(page):
        zoom_in.dblclick()
    assert (page.url, drawn(page, "overview-trace", "layout.xaxis.range")) == twice


@pytest.mark.parametrize(
    ("name", "graph"), [("clusters", "clusters-tree"), ("appliances", "appliances-histogram")]
)
def test_a_line_cannot_be_dragged_out_of_sight(page, server, name, graph):
    page.goto(server.address(server.house("four"), name))
    settle(page)
    chart, line = page.locator(f"#{graph}"), page.locator(f"#{graph} .shapelayer path").last
    chart.scroll_into_view_if_needed()
    for x, y in (1, 1), (1, 899):
        box = chart.bounding_box()
        start = line.bounding_box()
        page.mouse.move(start["x"] + start["width"] / 2, box["y"] + box["height"] / 2)
        page.mouse.down()
        page.mouse.move(x, y, steps=3)
        with page.expect_response("**/_dash-update-component*"):
            page.mouse.up()
        assert drawn(page, graph, "layout.shapes[0].x0") == 0
