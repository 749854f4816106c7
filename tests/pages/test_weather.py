"""Weather and peak days in Chromium."""

from playwright.sync_api import expect

from harness.browsers import choose, copied_link, serious_findings, settle, upload
from harness.files import four_appliances, write_table, write_weather
from services.houses.catalog import find_house
from services.runs import open_run


def test_weather_is_dropped_on_a_house_and_its_hottest_days_are_counted(page, server, tmp_path):
    path = write_table(tmp_path / "a.parquet", four_appliances(14))
    run, neighbour = (server.add(path, name) for name in ("Heated", "Heated too"))
    page.goto(server.address(run, "clusters", "?days=weekdays"))
    settle(page)
    choose(page, "Peak days", "Hottest")
    expect(page.get_by_text("This house has no outdoor temperature")).to_be_visible()
    expect(page.get_by_label("How many")).to_be_hidden()

    page.goto(server.address(run, "data"))
    upload(page, write_weather(tmp_path / "oslo.csv", range(32, 46), heading="temp"))
    page.get_by_role("button", name="Add this data").click()
    expect(page.locator("#weather")).to_contain_text("14 of 14 days")
    page.get_by_text("Choose stored weather").click()
    choose(page, "Also for", "Heated too")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Use it").click()
    expect(page.locator("#weather")).to_contain_text("shared by 2 houses")

    page.goto(server.address(neighbour, "clusters", "?away=yes"))
    settle(page)
    choose(page, "Peak days", "Hottest")
    page.get_by_label("How many").fill("2")
    said = "Over the 2 hottest days (averaging 6.7 to 7.2 °C): 13, 14 Jan 2024."
    expect(page.get_by_text(said)).to_be_visible()
    assert page.url.endswith("?peak_days=hottest:2&away=yes") and serious_findings(page) == []
    link = copied_link(page)

    page.goto(server.address(run, "data"))
    upload(page, write_weather(tmp_path / "later.csv", [30], heading="temp"))
    page.get_by_role("radio", name="°C").click()
    expect(page.get_by_text("oslo.csv (2 houses), and replaces 24")).to_be_visible()
    page.get_by_role("button", name="Add this data").click()
    expect(page.locator("#weather")).to_contain_text("Last added: later.csv")
    page.goto(link)
    expect(page.get_by_text(said)).to_be_visible()
    page.get_by_role("button", name="Open the latest").click()
    expect(page.get_by_text("1, 14 Jan 2024")).to_be_visible()


def test_weather_is_dropped_with_a_house_and_days_are_listed(page, server, tmp_path):
    page.goto(server.url)
    weather = write_weather(tmp_path / "station.csv", [-20, -25, -22])
    upload(page, weather, write_table(tmp_path / "flat.csv", four_appliances(7)))
    expect(page.get_by_text("Weather: 'temperature")).to_be_visible()
    page.get_by_label("Name of the house").fill("With weather")
    page.get_by_role("button", name="Import", exact=True).click()
    page.wait_for_url("**/houses/*/rules", timeout=90_000)
    with server.store():
        run = open_run(find_house("With weather"))
        assert run.weather and len(run.house.appliances) == 4

    page.goto(server.address(run, "flexibility", "?peak_days=coldest:1"))
    expect(page.get_by_text("the coldest day (averaging -25.0 °C): 2 Jan 2024")).to_be_visible()
    choose(page, "Peak days", "Listed")
    page.get_by_label("Dates").click()
    for day in (5, 3):
        page.get_by_role("button", name=f"{day} January 2024", exact=True).click()
    expect(page.get_by_text("Over the 2 listed days: 3, 5 Jan 2024.")).to_be_visible()
    assert page.url.endswith("?peak_days=2024-01-03,2024-01-05")
