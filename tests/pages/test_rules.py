"""The Rules page in Chromium. In the house "four", the tv and the lamp share 37 of 56 evenings."""

import re

import numpy as np
from playwright.sync_api import expect

from harness.browsers import choose, copied_link, serious_findings, settle
from harness.files import four_appliances, write_table
from services.sharing.links import new_guest_link
from services.views.rules.query import RulesQuery

HOURLY = "?tab=same-hour"


def headline(page):
    return page.locator(".headline")


def cell(page, row, column, table="table"):
    return page.locator(f'#rules-{table} [row-index="{row}"] [col-id="{column}"]')


def slot(page, name):
    return page.get_by_role("button", name=re.compile(f"^{name}: "))


def press(page, text):
    page.get_by_text(text, exact=True).click()


def flip(page, name):
    page.get_by_role("switch", name=name).press("Space")


def shows(page, search, text):
    page.wait_for_url(lambda url: url.partition("?")[2] == search)
    expect(headline(page)).to_have_text(text)


def plotted(page, chart):
    settle(page)
    return page.locator(f"#rules-{chart} .js-plotly-plot")


def click_point(page, chart, text):
    """A real click on the point, or the cell, that has this `text`."""
    plot = plotted(page, chart)
    plot.scroll_into_view_if_needed()
    x, y = plot.evaluate(
        """(plot, text) => {
            const trace = plot._fullData.find((each) => each.text?.flat?.().includes(text));
            const at = trace.text.findIndex((each) => [each].flat().includes(text));
            const [x, y] = trace.z
                ? [trace.text[at].indexOf(text), at]
                : [trace.x[at], trace.y[at]];
            const [{ xaxis, yaxis }, box] = [plot._fullLayout, plot.getBoundingClientRect()];
            return [box.x + xaxis._offset + xaxis.c2p(x), box.y + yaxis._offset + yaxis.c2p(y)];
        }""",
        text,
    )
    page.mouse.move(x, y)
    expect(plot.locator(".hovertext")).to_have_count(1)
    page.mouse.click(x, y)


def close_evidence(page, saying):
    drawer = page.get_by_role("dialog")
    expect(drawer.locator(".answer")).to_contain_text(saying)
    drawer.get_by_label("Close the evidence").click()
    page.wait_for_url(lambda url: not re.search("rule=|members=", url))
    expect(drawer).to_be_hidden()


def test_from_a_linked_pair_to_its_evidence_its_rules_and_its_changes(page, server):
    page.goto(server.address(server.house("four"), "rules"))
    shows(page, "", "1 linked pair")
    finding, drawer = page.locator(".finding"), page.get_by_role("dialog")
    expect(finding).to_contain_text("tv and lamp are on together 1.4")
    expect(finding).to_contain_text(re.compile(r"74 hours .* 37 of 56 days0.14 kWmostly 20–22 h"))
    expect(cell(page, 0, "hours_together", "pairs")).to_have_text("74")
    expect(page.get_by_text("Every routine")).to_be_hidden()
    slot(page, "21–22 h").click()
    shows(page, "hour=21", "1 linked pair at 21–22 h")
    expect(cell(page, 0, "hours_together", "pairs")).to_have_text("37")
    page.keyboard.press("ArrowRight")
    shows(page, "hour=22", "Nothing is linked at 22–23 h")
    expect(page.get_by_text("Every linked pair")).to_be_hidden()
    press(page, "Clear the filters")
    press(page, "More filters")
    expect(page.get_by_label("Lift, at least")).to_be_hidden()
    page.get_by_label("kW together, from").press_sequentially("2", delay=50)
    expect(headline(page)).to_have_text("No clear link passes these filters")
    press(page, "Clear the filters")
    shows(page, "", "1 linked pair")

    click_point(page, "pair-map", "tv,lamp")
    close_evidence(page, "tv and lamp are on together")
    cell(page, 0, "first", "pairs").click()
    expect(drawer.locator(".legendtext", has_text="Together")).to_have_text("Together (37 days)")
    click_point(page, "pair-calendar", "2024-01-04")
    expect(page.locator("#rules-pair-day")).to_have_text("Thursday 4 Jan 2024: None on")
    assert serious_findings(page) == []
    drawer.get_by_role("button", name=re.compile("^21–22 h.*lamp → tv")).click()
    page.wait_for_url("**/rules?tab=pairs&rule=lamp,tv,21")
    expect(page.locator(".four-counts")).to_be_visible()
    expect(drawer).to_have_count(1)
    close_evidence(page, "when the lamp is on")

    press(page, "Compare periods")
    shows(page, "compare=pairs&tab=compare", "In the later days, no pair clearly changed")
    flip(page, "List unchanged pairs too")
    cell(page, 0, "first", "compare").click()
    close_evidence(page, "tv and lamp are on together")
    page.locator("#rules-tab").get_by_text("Hourly rules").click()
    shows(page, "unchanged=yes&tab=compare", "In the later days, no rule clearly changed")
    expect(cell(page, 0, "hour", "compare")).to_be_visible()
    page.get_by_role("tab", name="Linked pairs").click()
    expect(headline(page)).to_have_text("1 linked pair")
    press(page, "The research paper’s method")
    press(page, "Paper’s view")
    expect(page.locator("#rules-findings")).to_contain_text("Utility confidence is not")


