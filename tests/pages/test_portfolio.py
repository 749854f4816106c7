"""The Portfolio page in Chromium, on a server of its own, as it shows every house."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from benchmarks.portfolio import simulated_summary, store_summaries
from harness.browsers import choose, copied_link, held_answers, serious_findings, settle
from harness.files import four_appliances, laundry, write_days, write_table
from harness.stores import import_file
from services.houses.tags import change_tags
from services.results.summaries import queue_missing
from tests.analytics.portfolio.made import evenings


def column(page, table, field):
    page.locator(f"#portfolio-{table}").evaluate("grid => grid.scrollIntoView()")
    return page.locator(f'#portfolio-{table} .ag-row [col-id="{field}"]')


def first(page, table, field):
    return column(page, table, field).and_(page.locator('[row-index="0"] > *'))


def test_a_programme_is_sized_targeted_and_pinned(own_server, page, new_page, tmp_path):
    def add(name, load, watts, first=0, to=None):
        series = {load: evenings([watts] * 80)}
        return import_file(write_days(tmp_path / "a.parquet", series, first, first + 40), name, to)

    with own_server.store():
        runs = [add("<b>A</b>", "dryer", 3000), add("B", "dryer", 1500), add("C", "tv", 90)]
        change_tags([each.house_id for each in runs[1:]], ["North"])
    page.goto(f"{own_server.url}/portfolio")
    size = page.locator("#portfolio-size")
    expect(size).to_contain_text("A participant sheds 0.50 kW (")
    expect(size).to_contain_text("3 such houses would shed 1.50 kW")
    page.get_by_label("Enrolment").fill("4000")
    expect(size).to_contain_text("If they are like these 3, 4,000 would shed 2.00 MW")
    expect(page.locator("#portfolio-shed")).to_contain_text("may not be representative")
    expect(column(page, "programme", "end_use")).to_have_text(["(total)", "dryer"])
    choose(page, "Lasts", "2 h")
    expect(size).to_contain_text("sheds 0.75 kW")
    assert not serious_findings(page)
    link = copied_link(page)

    page.get_by_role("tab", name="Targeting").click()
    page.get_by_label("Target (kW)").fill("2")
    chosen = page.locator("#portfolio-set")
    expect(chosen).to_contain_text("takes 2 of 3 houses.")
    expect(chosen).to_contain_text("meets it on 10 of 10 days")
    expect(chosen).to_contain_text("<b>A</b> and B.")
    page.get_by_role("button", name="Show their tomorrow").click()
    tomorrow = page.locator("#portfolio-tomorrow")
    expect(tomorrow).to_contain_text("2 houses is expected to peak at 4.50 kW")
    choose(page, "Tag", "North (2)")  # which lets go of the chosen houses
    page.get_by_role("tab", name="Load shape").click()
    expect(page.locator("#portfolio-load")).to_contain_text("peak of 2 houses is 1.6 kW")

    with own_server.store():
        for run in runs[:2]:
            add("", "dryer", 6000, 40, run)
    colleague = new_page(width=390)
    colleague.goto(link)
    expect(colleague.locator("#portfolio-size")).to_contain_text("sheds 0.75 kW")
    assert colleague.evaluate("document.documentElement.scrollWidth") == 390
    colleague.get_by_role("button", name="Use the latest").click()
    expect(colleague.locator("#portfolio-size")).to_contain_text("sheds 2.00 kW")

    page.goto(own_server.address(runs[0], "links"))
    expect(page.get_by_role("link", name="3 houses")).to_be_visible()
    page.get_by_role("button", name="Withdraw").click()
    page.get_by_role("dialog").get_by_role("button", name="Withdraw").click()
    expect(page.get_by_text("No links yet")).to_be_visible()


def test_the_server_pages_sorts_and_searches_the_houses(own_server, page):
    rng = np.random.default_rng(0)
    with own_server.store():
        store_summaries({f"House {n:03}": simulated_summary(rng, mean_kw=n) for n in range(150)})
    page.goto(f"{own_server.url}/portfolio?tab=houses")
    expect(first(page, "houses", "name")).to_have_text("House 149")
    page.get_by_role("button", name="2", exact=True).click()
    expect(first(page, "houses", "name")).to_have_text("House 049")
    with page.expect_download() as download:
        page.locator("#portfolio-houses-csv").click()
    assert pd.read_csv(download.value.path())["mean_kw"].tolist() == list(range(150))[::-1]
    page.get_by_label("Name contains").fill("house 01")
    expect(page.locator("#portfolio-houses-count")).to_have_text("10 rows")
    page.get_by_role("columnheader", name="House", exact=True).click()
    expect(first(page, "houses", "name")).to_have_text("House 010")
    clicked = ["House 010", "House 012"]
    with held_answers(page):
        for name in clicked:
            page.get_by_role("gridcell", name=name).click()
    expect(page.locator("#portfolio-compared th")).to_have_text(["Figure", *clicked])
    page.get_by_role("tab", name="Recurring links").click()
    expect(first(page, "rules", "kind")).to_have_text("Together")
    expect(page.locator("#portfolio-recurring")).to_contain_text("The most widespread link is")


def test_houses_appear_as_they_are_summarised(own_server, page, tmp_path):
    own_server.stop()  # or its worker could start on the summary before `add` cancels it
    own_server.add(write_table(tmp_path / "a.parquet", laundry()), "Laundry")
    own_server.start()
    page.goto(f"{own_server.url}/portfolio?tab=houses")
    waiting = page.locator("#portfolio-waiting")
    expect(waiting).to_contain_text("1 house lacks a current summary: Laundry.")
    page.get_by_role("button", name="Summarise again").click()
    expect(first(page, "houses", "moved")).to_contain_text("dryer", timeout=90_000)
    expect(waiting).to_be_empty()

    settle(page)
    page.get_by_role("button", name="Add a simulated street").click()
    expect(waiting).to_contain_text("8 houses are still being summarised: 1 Example")
    own_server.cancel_jobs(kind="sample")


def test_a_card_gives_the_peak_and_the_main_finding(own_server, page, tmp_path):
    own_server.add(write_table(tmp_path / "a.parquet", four_appliances()), "Four")
    with own_server.store():
        queue_missing()  # `add` cancels the summary.
    page.goto(own_server.url)
    card = page.locator(".house-list .card")
    expect(card).to_contain_text("4 appliances")
    expect(card).to_contain_text(
        "tv and lamp are on together 1.5 times as often as by chance, at 0.14 kW.", timeout=30_000
    )
    expect(card).to_contain_text("0.18 kWappliances’ peak hour: 2 Jan 2024, 21–22 h")
