"""What all pages share: links, saved views, tables and their exports."""

import codecs

import fastexcel
import pytest
from playwright.sync_api import expect

from harness.browsers import choose, copied_link, settle
from harness.files import four_appliances, write_days, write_table
from services.sharing.saved_views import saved_views

READINGS = "start=&end=&step=15min&appliances=&known=0"


def channels(page):
    return page.locator('#data-channels [row-index="0"] [col-id="name"]')


def sort_by_energy(page):
    page.get_by_role("columnheader", name="kWh stored").click()
    page.wait_for_url("**/data?channel_sort=-grid_kwh")
    expect(channels(page)).to_have_text("fridge")


def test_reload_back_and_the_original_link_all_set_the_controls(page, server):
    page.goto(server.address(server.house("four"), "data"))
    expect(channels(page)).to_have_text("tv")
    sort_by_energy(page)
    page.get_by_role("link", name="Data", exact=True).click()
    expect(channels(page)).to_have_text("tv")
    page.go_back()
    expect(channels(page)).to_have_text("fridge")
    page.reload()
    expect(channels(page)).to_have_text("fridge")
    assert page.url.endswith("?channel_sort=-grid_kwh")


def test_a_copied_link_pins_its_run_and_tells_of_a_newer_one(page, new_page, server, tmp_path):
    series = four_appliances()
    run = server.add(write_days(tmp_path / "a.csv", series, 0, 7), "Pinned")
    page.goto(server.address(run, "data"))
    sort_by_energy(page)
    link = copied_link(page)
    assert link == server.address(run, "data", f"?run={run.id}&{READINGS}&channel_sort=-grid_kwh")

    server.add(write_days(tmp_path / "b.csv", series, 7, 9), "Pinned", to=run)
    colleague = new_page()
    colleague.goto(link)
    expect(colleague.get_by_text("10,080 rows read")).to_be_visible()
    colleague.get_by_role("columnheader", name="kWh stored").click()
    colleague.get_by_role("button", name="Open the latest").click()
    expect(colleague.get_by_text("2,880 rows read")).to_be_visible()
    assert colleague.url.endswith("/data?channel_sort=grid_kwh")


def test_a_saved_view_keeps_its_run_and_filters(page, server, tmp_path):
    run = server.add(write_table(tmp_path / "a.csv", four_appliances(7)), "Saving")
    page.goto(server.address(run, "data", "?sort=hour"))
    page.get_by_role("button", name="Save view").click()
    page.get_by_label("Name this view").fill("For Monday")
    page.get_by_label("Name this view").press("Enter")
    expect(page.get_by_text("Saved.")).to_be_visible()
    with server.store():
        [saved] = saved_views(run)
    assert saved.name == "For Monday"
    assert saved.link == f"/houses/{run.house_id}/data?run={run.id}&{READINGS}&sort=hour"


@pytest.mark.parametrize(
    ("query", "complaint"),
    [
        ("?unchanged=perhaps", "unchanged=perhaps"),
        ("?sor=x", "no such"),
        ("?run=abc", "no such run"),
    ],
)
def test_a_mangled_link_says_what_is_wrong_and_offers_the_rest(page, server, query, complaint):
    page.goto(server.address(server.house("four"), "data", f"{query}&channel_sort=-grid_kwh"))
    expect(page.locator(".empty")).to_contain_text(complaint)
    page.get_by_role("link", name="Open it without that part").click()
    expect(channels(page)).to_have_text("fridge")


@pytest.mark.parametrize(
    ("path", "complaint"), [("/houses/gone/data?run=abc", "deleted"), ("/nowhere", "No such page")]
)
def test_a_dead_link_leads_back_to_the_houses(page, server, path, complaint):
    page.goto(server.url + path)
    expect(page.locator(".empty")).to_contain_text(complaint)
    page.get_by_role("link", name="See all houses").click()
    expect(page.get_by_role("heading", name="Houses", exact=True)).to_be_visible()


def test_exports_follow_the_screen_and_keep_names_as_text(page, server, tmp_path):
    series = four_appliances(7)
    series["=1+1"] = series.pop("fridge")
    run = server.add(write_table(tmp_path / "a.csv", series), "Ex/port")
    page.goto(server.address(run, "data", "?channel_sort=-grid_kwh"))
    expect(channels(page)).to_have_text("=1+1")
    files = {}
    for kind in ("csv", "excel"):
        with page.expect_download() as download:
            page.locator(f"#data-channels-{kind}").click()
        files[download.value.suggested_filename] = download.value.path().read_bytes()
    stem = "ex-port-run-1-import-report-channel_sort-grid_kwh"
    assert files[f"{stem}.csv"].splitlines()[1].startswith(b"'=1+1,W,10080,")
    book = fastexcel.read_excel(files[f"{stem}.xlsx"])
    assert book.load_sheet(0).to_polars()["name"].to_list() == ["=1+1", "tv", "kettle", "lamp"]
    assert dict(book.load_sheet("About").to_polars().rows())["run"] == run.id


@pytest.mark.parametrize(
    ("path", "button", "analysis"),
    [
        ("rules?hour=21", "rules-pairs", "pairs"),
        ("rules?hour=21&q=1", "rules-table", "rules"),
        ("clusters?measure=rhythm", "clusters-merges", "dendrogram"),
        ("appliances?", "appliances-list", "appliances"),
        ("flexibility?peak=20:00&classes=tv:schedulable:240", "flexibility-hours", "flexibility"),
        ("data?step=7min&end=2024-01-02", "data-readings", "readings"),
    ],
)
def test_a_pages_export_is_the_apis_table(page, server, path, button, analysis):
    run, (name, _, search) = server.house("four"), path.partition("?")
    page.goto(server.address(run, name, f"?{search}"))
    with page.expect_download() as download:
        page.locator(f"#{button}-csv").click()
    served = server.api(f"houses/{run.house_id}/{analysis}.csv?{search}")
    assert download.value.path().read_bytes() == codecs.BOM_UTF8 + served.content
    assert download.value.suggested_filename in served.headers["Content-Disposition"]


def test_a_pinned_link_opens_as_the_short_one(page, server):
    run = server.house("sample")
    page.goto(server.address(run, "rules"))
    page.goto(copied_link(page))
    page.wait_for_url(f"**/rules?run={run.id}&tab=pairs")
    settle(page)
    expect(page.get_by_role("button", name="Clear the filters")).to_have_count(0)
    page.get_by_text("The research paper’s method").click()
    page.get_by_text("Paper’s view").click()
    page.wait_for_url(f"**/rules?run={run.id}&preset=paper")

    page.goto(server.address(run, "flexibility"))
    answer = page.locator("#flexibility-answer .answer").inner_text()
    page.goto(link := copied_link(page))
    assert "classes=*:fixed," in link
    expect(page.locator("#flexibility-answer .answer")).to_have_text(answer)
    expect(page.get_by_role("button", name="Back to the suggestions")).to_be_disabled()


def test_the_switcher_keeps_the_page_and_the_search_is_in_the_link(page, server):
    four, sample = server.house("four"), server.house("sample")
    page.goto(server.address(four, "data"))
    settle(page)
    choose(page, "House", sample.house_name)
    page.wait_for_url(server.address(sample, "data"))
    expect(page.get_by_text("1 outage, 44 hours in all")).to_be_visible()
    page.get_by_role("link", name="Houses").click()
    page.get_by_placeholder("Find a house").fill("four app")
    page.wait_for_url("**/?name=four+app")
    expect(page.locator(".house-list a")).to_have_count(1)