def test_the_hour_cards_show_what_is_on_and_the_large_loads_that_meet(page, server, tmp_path):
    series = four_appliances(28)
    series["oven"] = np.roll(series["kettle"], 1) * 1.5 * (np.arange(28 * 1440) < 7 * 1440)
    run = server.add(write_table(tmp_path / "oven.parquet", series), "Oven")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(server.address(run, "rules", "?hour=20"))
    hours, meetings = page.locator("#rules-hours"), page.locator("#rules-meetings")
    expect(hours).to_contain_text("At 20–21 h the metered appliances draw")
    together = hours.get_by_role("row", name=re.compile("tv with lamp"))
    expect(together).to_contain_text(re.compile(r"18\sof\s28.*0\.14Proven"))
    expect(meetings).to_contain_text("no two large loads were seen to run at the same time")
    hours.get_by_role("button", name="← 19–20 h").click()
    expect(hours).to_contain_text("No two appliances were on together")
    slot(page, "7–8 h").click()
    expect(meetings).to_contain_text("on 7 of 28 days (25%), and then reach 5")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_hours_are_picked_by_mouse_and_keyboard_and_every_view_follows(page, server):
    page.goto(server.address(server.house("four"), "rules", HOURLY))
    shows(page, "tab=same-hour", "4 proven rules, in 1 pair of appliances")
    expect(page.locator(".finding .claim")).to_have_text(
        "At 20–21 h, when the tv is on, the lamp is also on: 37 of 37 days."
    )
    slot(page, "21–22 h").click()
    shows(page, "hour=21&tab=same-hour", "2 proven rules at 21–22 h, in 1 pair of appliances")
    expect(cell(page, 0, "hour")).to_have_text("21–22 h")
    expect(cell(page, 0, "lift")).to_have_text("1.51")
    for _ in range(4):
        page.keyboard.press("ArrowRight")
    shows(page, "hour=1&tab=same-hour", "No proven rule at 1–2 h")
    slot(page, "21–22 h").click()
    slot(page, "2–3 h").click(modifiers=["Shift"])
    shows(page, "hour=21-2&tab=same-hour", "2 proven rules at 21–3 h, in 1 pair of appliances")
    page.get_by_role("button", name="Evening").click()
    shows(page, "hour=18-23&tab=same-hour", "4 proven rules at 18–24 h, in 1 pair of appliances")
    slot(page, "18–19 h").drag_to(slot(page, "20–21 h"))
    shows(page, "hour=18-20&tab=same-hour", "2 proven rules at 18–21 h, in 1 pair of appliances")
    expect(page.locator('.slot[aria-pressed="true"]')).to_have_text(["18", "19", "20"])

    click_point(page, "map", "lamp,tv,21")
    close_evidence(page, "At 21–22 h, when the lamp is on")
    for view in ("Matrix", "Scatter", "Network"):
        press(page, view)
        expect(page.locator(f"#rules-{view.lower()}-note")).to_contain_text("evidence")
        # In the scatter, a rule and its reverse are one point.
        click_point(page, view.lower(), "tv,lamp,20")
        close_evidence(page, "At 20–21 h, when the " + ("" if view == "Scatter" else "tv is on"))

    def places():
        labels = plotted(page, "network").locator(".textpoint text")
        return labels.evaluate_all("(all) => all.map((each) => each.getAttribute('x'))")

    before = places()
    page.get_by_label("Previous hour").click()
    expect(page.locator("#rules-network-note")).to_have_text("No rule passes these filters.")
    assert places() == before
    assert len(before) == 2
    click_point(page, "network", " lamp ")
    page.wait_for_url("**/rules?involving=lamp&hour=17-19&view=network")
    page.reload()
    expect(page.locator("#rules-stepper output")).to_have_text("17:00 to 20:00")


