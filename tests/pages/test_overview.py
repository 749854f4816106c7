import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from harness.browsers import cell, choose, drag, drawn, settle
from harness.files import four_appliances, write_table
from services.sharing.saved_views import saved_views
from tests.pages.dialogs import answer


def figure(page, label):
    return page.locator(".stat", has=page.get_by_text(label, exact=True))


def test_the_figures_count_a_part_once_and_lead_to_its_settings(page, server, tmp_path):
    series = four_appliances(21)
    series["mains"] = 2 * sum(series.values())
    series["kettle"][: 24 * 60] = np.nan
    run = server.add(write_table(tmp_path / "a.parquet", series), "At a glance")
    page.goto(f"{server.url}/?name=glance")
    page.get_by_role("link", name="At a glance").click()
    expect(figure(page, "Coverage")).to_contain_text("1,992 of 2,016 appliance-hours")
    # 14 evenings of 200 and 80 Wh, 20 boils of 100 Wh, and 36 W for 504 hours
    expect(figure(page, "Energy")).to_contain_text("24.1 kWh")
    expect(figure(page, "Share of mains")).to_contain_text("50%24.1 of 48.3 kWh")
    expect(page.locator("#overview-energy .bartext")).to_have_text(["18.1", "2.8", "2.0", "1.1"])
    assert drawn(page, "overview-coverage", "data[0].z[2].slice(0, 2)") == [0, 24]
    assert drawn(page, "overview-day", "data.find((each) => each.name == 'kettle').y[7]") == 0.1

    assert drawn(page, "overview-day", "data.find((each) => each.name == 'Unmetered').y[20]") > 0.1
    expect(page.locator("#overview-no-weather")).to_contain_text("add a weather file")

    assert not re.search(r"\b(IU|EU|FTU|[Uu]tility)\b", page.locator("main").inner_text())
    page.get_by_text("The research paper’s measures").click()
    page.get_by_text("IU", exact=True).first.click()
    page.wait_for_url("**/overview?utility=iu")
    assert drawn(page, "overview-utility", "data[0].z[0][20]") == 14
    page.get_by_text("Choose the days").click()
    choose(page, "Days", "Weekends")
    expect(page.locator("#overview-days")).to_have_text("Over 6 days.")
    assert drawn(page, "overview-utility", "data[0].z[0][20]") == 4
    expect(cell(page, "overview-utilities", 0, "days")).to_have_text("6")

    page.get_by_role("button", name="Save view").click()
    page.get_by_label("Name this view").fill("<b>Weekends</b>")
    page.get_by_label("Name this view").press("Enter")
    page.get_by_role("link", name="<b>Weekends</b>").click()
    page.wait_for_url(f"**/overview?run={run.id}&days=weekends&utility=iu")
    expect(page.get_by_text("Internal utility")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Delete the view <b>Weekends</b>").click()
    answer(page, "Delete the view “<b>Weekends</b>”?", "Delete the view")
    expect(page.get_by_role("heading", name="Saved views")).to_be_hidden()
    with server.store():
        assert saved_views(run) == []

    page.get_by_text("Every channel").click()
    expect(cell(page, "overview-appliances", "tv", "share")).to_have_text("11.6%")
    cell(page, "overview-appliances", "tv", "appliance").click()
    page.wait_for_url(f"**/appliances?run={run.id}&appliance=tv")
    expect(page.get_by_label("Name", exact=True)).to_have_value("tv")


def test_a_lone_total_opens_on_its_shape_with_cooling_estimated_in_fahrenheit(
    page, server, tmp_path
):
    table = tmp_path / "a.csv"
    time = pd.date_range("2024-05-01", periods=70 * 24, freq="h")
    fahrenheit = np.repeat(np.tile([59, 77, 62.6, 86, 68, 55.4, 80.6], 10), 24)
    # Each °F above 68 adds 0.1 kW from 17:00 to 18:00.
    kw = 0.3 + (time.hour == 17) * (0.5 + 0.1 * (fahrenheit - 68).clip(0)) + time.hour % 2 / 100
    pd.DataFrame({"mains (kW)": kw, "outdoor temperature (°F)": fahrenheit}, time).to_csv(
        table, index_label="time"
    )
    run = server.add(table, "Phoenix", timezone="America/Phoenix")
    page.goto(server.address(run, "overview"))
    expect(page.locator(".answer")).to_contain_text("1.38 kW from 17:00 to 18:00.")
    expect(figure(page, "Highest hour")).to_contain_text("2.61 kWSat 4 May 2024, 17:00 to 18:00")
    expect(figure(page, "Always on")).to_contain_text("0.30 kW")
    expect(page.locator("#overview-response")).to_contain_text("0.10 kWh a day")
    expect(page.locator("#overview-response")).to_contain_text("for each °F above 68 °F")
    names = drawn(page, "overview-day", "data.map((each) => each.name)")
    assert names == ["Estimated base", "Estimated cooling", "Use"]
    hottest = "data.find((each) => each.name == '10 hottest').y[17]"
    assert drawn(page, "overview-peak-days", hottest) == pytest.approx(2.61)

    page.goto(server.address(run, "overview", "?peak_days=hottest:10"))
    assert drawn(page, "overview-day", "data[1].y[17]") == pytest.approx(1.8, abs=0.01)
    page.goto(server.address(run, "overview", "?season=winter"))
    expect(page.locator("#overview-days")).to_contain_text("no winter days")
    expect(page.locator("#overview-day")).to_be_hidden()


def test_the_trace_zooms_from_a_year_to_minutes(page, server):
    page.goto(server.address(server.house("sample"), "overview"))
    caption = page.locator("#overview-trace-caption")
    expect(caption).to_have_text("Daily means, 1 Jan 2025 00:00 to 1 Jan 2026 00:00.")
    settle(page)
    page.locator("#overview-trace").scroll_into_view_if_needed()
    box = page.locator("#overview-trace .nsewdrag").first.bounding_box()
    middle = box["x"] + box["width"] / 2
    drag(page, middle, middle + box["width"] / 6, box["y"] + box["height"] / 2)
    expect(caption).to_contain_text(re.compile(r"Hourly means, \d Jul 2025"))
    page.get_by_role("button", name="Zoom in").click()
    expect(caption).to_contain_text("15-minute means")
    page.get_by_role("button", name="Whole record").click()
    page.wait_for_url("**/overview")

    page.get_by_text("Gaps in the record").click()
    settle(page)
    coverage = page.locator("#overview-coverage .nsewdrag")
    row = coverage.bounding_box()["height"] / 27
    coverage.click(position={"x": coverage.bounding_box()["width"] * 31.5 / 365, "y": 1.5 * row})
    page.wait_for_url("**/overview?trace=tv&zoom=2025-02-01T00:00,2025-02-02T00:00")
    page.get_by_role("button", name="Later").click()
    expect(caption).to_contain_text("Each minute, 2 Feb 2025 00:00 to 3 Feb 2025 00:00.")
    choose(page, "Channels", "Kettle")
    page.wait_for_url("**/overview?trace=tv,kettle&zoom=2025-02-02T00:00,2025-02-03T00:00")
    page.reload()
    expect(page.locator("#overview-trace .annotation")).to_have_text(["TV", "Kettle"])
    with server.store():
        house = server.house("sample").house
        watts = house.watts("tv", house.start + 32 * 1440, house.start + 33 * 1440)
    shown = drawn(page, "overview-trace", "data[0].y.slice(0, 1440)")
    np.testing.assert_allclose(shown, watts, atol=0.051)
    page.locator("#overview-trace .nsewdrag").first.dblclick()
    page.wait_for_url("**/overview?trace=tv,kettle")

    page.goto(server.address(server.house("sample"), "overview", "?trace=sauna"))
    expect(page.locator(".empty")).to_contain_text("no appliance “sauna”")


def test_a_channel_that_seems_to_include_another_is_pointed_out(page, server, tmp_path):
    series = four_appliances(21)
    series["lounge"] = series["tv"] + series["kettle"] / 10 + 30
    series["heater L1"] = series["heater L2"] = np.roll(series["kettle"], 300)
    run = server.add(write_table(tmp_path / "a.parquet", series), "Counted twice")
    page.goto(server.address(run, "overview"))
    hint = page.locator("#overview-parts-hint")
    expect(hint).to_contain_text("tv is counted once, as part of lounge")
    expect(hint).to_contain_text("heater L1 looks like part of heater L2")
    expect(figure(page, "Energy")).to_contain_text("may count heater L1")
    hint.get_by_role("link", name="Review or undo").click()
    page.get_by_role("button", name="Accept that heater L1 is part of heater L2").click()
    expect(page.locator("#appliances-changes")).to_contain_text("heater L1: part of heater L2")
    page.get_by_role("button", name="Discard").click()
