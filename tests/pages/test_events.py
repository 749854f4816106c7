import re

import pandas as pd
from playwright.sync_api import expect

from harness.browsers import cell, choose, copied_link, serious_findings, settle, upload
from harness.event_houses import changed, event_on, steady
from harness.files import write_table
from harness.real_data import real_file
from services.houses.tags import change_tags

MARKUP = '<a href="/x"><img src=/x>heat</a>'


def answer(page, number=0):
    return page.locator(".answer").nth(number)


def type_event(page, start, end, name=""):
    for label, text in {"Start": start, "End": end, "Name": name}.items():
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_role("button", name="Add the event").dblclick()


def cut_house(server, folder, name, watts=1000):
    heater = changed(steady(2000, noise=50), [event_on(29), event_on(36)], -watts, after=600)
    series = {"water heater": heater, "lamp": steady(100, noise=5, seed=1)}
    return server.add(write_table(folder / f"{name}.parquet", series), name)


def test_londons_high_price_events_from_upload_to_answer(page, server):
    page.goto(server.url)
    settle(page)
    upload(page, real_file("meters/london_mean_home.csv.gz"))
    page.get_by_role("button", name="Import", exact=True).click()
    page.locator("#side-bar").get_by_role("link", name="Events", exact=True).click()
    expect(page.get_by_text("There are no events yet")).to_be_visible()
    upload(page, real_file("meters/london_events.csv"))
    expect(answer(page)).to_contain_text(re.compile(r"Over 69 “high price” events, use was 0\.0"))
    expect(page.locator("#events-table-count")).to_have_text("69 rows")
    with page.expect_download() as download:
        page.locator("#events-hours-csv").click()
    rows = pd.read_csv(download.value.path())
    assert (rows.start.nunique(), len(rows)) == (69, 394 * 3)
    assert rows.query("baseline == 'model'").reduction_kw.notna().all()
    page.get_by_role("button", name="low price").click()
    expect(answer(page)).to_contain_text("Over 92 “low price” events")


def test_events_are_typed_chosen_pinned_and_removed(page, new_page, server, tmp_path):
    page.goto(server.address(cut_house(server, tmp_path, "Typed events"), "events"))
    type_event(page, "2024-01-30 17:00", "16:00")
    expect(page.get_by_role("alert").filter(has_text="16:00")).to_be_visible()
    type_event(page, "2024-01-30 17:00", "20:00", MARKUP)
    expect(answer(page)).to_contain_text(f"In the “{MARKUP}” event of 2024-01-30 17:00 to 20:00")
    type_event(page, "2024-02-06 17:00", "20:00", MARKUP)
    expect(answer(page)).to_contain_text(re.compile(r"Over 2 .* (0\.9|1\.0)\d kW below"))
    expect(answer(page, 1)).to_contain_text("water heater delivered most")
    choose(page, "Baseline", "Ten in ten")
    link, told = copied_link(page), answer(page).inner_text()

    cell(page, "events-table", "2024-02-06T17:00/1", "hours").click()
    expect(answer(page)).to_contain_text("event of 2024-02-06 17:00")
    page.go_back()
    expect(answer(page)).to_have_text(told)
    page.go_forward()
    expect(page.get_by_text("The plan’s cycling")).to_have_count(0)  # Nothing heats or cools.
    page.get_by_role("button", name="Remove this event").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(answer(page)).to_contain_text("event of 2024-01-30 17:00")
    settle(page)
    page.get_by_role("region", name="Added").get_by_role("button", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_text("There are no events yet")).to_be_visible()

    phone = new_page(width=390, color_scheme="dark", reduced_motion="reduce")
    phone.goto(link)
    expect(answer(phone)).to_have_text(told)
    settle(phone)
    assert not phone.locator('a[href="/x"], img[src="/x"], .dropzone').count()
    assert not phone.evaluate("document.documentElement.scrollWidth > innerWidth")
    assert serious_findings(phone) == []


def test_a_tagged_group_is_given_events_and_measured(page, server, tmp_path):
    runs = [cut_house(server, tmp_path, f"Saver {watts}", watts) for watts in (500, 1500)]
    with server.store():
        change_tags([each.house_id for each in runs], ["Savers"])
    page.goto(f"{server.url}/events?tag=Savers")
    expect(page.get_by_text("No events yet")).to_be_visible()
    (path := tmp_path / "events.csv").write_text("start,end\n2024-01-30 17:00,noon-ish\n")
    upload(page, path)
    expect(page.locator("#upload-problem")).to_contain_text("noon-ish")
    path.write_text("start,end\n2024-01-30 17:00,20:00\n2024-02-06 17:00,20:00\n")
    upload(page, path)
    expect(answer(page)).to_contain_text(re.compile(r"(0\.9|1\.0)\d kW a participant below"))
    expect(answer(page)).to_contain_text("in all, from 2 houses")
    expect(answer(page, 1)).to_contain_text("water heater delivered most")
    assert "group=" in copied_link(page)

    (other := tmp_path / "other.csv").write_text(
        "start,end,name\n2024-02-01 17:00,20:00,test\n2024-02-08 17:00,20:00,test\n"
    )
    path.write_text("from,to\n")
    upload(page, path, other)  # The wrong file does not stop the right one, whose events show.
    expect(answer(page)).to_contain_text("Over 2 “test” events")
    page.locator('#group-events-table [row-index="0"] [col-id="hours"]').click()
    page.wait_for_url(re.compile("event=2024-02-01"))
    assert "kind=test" in page.url