def test_filters_fold_sort_split_and_export(page, server):
    page.goto(server.address(server.house("four"), "rules", HOURLY))
    flip(page, "One row for each pair")
    expect(cell(page, 0, "when")).to_have_text("20–22 h")
    expect(cell(page, 0, "min_confidence")).to_have_text("100%")
    page.get_by_role("columnheader", name="When this is on").press("ArrowDown")
    expect(cell(page, 0, "antecedent")).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="CSV", exact=True)).to_be_focused()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV", exact=True).click()
    rows = download.value.path().read_text().splitlines()
    assert rows[1].startswith("tv,lamp,20–22 h,1.0,1.0,74,74,")
    flip(page, "One row for each pair")

    press(page, "More filters")
    flip(page, "Background appliances")
    page.get_by_label("q-value, at most").fill("1")
    expect(headline(page)).to_have_text("10 rules, in 4 pairs of appliances")
    page.get_by_role("slider", name="Confidence, at least").press("Home")
    expect(headline(page)).to_have_text("14 rules, in 4 pairs of appliances")
    choose(page, "so is this", "fridge")
    page.keyboard.press("Escape")
    expect(headline(page)).to_have_text("5 rules, in 3 pairs of appliances")
    page.get_by_role("columnheader", name="Energy (kWh)").click()
    expect(cell(page, 0, "antecedent")).to_have_text("kettle")
    page.get_by_role("button", name="Clear the filters").click()
    shows(page, "sort=-energy_kwh", "4 proven rules, in 1 pair of appliances")
    expect(page.get_by_label("q-value, at most")).to_have_value("0.05")

    page.get_by_text("Choose the days").click()
    choose(page, "Days", "Weekdays")
    expect(page.locator(".finding")).to_contain_text("27 of 27 days")
    slot(page, "21–22 h").click()
    expect(headline(page)).to_contain_text("at 21–22 h")
    choose(page, "Split by", "Month")
    expect(slot(page, "December")).to_be_visible()
    expect(page.locator(".finding .claim")).to_contain_text(re.compile(r"In \w+, .* hours\."))
    assert "hour=" not in page.url
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV", exact=True).click()
    assert re.match(r"\w+,\w+,\d+,", download.value.path().read_text().splitlines()[1])


