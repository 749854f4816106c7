import re

import pytest
from playwright.sync_api import expect

from harness.browsers import cell, choose, drag_line, settle
from harness.files import four_appliances, write_table
from services.errors import NotFound
from services.runs import open_run
from tests.pages.dialogs import answer


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_several_edits_are_saved_as_one_run_and_the_old_run_is_left_alone(page, server, tmp_path):
    series = four_appliances(21)
    series["lounge"] = series["tv"] + series["kettle"] / 10 + 30
    run = server.add(write_table(tmp_path / "a.parquet", series), "Edited")
    name, threshold = page.get_by_label("Name", exact=True), page.get_by_label("Threshold (W)")
    changes, effect = page.locator("#appliances-changes"), page.locator("#appliances-effect")
    page.goto(server.address(run, "appliances", "?appliance=lamp"))
    expect(effect).to_contain_text("Above 5 W it is on for 1,680 of 30,240 known minutes (5.6%)")

    drag_line(page, "appliances-histogram", 3.0)  # log(1 + 19 W)
    expect(threshold).to_have_value(re.compile(r"^(18|19)"))
    press(page, "Discard")
    expect(threshold).to_have_value("")
    name.fill("lantern")  # or there is nothing to save
    threshold.press_sequentially("1")
    expect(changes).to_contain_text("threshold 1 W")
    threshold.press_sequentially(",500")
    expect(changes).not_to_contain_text("threshold")
    press(page, "Save changes")
    expect(page.get_by_text("Use no comma")).to_be_visible()
    expect(threshold).to_be_focused()
    name.fill("lamp")
    threshold.fill("45")
    expect(effect).to_contain_text("Above 45 W it is on for 0 of")
    cell(page, "appliances-list", "kettle", "appliance").click()
    expect(name).to_have_value("kettle")
    name.fill("=1+1")
    choose(page, "Role", "Background")
    press(page, "Undo counting tv as part of lounge")
    expect(changes).to_contain_text("kettle: renamed “=1+1”, role background")
    expect(changes).to_contain_text("tv: part of no other; lamp: threshold 45 W")
    press(page, "Save changes")
    expect(page.get_by_text("Making a new run")).to_be_visible()
    expect(page.get_by_text("· run 2")).to_be_visible(timeout=90_000)
    expect(cell(page, "appliances-list", "lamp", "role")).to_have_text("unused")
    expect(cell(page, "appliances-list", "tv", "part_of")).not_to_have_text("lounge")
    expect(cell(page, "appliances-list", "lamp", "threshold_from")).to_have_text("by hand")
    expect(cell(page, "appliances-list", "tv", "threshold_from")).to_have_text("automatic")
    expect(name).to_have_value("=1+1")
    expect(changes).to_contain_text("No unsaved changes")

    press(page, "Back to automatic")
    expect(changes).to_contain_text("=1+1: role automatic")
    expect(threshold).to_have_value("")
    press(page, "All back to automatic")
    expect(changes).to_contain_text("lamp: threshold automatic")

    asked = []  # Leaving asks first, and a refusal keeps the changes.
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.locator("#side-bar").get_by_text("Rules").click()
    expect(changes).to_contain_text("lamp: threshold automatic")
    assert asked == ["Leave this page, and lose its unsaved changes?"]

    page.goto(server.address(run, "appliances", f"?run={run.id}&appliance=lamp"))
    expect(threshold).to_have_attribute("placeholder", "Automatic (5)")
    expect(threshold).to_be_disabled()
    expect(page.get_by_role("button", name="Save changes")).to_be_hidden()


def test_renaming_refuses_a_taken_name_and_deleting_asks_first(page, server, tmp_path):
    run = server.add(write_table(tmp_path / "a.parquet", four_appliances(7)), "Short-lived")
    page.goto(server.address(run, "appliances"))
    name = page.get_by_label("Name", exact=True)
    name.fill("lamp")
    press(page, "Save changes")
    expect(page.get_by_text("Two appliances would be called 'lamp'")).to_be_visible()
    name.fill("<b>telly</b>")
    press(page, "Save changes")
    expect(cell(page, "appliances-list", "tv", "appliance")).to_have_text("<b>telly</b>")
    settle(page)
    page.get_by_label("House name").fill("Doomed")
    press(page, "Rename")
    expect(page.get_by_text(re.compile("^Doomed · .* run 2$"))).to_be_visible()

    press(page, "Delete house…")
    expect(page.get_by_role("dialog")).to_contain_text("2 runs and 0 saved views")
    press(page, "Cancel")
    expect(page.get_by_role("dialog")).to_be_hidden()
    with server.store():
        assert open_run(run.house_id).house_name == "Doomed"
    press(page, "Delete house…")
    answer(page, "Delete Doomed?", "Delete for good")
    expect(page.get_by_role("heading", name="Houses", exact=True)).to_be_visible()
    with server.store(), pytest.raises(NotFound):
        open_run(run.house_id)
