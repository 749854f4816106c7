import re

import pytest
from playwright.sync_api import expect

from harness.browsers import choose, copied_link, held_answers, settle
from harness.files import write_table
from tests.analytics.flexibility.made import daily, habits
from tests.pages.dialogs import answer, question

CAR = "EV <b>%{x}"


@pytest.fixture(scope="module")
def run(server):
    """The car takes 3 kWh at 18:00 every day, which is 1 kW of the default window."""
    series = habits()
    series[CAR] = series.pop("ev")
    return server.add(write_table(server.folder / "habits.parquet", series), "Habits")


def stat(page, name):
    return page.locator(".stat", has_text=name).locator(".stat-value")


def row(page, name):
    return page.locator(".class-row", has=page.get_by_text(name, exact=True))


def test_a_plan_is_made_with_the_controls_and_comes_back_from_its_link(page, new_page, server, run):
    page.goto(server.address(run, "flexibility"))
    expect(stat(page, "Dependable")).to_have_text("1.00 kW")
    expect(page.locator("#flexibility-by-hour")).to_contain_text("18:00 to 19:00")
    expect(page.locator("#flexibility-answer")).to_contain_text(
        "A simulation on past data: 84 days"
    )
    page.get_by_text("Every appliance", exact=True).click()
    expect(page.locator('#flexibility-load [row-index="0"]')).to_contain_text(f"{CAR}1.000")
    page.locator("#flexibility-load").scroll_into_view_if_needed()  # A grid draws once it is seen.
    expect(page.locator('#flexibility-load [row-index="0"]')).to_be_visible()
    expect(page.locator("#flexibility-loads .ytick").first).to_have_text(CAR)
    expect(page.locator("#flexibility-answer")).to_contain_text(
        "dryer that go with iron are not moved"
    )
    expect(page.get_by_text("makes a new peak at")).to_have_count(0)
    expect(page.locator("#flexibility-habits")).to_contain_text(
        re.compile(r"habits costs 0\.0\d+ kW")
    )
    assert page.url.endswith("/flexibility")

    page.get_by_label("Tie dryer and iron").first.press("Space")
    expect(row(page, "dryer")).to_contain_text("Delayed")
    expect(page.locator("#flexibility-habits")).to_contain_text("costs nothing")
    choose(page, f"Longest delay of {CAR}", "Delay up to 1 h 30 min")
    expect(row(page, CAR)).to_contain_text("0.50 kW")
    choose(page, f"Class of {CAR}", "Interruptible")
    expect(row(page, CAR)).to_contain_text("0.33 kW")
    choose(page, f"Longest pause of {CAR}", "Pause up to 2 h")
    expect(row(page, CAR)).to_contain_text("Paused 84 times")
    choose(page, f"Energy made up of {CAR}", "50% made up")
    page.wait_for_url("**:interruptible:120:50*")
    choose(page, "Let a fixed appliance move", "iron")
    expect(row(page, "iron")).to_contain_text("Edited, from fixed.")
    choose(page, "Lasts", "2 h")
    choose(page, "Peak starts", "17:30")
    page.get_by_text("More settings").click()
    choose(page, "Days", "Weekdays")
    choose(page, "Season", "Winter")
    choose(page, "Resume", "23:00")
    page.get_by_label("Meet the target on 9 days in 10").press("Space")
    page.get_by_label("Target (kW)").fill("1.2")
    expect(row(page, "dryer")).to_contain_text("The target is met without it")
    link = copied_link(page)
    assert "&peak=17:30&hours=2&days=weekdays&season=winter&" in link and f"?run={run.id}&" in link
    assert link.endswith(
        "&classes=*:fixed,"
        "dryer:schedulable:240,ev_b_x:interruptible:120:50,iron:schedulable:240,"
        "washer:schedulable:240&untie=dryer:iron&retie=&target=1.2"
        "&dependably=yes&resume=23:00&tariff="
    )

    colleague = new_page(width=390)
    colleague.goto(link)
    expect(stat(colleague, "Mean reduction")).to_have_text("1.50 kW")
    expect(colleague.get_by_label("Tie dryer and iron").first).not_to_be_checked()
    expect(row(colleague, CAR).locator(".minutes input").first).to_have_value("Pause up to 2 h")
    settle(colleague)
    assert colleague.evaluate("document.documentElement.scrollWidth") <= 390
    colleague.get_by_role("button", name="Back to the suggestions").click()
    expect(colleague.get_by_label("Tie dryer and iron").first).to_be_checked()
    expect(row(colleague, "iron")).to_have_count(0)
    assert "classes" not in colleague.url and "untie" not in colleague.url
    colleague.get_by_label("First day", exact=True).fill("2024-03-10")
    expect(colleague.get_by_text("No day can be replayed")).to_be_visible()