def test_the_sample_houses_ended_habit_is_expired_and_its_evidence_shows_why(page, server):
    page.goto(server.address(server.house("sample"), "rules", HOURLY))
    expect(page.locator("#rules-findings")).to_contain_text("350 days, leaving out 14 away days")
    page.get_by_text("Choose the days").click()
    page.get_by_text("Keep away days").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("Holidays")
    press(page, "Keep away days")
    expect(page.locator("#rules-findings")).to_contain_text("364 days, including 14 away days")
    page.get_by_role("button", name="Clear the filters").click()
    page.wait_for_url(f"**/rules{HOURLY}")
    settle(page)
    page.get_by_role("button", name=re.compile(r"^\d+ expired")).click()
    expect(page.locator(".finding")).to_have_count(1)
    expect(cell(page, 0, "status")).to_have_text("expired")

    cell(page, 0, "antecedent").click()
    page.wait_for_url("**/rules?status=expired&rule=fan,treadmill,6")
    drawer = page.get_by_role("dialog")
    expect(drawer).to_contain_text("152 of 152 days. This no longer happens.")
    expect(drawer).to_contain_text("95% interval: 98% to 100%")
    expect(drawer).to_contain_text("Together on 0 of the last 28 observed days")
    expect(drawer.locator(".four-counts td")).to_have_text(["152", "0", "7", "190"])
    drawer.get_by_role("button", name="The other way round").click()
    expect(drawer.locator(".legendtext", has_text="Failed")).to_have_text("Failed (7 days)")
    drawer.get_by_role("button", name="A day it failed").click()
    expect(page.locator("#rules-day")).to_contain_text(": Failed")
    click_point(page, "calendar", "2025-12-24")
    expect(page.locator("#rules-day")).to_have_text("Wednesday 24 Dec 2025: Neither on")
    minutes = plotted(page, "traces").evaluate("(plot) => plot.data.map((each) => each.x.length)")
    assert minutes == [1440, 1440]
    with page.expect_download() as download:
        plotted(page, "traces").hover()
        plotted(page, "traces").locator(".modebar-btn").first.click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")
    close_evidence(page, "152 of 159 days")

    page.get_by_role("button", name="Clear the filters").click()
    page.wait_for_url(f"**/rules{HOURLY}")
    press(page, "Compare periods")
    choose(page, "Compare", "Winter with summer")
    expect(headline(page)).to_contain_text("In winter, 6 rules appeared")
    expect(page.locator(".finding").last).to_contain_text("31 of 31 days in winter. In summer, 47")
    expect(page.locator(".finding").last).to_contain_text("less often31 of 90 observed")
    choose(page, "Compare", "Later days with earlier")
    expect(headline(page)).to_contain_text("In the later days")
    press(page, "Set the periods’ dates")
    page.get_by_label("After, from", exact=True).fill("2025-11-01")
    expect(page.locator("#rules-compared")).to_contain_text("61 days from 1 Nov 2025 to 31 Dec")
    went = page.locator("#rules-compare [role=row]", has_text=re.compile("went.*Fan.*6–7 h", re.S))
    went.first.click()
    expect(drawer.locator(".tag")).to_have_text(["proven", "fading"])  # as the earlier period ends


def test_the_papers_view_offers_its_run_and_a_link_outlives_it(page, new_page, server, tmp_path):
    series = four_appliances()
    series["lamp"] = np.maximum(series["lamp"], 8)  # At 5 W, its standby counts as on.
    run = server.add(write_table(tmp_path / "a.parquet", series), "Standby")
    page.goto(server.address(run, "rules", "?hour=21&rule=lamp,tv,21"))
    close_evidence(page, "37 of 37 days")
    press(page, "The research paper’s method")
    press(page, "Paper’s view")
    expect(page.locator("#rules-threshold")).to_contain_text("thresholds are in force: 5 to 20 W")
    expect(page.locator("#rules-findings")).to_contain_text("Of 4 rules, 2 could be chance")
    expect(page.get_by_role("columnheader", name="Utility confidence")).to_be_visible()
    expect(page.get_by_label("Keep away days")).to_be_checked()
    link = copied_link(page)

    page.get_by_role("button", name="Make a 5 W run").click()
    expect(page.locator("#rules-threshold")).to_contain_text("The paper’s threshold is in force")
    expect(page.locator("#rules-findings")).to_contain_text("Of 4 rules, 4 could be chance")

    colleague = new_page()
    colleague.goto(link)
    expect(colleague.get_by_text("A newer one exists")).to_be_visible()
    expect(colleague.locator("#rules-findings")).to_contain_text("4 rules, 2 could be chance")
    expect(colleague.locator('.slot[aria-pressed="true"]')).to_have_text("21")

    page.get_by_role("button", name="Back to its own thresholds").click()
    expect(page.locator("#rules-threshold")).to_contain_text("thresholds are in force: 5 to 20 W")


