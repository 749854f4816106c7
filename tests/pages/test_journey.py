"""The main job from end to end, on a real house of 230 million readings."""

import re

import pytest
from playwright.sync_api import expect

from harness.browsers import cell, choose, copied_link, drag_line, upload
from harness.real_data import real_file

LONG = 180_000


@pytest.fixture(scope="module")
def plugs():
    return real_file("eco/02_plugs_csv.zip")


def test_from_a_zip_to_a_link_that_outlasts_a_restart(plugs, own_server, new_page):
    analyst = new_page()
    analyst.goto(own_server.url)
    expect(analyst.get_by_text("No houses yet")).to_be_visible()
    upload(analyst, plugs)
    expect(analyst.locator(".answer")).to_contain_text("12 channels, 1 Jun 2012", timeout=LONG)
    analyst.get_by_role("button", name="Import", exact=True).click()
    expect(analyst.locator(".stages")).to_contain_text("Reading files")
    analyst.wait_for_url("**/rules", timeout=LONG)

    expect(analyst.get_by_text("leaving out 12 away days").first).to_be_visible()
    analyst.get_by_role("button", name=re.compile("^21–22 h: ")).click()
    analyst.wait_for_url("**/rules?hour=21")
    expect(cell(analyst, "rules-pairs", "lamp,tv", "hours_together")).to_have_text("119")
    analyst.get_by_role("tab", name="Hourly rules").click()
    expect(cell(analyst, "rules-table", "lamp,tv,21", "days_together")).to_have_text("119")
    link = copied_link(analyst)

    analyst.get_by_role("link", name="Clusters").click()
    choose(analyst, "Measure", "Utility (FTU)")
    analyst.wait_for_url("**/clusters?measure=ftu")
    drag_line(analyst, "clusters-tree", 3.5, "xaxis2")
    expect(analyst.locator("#clusters-answer")).to_contain_text("gives 2 clusters")
    assert re.search(r"\?measure=ftu&cut=3\.[45]", analyst.url)
    expect(analyst.locator(".members", has_text="freezer")).to_have_text(
        re.compile("^(fridge, freezer|freezer, fridge)$")
    )

    analyst.get_by_role("link", name="Prediction").click()
    expect(analyst.locator("#prediction-winners")).to_contain_text("is best for", timeout=LONG)
    accuracy = cell(analyst, "prediction-accuracy", "(overall)", "spmm")
    expect(accuracy).to_have_text(re.compile(r"9\d\.\d\d%"))
    prediction, correct = analyst.url, accuracy.inner_text()
    analyst.close()

    own_server.stop()
    own_server.start()
    colleague = new_page()
    colleague.goto(link)
    expect(colleague.locator(".headline")).to_contain_text("at 21–22 h")
    expect(cell(colleague, "rules-table", "lamp,tv,21", "days_antecedent")).to_have_text("122")
    colleague.goto(prediction)
    expect(cell(colleague, "prediction-accuracy", "(overall)", "spmm")).to_have_text(correct)
