import pandas as pd
from playwright.sync_api import expect

from harness.browsers import choose, settle
from harness.files import four_appliances
from harness.stores import import_file
from services.runs import open_run, runs_of


def test_a_misread_house_is_corrected_and_each_change_is_taken_back_once(page, server, tmp_path):
    index = pd.date_range("2024-01-01", periods=3 * 1440, freq="min", name="time")
    pd.DataFrame(four_appliances(3), index).to_csv(path := tmp_path / "german.csv")
    with server.store():
        run = import_file(path, "Misread", timezone="America/Chicago")
    page.goto(server.address(run, "data"))
    card, heading = page.locator("#corrections"), page.locator(".heading").first
    expect(card).to_contain_text("Taken as America/Chicago")
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)

    card.get_by_text("Correct a unit or the zone").click()
    card.get_by_label("True zone").and_(page.locator("input")).fill("Berlin")
    page.get_by_role("option", name="Europe/Berlin").click()
    only_from = card.get_by_label("Only from")
    only_from.fill("2024-01-32")  # This must not pass for all days.
    page.get_by_role("button", name="Correct the zone").click()
    expect(card).to_contain_text("Not a date")
    expect(only_from).to_be_focused()
    only_from.fill("")
    page.get_by_role("button", name="Correct the zone").click()
    expect(heading).to_contain_text("hours in Europe/Berlin · run 2", timeout=60_000)

    settle(page)
    card.get_by_text("Correct a unit or the zone").click()
    choose(card.page, "Channels to correct", "lamp")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Remove them").click()
    expect(page.get_by_text("Run 3: lamp removed")).to_be_visible(timeout=60_000)

    settle(page)
    page.get_by_role("button", name="Undo").dblclick()
    expect(page.get_by_text("Run 4: Back to run 2")).to_be_visible()
    page.get_by_role("link", name="Run 1", exact=True).click()
    page.get_by_role("button", name="Go back to run 1").click()
    expect(heading).to_contain_text("hours in America/Chicago · run 5")
    with server.store():
        assert len(runs_of(open_run(run.house_id))) == 5
