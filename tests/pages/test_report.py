"""The report in Chromium, on screen and as it would be printed."""

import re

import pytest
from playwright.sync_api import expect

from harness.browsers import settle
from harness.files import laundry, write_table

LETTER_HEIGHT = (279.4 - 2 * 14) / 25.4 * 96  # pixels within the margins; A4 is taller
A4_WIDTH = (210 - 2 * 14) / 25.4 * 96  # and Letter is wider

# A PDF is hard to look into, but columns break by the same rules as its sheets.
PARTED = """(height) => {
    const { style } = document.querySelector(".report");
    style.cssText = `height: ${height}px; width: 680px; columns: 680px; column-fill: auto`;
    const left = (each) => Math.round(each.getBoundingClientRect().left);
    return [...document.querySelectorAll(".report section:has(h2) > :nth-child(2) > .chart")]
        .map((chart) => [chart, chart.closest("section").querySelector("h2")])
        .filter(([chart, heading]) => left(chart) !== left(heading))
        .map(([, heading]) => heading.textContent);
}"""


def test_it_tells_what_the_other_pages_find_under_the_links_plan(page, server, tmp_path):
    run = server.add(write_table(tmp_path / "a.parquet", laundry()), "Reported")
    page.goto(server.address(run, "flexibility", "?peak=08:00&classes=washer:fixed"))
    answer = page.locator("#flexibility-answer .answer").inner_text()
    page.get_by_role("link", name="Report with this plan").click()
    report = page.locator(".report")
    expect(report).to_contain_text(answer)
    expect(report).to_contain_text("Dryer’s uses start within 2 h of the Washer: 42 of 42")
    expect(report).to_contain_text("No clear link. Still, 1 follow-on rule ties")
    expect(report).to_contain_text("a peak from 08:00 to 11:00")
    expect(report).to_contain_text("The metered load is expected to peak at")
    expect(report).to_contain_text("had 80,640 rows, of which 0 were skipped")
    expect(report.locator("tr", has_text="Dryer")).to_contain_text("waits up to 4 h")
    pinned = page.locator("#report-link").inner_text()
    assert pinned.startswith(server.address(run, "report", f"?run={run.id}&"))
    for setting in ("peak=08:00", "classes=*:fixed,dryer:schedulable:240", "q=0.05", "m=5"):
        assert f"&{setting}&" in pinned
    page.evaluate("() => { window.print = () => (window.printed = document.title) }")
    page.get_by_role("button", name="Print or save as PDF").click()
    expect(page).to_have_title("Report · Coload")
    page.wait_for_timeout(100)
    assert page.evaluate("window.printed") == "Reported report"


@pytest.mark.parametrize(("house", "most_pages"), [("four", 5), ("fifty-two", 12)])
def test_it_prints_light_and_every_chart_fits_a_sheet(new_page, server, house, most_pages):
    page = new_page(color_scheme="dark")
    page.goto(server.address(server.house(house), "report"))
    expect(page.locator("#report-coverage .main-svg").first).to_be_visible()
    expect(page.locator(".report li").first).to_contain_text("times as often as by chance")
    settle(page)
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator(".report li").first).to_have_css("color", "rgb(29, 35, 48)")
    expect(page.locator("#side-bar")).to_be_hidden()
    charts = page.locator(".whole:has(.chart)").all()
    assert len(charts) >= 5
    for each in charts:
        expect(each).to_have_css("break-inside", "avoid")
        assert each.bounding_box()["height"] < LETTER_HEIGHT
        assert each.locator(".main-svg").first.bounding_box()["width"] < A4_WIDTH
    assert 3 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= most_pages
    assert page.evaluate(PARTED, LETTER_HEIGHT) == []