def test_short_records_and_odd_names(page, server, tmp_path):
    series = four_appliances(6)
    series["<b>%{x}"] = series.pop("tv")
    short = server.add(write_table(tmp_path / "a.parquet", series), "Six days")
    page.goto(server.address(short, "rules", HOURLY))
    expect(headline(page)).to_have_text("No proven rule")
    expect(page.locator(".finding")).to_contain_text(re.compile("<b>%{x}.*4 of 4 days.unproven"))
    expect(cell(page, 0, "reason")).to_contain_text("together only 4 of the 5 times needed")
    page.get_by_role("button", name="See the paper’s view").click()
    expect(page.locator("#rules-map .ytick", has_text="<b>%{x} → lamp")).to_be_visible()

    page.goto(server.address(short, "rules", "?hour=20&among=lamp,toaster"))
    expect(page.locator(".empty")).to_contain_text("no appliance “toaster”")
    one_day = server.add(write_table(tmp_path / "b.parquet", four_appliances(1)), "One day")
    page.goto(server.address(one_day, "rules"))
    expect(page.locator(".empty")).to_contain_text("too short for rules")


def test_a_house_of_two_on_a_phone_has_no_dead_end(new_page, server, tmp_path, faults):
    series = {name: four_appliances()[name] for name in ("tv", "lamp")}
    page = new_page(width=390)
    run = server.add(write_table(tmp_path / "a.parquet", series), "Tv and lamp")
    page.goto(server.address(run, "rules", HOURLY))
    expect(headline(page)).to_have_text("4 proven rules, in 1 pair of appliances")
    expect(page.locator("#rules-map .annotation")).to_have_text(["tv → lamp", "lamp → tv"])
    click_point(page, "map", "lamp,tv,21")
    expect(page.locator("#rules-calendar .legendtext").first).to_have_text("Held (37 days)")
    assert serious_findings(page) == []
    close_evidence(page, "37 of 37 days")

    page.get_by_role("tab", name="Follow-on").press("ArrowRight")
    shows(page, "tab=compare", "In the later days, no rule clearly changed")
    choose(page, "Compare", "Winter with other seasons")
    expect(page.locator("#rules-compared")).to_contain_text("has no days outside winter")
    expect(page.locator("#rules-compare")).to_be_hidden()
    page.get_by_role("button", name="Compare its two halves").click()
    shows(page, "tab=compare", "In the later days, no rule clearly changed")

    settle(page)
    assert faults == []
    page.route("**/_dash-update-component*", lambda route: route.abort())
    page.get_by_role("button", name="Evening").click()
    expect(page.get_by_text("The server did not answer")).to_be_visible()
    page.close()
    faults.clear()


def test_a_guest_on_a_phone_gets_totals_but_no_single_days(new_page, server):
    run = server.house("four")
    with server.store():
        path = new_guest_link(run, RulesQuery.parse({"days": "weekdays", "preset": "paper"}), 7)
    page = new_page(width=390)
    page.goto(f"{server.url}{path}?days=weekends&tab=compare")
    expect(page.locator(".shared-days")).to_contain_text("weekdays, the paper’s view")
    expect(cell(page, 0, "antecedent")).to_have_text("tv")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    for text in ("Compare periods", "First day", "CSV", "Make a 5 W run", "Split by"):
        expect(page.get_by_text(text, exact=True)).to_have_count(0)
    page.locator(".finding").first.click()
    expect(page.locator(".four-counts td")).to_have_text(["27", "0", "0", "13"])
    expect(page.locator("#rules-calendar")).to_have_count(0)


def test_a_comparisons_evidence_names_its_period_and_offers_the_other(page, server):
    run = server.house("four")
    page.goto(server.address(run, "rules", "?tab=compare&unchanged=yes&before_end=2024-01-18"))
    page.locator('#rules-compare [row-id="tv,lamp,20"] [col-id="change"]').click()
    drawer = page.get_by_role("dialog")
    expect(drawer.get_by_role("button", pressed=True)).to_contain_text("from 19 Jan 2024")
    expect(drawer.locator(".answer")).to_contain_text("25 of 25 days")
    drawer.get_by_role("button", name="to 18 Jan 2024").click()
    expect(drawer.locator(".answer")).to_contain_text("12 of 12 days")
    expect(drawer.locator(".legendtext", has_text="Held")).to_have_text("Held (12 days)")
    drawer.get_by_label("Close the evidence").click()
    expect(drawer).to_be_hidden()
