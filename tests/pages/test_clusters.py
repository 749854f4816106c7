import re

import pytest
from playwright.sync_api import expect

from components.charts.figures import ACCENT, MUTED
from harness.browsers import cell, choose, copied_link, drag_line, drawn, settle
from harness.files import four_appliances, write_table
from harness.real_data import real_file


def members(page):
    return page.locator(".cluster .members")


def alone(page):
    return page.locator(".lone-appliances a")


def answer(page):
    return page.locator("#clusters-answer")


def test_the_cut_is_dragged_typed_and_shared(page, new_page, server):
    """By FTU, tv and lamp are 0 apart, and the kettle is about 1 from them."""
    page.goto(server.address(server.house("four"), "clusters", "?measure=ftu"))
    expect(answer(page)).to_contain_text("gives 2 clusters")
    expect(answer(page)).to_contain_text("This is the suggested cut")
    # The kettle has 1 at 07:00, and the tv (37 / 56)³ at two other hours.
    expect(cell(page, "clusters-merges", 1, "height")).to_have_text("1.080")

    drag_line(page, "clusters-tree", 0.5, "xaxis2")
    page.wait_for_url(re.compile(r"&cut=0\.(49|5)\d*$"))
    expect(members(page)).to_have_text([re.compile("^(tv, lamp|lamp, tv)$")])
    assert sorted(drawn(page, "clusters-tree", "data.at(-1).marker.color")) == [
        ACCENT,
        ACCENT,
        MUTED,
        MUTED,
    ]
    expect(cell(page, "clusters-merges", 1, "cluster")).to_have_text("–")
    drag_line(page, "clusters-tree", 5.1, "xaxis2")
    expect(answer(page)).to_contain_text("gives 1 cluster.")

    height, count = page.get_by_label("Cut height"), page.get_by_label("Clusters", exact=True)
    count.fill("4")
    page.wait_for_url("**/clusters?measure=ftu&k=4")
    expect(alone(page)).to_have_count(4)
    expect(height).to_have_value("")
    height.fill("1.05")
    page.wait_for_url("**/clusters?measure=ftu&cut=1.05")
    expect(count).to_have_value("")
    expect(alone(page)).to_have_count(2)
    assert drawn(page, "clusters-tree", "layout.shapes[0].x0") == 1.05

    colleague = new_page()
    colleague.goto(copied_link(page))
    expect(answer(colleague)).to_contain_text("A cut at 1.05 gives 3 clusters")
    colleague.get_by_role("link", name="Linked pairs among these").click()
    colleague.wait_for_url(re.compile(r"/rules\?run=\w+&among=(tv,lamp|lamp,tv)&tab=pairs$"))

    page.get_by_role("button", name="Use the suggested cut").click()
    page.wait_for_url("**/clusters?measure=ftu")
    expect(alone(page)).to_have_count(1)


def test_the_standard_view_its_ties_and_a_line_dragged_too_far(page, new_page, server):
    page.goto(server.address(server.house("four"), "clusters"))
    expect(answer(page)).to_contain_text("The 4 appliances form 1 cluster, and 2 stand alone.")
    expect(answer(page)).to_contain_text("0.14 kW in an hour of use, mostly 20–22 h")
    expect(page.locator(".cluster")).to_contain_text("Stable: found in 100% of resamples")

    page.get_by_label("Clusters", exact=True).fill("2")
    expect(answer(page)).to_contain_text("No height gives 2 clusters: merges tie at 1")
    colleague = new_page()
    colleague.goto(copied_link(page))
    expect(colleague.locator(".cluster, .lone-appliances li")).to_have_count(2)

    for too_far, edge in ((-0.5, 0), (1.16, 1.1)):
        for _ in range(2):  # The second time, the cut does not change.
            drag_line(page, "clusters-tree", too_far, "xaxis2")
            page.wait_for_url(f"**/clusters?cut={edge}")
            settle(page)
            assert drawn(page, "clusters-tree", "layout.shapes[0].x0") == pytest.approx(
                edge, abs=0.01
            )


def test_measure_linkage_and_days_change_the_tree(page, server):
    page.goto(server.address(server.house("sample"), "clusters", "?cut=0.5"))
    expect(answer(page)).to_contain_text("leaving out 14 away days")
    choose(page, "Measure", "Used together")
    page.wait_for_url("**/clusters?measure=together")  # The old height means nothing here.
    expect(answer(page)).to_contain_text("the same hours of the same days")
    page.get_by_text("Linkage and days").click()
    choose(page, "Linkage", "Complete")
    expect(page.locator("#clusters-merges-count")).to_have_text("24 rows")
    page.get_by_label("Keep away days").check(force=True)
    expect(answer(page)).to_contain_text("Over 364 days, including 14 away days")
    choose(page, "Season", "Winter")
    expect(answer(page)).to_contain_text("Over 90 days.")
    settings = set(page.url.partition("?")[2].split("&"))
    assert settings == {"season=winter", "away=yes", "measure=together", "linkage=complete"}
    expect(page.get_by_role("link", name="Linked pairs among these").first).to_have_attribute(
        "href", re.compile(r"rules\?season=winter&away=yes&among=.+")
    )
    page.get_by_label("First day", exact=True).fill("2025-06-01")
    expect(answer(page)).to_contain_text("Over 31 days.")
    page.get_by_label("Last day", exact=True).fill("2025-06-30")
    expect(answer(page)).to_contain_text("This record has no winter days in the chosen dates")
    expect(page.locator("#clusters-tree")).to_be_hidden()


def test_the_papers_view_gives_the_papers_clusters(page, server):
    path = real_file("ukdale/house_3_hourly_states.csv")
    page.goto(server.address(server.add(path, "House 3", timezone="Etc/GMT-2"), "clusters"))
    settle(page)
    page.get_by_text("Paper’s view", exact=True).click()
    for row, height in enumerate(["0.682", "1.918", "4.238"]):
        expect(cell(page, "clusters-merges", row, "height")).to_have_text(height)
    page.get_by_label("Cut height").fill("1")
    expect(members(page)).to_have_text(["electric_heater, kettle"])
    drag_line(page, "clusters-tree", 2.2, "xaxis2")
    expect(members(page)).to_have_text(["electric_heater, kettle, projector"])


def test_one_and_two_appliances(page, server, tmp_path):
    series = four_appliances(7)
    pair = {"<b>x</b>": series["tv"], "%{x}": series["kettle"]}
    two = server.add(write_table(tmp_path / "two.csv", pair), "Two")
    page.goto(server.address(two, "clusters"))
    expect(answer(page)).to_contain_text("Each of the 2 appliances stands alone")
    expect(page.locator("#clusters-tree .ytick")).to_have_text(list(pair))
    one = server.add(write_table(tmp_path / "one.csv", {"tv": series["tv"]}), "One")
    page.goto(server.address(one, "clusters"))
    expect(page.locator(".empty")).to_contain_text("has only one")