def test_a_tariff_is_edited_into_a_new_one_and_old_links_keep_their_bill(page, server, run):
    only_the_car = "?classes=dryer:fixed,washer:fixed&resume=20:00"
    page.goto(server.address(run, "flexibility", only_the_car))
    expect(stat(page, "Saving")).to_have_text("36.00 ¤")  # 60 weekdays × 3 kWh × 0.20

    page.get_by_role("button", name="Edit prices").click()
    page.get_by_label("Currency").fill("£")
    page.get_by_label("Remove rate 1").click()
    expect(page.get_by_role("group", name="Rate 2")).to_have_count(0)
    page.get_by_role("button", name="Add a rate").click()
    added = page.get_by_role("group", name="Rate 2")
    added.get_by_label("From").click()
    page.get_by_role("option", name="20:00").click()
    page.get_by_role("button", name="Save tariff").click()
    expect(page.get_by_text("Rate 2 needs its price.")).to_be_visible()
    added.get_by_label("Price").fill("0.05")
    page.get_by_role("button", name="Save tariff").click()
    expect(stat(page, "Saving")).to_have_text("86.40 £")  # 3 kWh × (60 × 0.40 + 24 × 0.20)
    expect(page.get_by_role("textbox", name="Tariff", exact=True)).to_have_value("My tariff")
    first = copied_link(page)

    page.get_by_role("button", name="Edit prices").click()
    added.get_by_label("Price").fill("0.25")
    page.get_by_role("button", name="Save tariff").click()
    expect(question(page, "Replace the tariff “My tariff”?")).to_contain_text("All houses")
    settle(page)
    page.keyboard.press("Escape")  # It dismisses the question, and leaves the editor.
    expect(page.get_by_role("dialog")).to_have_count(1)
    expect(added.get_by_label("Price")).to_have_value("0.25")
    page.get_by_role("button", name="Save tariff").click()
    answer(page, "Replace the tariff “My tariff”?", "Replace it")
    expect(stat(page, "Saving")).to_have_text("36.00 £")
    page.get_by_role("button", name="Edit prices").click()
    page.get_by_role("button", name="Delete tariff").click()
    answer(page, "Delete the tariff “My tariff”?", "Delete it")
    expect(stat(page, "Saving")).to_have_text("36.00 ¤")
    page.get_by_role("textbox", name="Tariff", exact=True).click()
    expect(page.get_by_text("No tariff has been saved yet")).to_be_visible()
    page.goto(first)
    expect(stat(page, "Saving")).to_have_text("86.40 £")
    page.get_by_text("The simulation, day by day").click()
    with page.expect_download() as download:
        page.locator("#flexibility-days-csv").click()
    lines = download.value.path().read_text("utf-8-sig").splitlines()
    assert len(lines) == 85 and lines[1].startswith("2024-01-01,") and lines[1].endswith(",1.2")


def test_quick_edits_all_count_and_drawing_their_controls_is_no_edit(page, server, run):
    page.goto(server.address(run, "flexibility"))
    tie = page.get_by_label("Tie dryer and iron").first
    expect(tie).to_be_checked()
    with held_answers(page):
        choose(page, "Let a fixed appliance move", "iron")
        choose(page, f"Class of {CAR}", "Interruptible")
        choose(page, f"Longest delay of {CAR}", "Delay up to 2 h")
        tie.press("Space")
    for change in "iron:schedulable:240", ":interruptible:120", "untie=dryer:iron":
        assert change in page.url
    expect(page.get_by_placeholder("Choose one")).to_have_value("")
    with held_answers(page):
        choose(page, "Class of dryer", "Fixed")
        page.get_by_role("button", name="Discard").click()
    expect(tie).to_be_checked()
    assert page.url.endswith("/flexibility")


def test_a_change_of_class_or_tie_is_saved_with_the_house(page, server):
    run = server.add(write_table(server.folder / "saved.parquet", habits()), "Saved plan")
    page.goto(server.address(run, "flexibility"))
    settle(page)
    page.get_by_role("button", name="Save view").click()
    page.get_by_label("Name this view").fill("As suggested")
    page.get_by_role("button", name="Save", exact=True).click()  # which is not the plan's button
    expect(page.get_by_text("saved views are on its Overview")).to_be_visible()
    page.get_by_label("Tie dryer and iron").first.press("Space")
    expect(page.locator("#flexibility-bundles")).to_contain_text("Broken, so the plan ignores")
    choose(page, "Class of ev", "Fixed")
    expect(row(page, "ev")).to_contain_text("Edited, from schedulable.")
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("link", name="Data", exact=True).click()
    page.get_by_role("button", name="Save with the house").click()
    expect(page.get_by_text(re.compile("^Saved plan · .* run 2$"))).to_be_visible()

    page.get_by_role("link", name="Data", exact=True).click()
    page.get_by_placeholder("Type a tag").fill("<b>North")
    page.keyboard.press("Enter")
    settle(page)
    page.reload()
    expect(page.get_by_text("<b>North", exact=True).first).to_be_visible()
    page.goto(server.address(run, "flexibility"))
    expect(row(page, "ev")).to_contain_text("Saved. Suggested: schedulable.")
    expect(page.get_by_label("Tie dryer and iron").first).not_to_be_checked()
    expect(page.get_by_role("button", name="Save with the house")).to_be_hidden()
    page.get_by_role("button", name="Back to the suggestions").click()
    expect(page.get_by_label("Tie dryer and iron").first).to_be_checked()
    page.get_by_role("button", name="Discard").click()
    expect(page.get_by_label("Tie dryer and iron").first).not_to_be_checked()


def test_cooling_is_cycled_on_the_peak_days_until_the_analyst_asks_otherwise(page, server):
    """On the last 5 of 14 days the air conditioner runs through the window, with its furnace."""
    cooling = daily(17, 180, 1, range(9, 14), 14)
    series = {"AC": 3000 * cooling, "Oven": daily(17, 30, 2400, range(14), 14)}
    series |= {"Furnace": 600 * cooling, "Dryer": daily(18, 30, 600, [13], 14)}
    cooled = server.add(write_table(server.folder / "cooled.parquet", series), "Cooled")
    page.goto(server.address(cooled, "flexibility", "?classes=dryer:schedulable:30"))
    said, hours = page.locator("#flexibility-answer"), page.locator("#flexibility-by-hour")
    expect(said).to_contain_text("Over 5 peak days, cycling AC with Furnace at 50%")
    expect(said).to_contain_text("By hour, that is 1.80, 1.80 and 1.80 kW.")
    expect(hours.locator("tr", has_text="20:00 to 21:00")).to_contain_text("−3.60 kW")

    expect(page.locator("#flexibility-load")).to_contain_text("With AC")

    choose(page, "Heating and cooling", "Full pause")
    expect(stat(page, "Dependable")).to_have_text("3.60 kW")
    page.get_by_text("More settings").click()
    choose(page, "Release", "Staggered over 2 h")
    expect(hours.locator("tr", has_text="20:00 to 21:00")).to_contain_text("−0.90 kW")
    page.get_by_label("Clear the peak days").click()
    expect(said).to_contain_text("None of it is dependable: on 9 of those days")
    settle(page)
    heights = page.locator("#flexibility-loads .bars .point path").evaluate_all(
        "bars => bars.map(each => each.getBBox().height)"
    )
    assert len(heights) == 4 and max(heights) == pytest.approx(min(heights), abs=1)

    page.reload()
    expect(said).to_contain_text("Over 14 days, pausing AC with Furnace")
    choose(page, "Peak days", "Automatic")
    expect(said).to_contain_text("Over 5 peak days")
    assert "&peak_days=2024-01-10,2024-01-11," in copied_link(page)
    page.get_by_role("link", name="Report with this plan").click()
    expect(page.locator(".report tr", has_text="Furnace")).to_contain_text("pauses with AC")
