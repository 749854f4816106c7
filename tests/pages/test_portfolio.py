"""The Portfolio page in Chromium, on a server of its own, as it shows every house."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from analytics.flexibility.dependable import dependable
from analytics.portfolio.summary import RecentHours, TypedLink
from benchmarks.portfolio import FIRST_DAY, simulated_summary, store_summaries
from harness.browsers import choose, copied_link, settle
from harness.files import four_appliances, laundry, write_table
from harness.servers import Server
from services.jobs.records import cancel, list_jobs
from services.results.summaries import queue_missing


@pytest.fixture
def own_server(tmp_path):
    """Ask for it before any page, so that it outlasts them."""
    started = Server(tmp_path)
    yield started
    started.stop()
    assert "Traceback" not in started.log.read_text(), started.log.read_text()


def house(kw, predictability, first_day=FIRST_DAY, rules=()):
    return replace(
        simulated_summary(np.random.default_rng(0)),
        first_day=first_day,
        reduction_kw=np.array(kw, float),
        use_kw=np.array(kw, float),
        celsius=np.full(len(kw), np.nan),
        dependable_kw=dependable(kw),
        mean_kw=float(np.mean(kw)),
        predictability=predictability,
        types=["TV", "light"],
        links=list(rules),
    )


def column(page, table, field):
    page.locator(f"#portfolio-{table}").scroll_into_view_if_needed()
    return page.locator(f'#portfolio-{table} .ag-row [col-id="{field}"]')


def first(page, table, field):
    return column(page, table, field).and_(page.locator('[row-index="0"] > *'))


def test_ranking_a_target_and_a_comparison_all_follow_the_link(own_server, page, new_page):
    rules = [TypedLink("light", "TV", False, 0b11 << 20, 2.5, 0.2, False)]
    houses = {
        "Odd days": house([3, 0] * 50, 0.2, rules=rules),
        "Even days": house([0, 2] * 20, 0.4, rules=rules),
        "<b>Steady</b>": house([0.5] * 40, 0.9),
        "=Long ago": house([1] * 40, 0.7, FIRST_DAY - 1000),
    }
    with own_server.store():
        store_summaries(houses)
    page.goto(f"{own_server.url}/portfolio")
    together = page.locator("#portfolio-set")
    expect(together).to_contain_text("3 of 4 houses can take 2.50 kW out of 17:00 to 20:00")
    expect(together).to_contain_text("under 28 days in common with this choice: =Long ago.")
    expect(first(page, "houses", "name")).to_have_text("=Long ago")
    expect(column(page, "rules", "share")).to_have_text(["50%"])
    expect(column(page, "rules", "when")).to_have_text(["20–22 h"])

    page.get_by_label("Target (kW)").fill("2")
    expect(together).to_contain_text("is reached: 2 of 4 houses can take 2.00 kW")
    expect(together).to_contain_text("Odd days and Even days. 2.00 kW is met on 40 of the 40 days")
    expect(together).to_contain_text("share only 40 days, though one has 100")
    page.get_by_text("The chosen houses").click()
    expect(first(page, "chosen", "share")).to_have_text("60.0%")
    page.get_by_label("Shared days").fill("101")
    expect(together).to_contain_text("Too few days to tell")
    page.get_by_label("Shared days").fill("28")
    page.get_by_role("textbox", name="Predictability").fill("40")
    expect(together).to_contain_text("is out of reach. At best, 1 of 3 houses can take 1.00 kW")

    page.get_by_role("columnheader", name="Predictability").click()
    expect(first(page, "houses", "name")).to_have_text("<b>Steady</b>")
    with page.expect_download() as download:
        page.locator("#portfolio-houses-csv").click()
    exported = pd.read_csv(download.value.path())
    assert exported["name"].tolist() == ["<b>Steady</b>", "'=Long ago", "Even days"]
    assert exported["dependable_kw"].tolist() == [0.5, 1, 0]

    first(page, "houses", "name").click()
    heads = page.locator("#portfolio-compared th")
    expect(heads).to_have_text(["Figure", "<b>Steady</b>"])
    choose(page, "Houses to compare", "Odd days")
    expect(heads).to_have_text(["Figure", "<b>Steady</b>", "Odd days"])
    colleague = new_page(width=390)
    colleague.goto(copied_link(page))
    means = colleague.locator("#portfolio-compared tr", has_text="Mean kW").locator("td")
    expect(means).to_have_text(["Mean kW", "0.50", "1.50"])
    expect(colleague.locator("#portfolio-set")).to_contain_text("2 kW is out of reach")
    expect(first(colleague, "houses", "name")).to_have_text("<b>Steady</b>")
    assert colleague.evaluate("document.documentElement.scrollWidth") == 390


def test_tomorrow_is_for_the_houses_that_pass_or_that_reach_the_target(own_server, page):
    def using(kw, reduction_kw, first_day=FIRST_DAY):
        hours = np.tile(np.where(np.arange(24) == 18, 2 * kw, kw), (40, 1))
        recent = RecentHours(first_day, hours, np.zeros((0, 24)))
        return replace(house([reduction_kw] * 40, 0.5, first_day), recent=recent)

    with own_server.store():
        store_summaries({"A": using(1, 2), "B": using(3, 1), "Old": using(9, 0, FIRST_DAY - 400)})
    page.goto(f"{own_server.url}/portfolio")
    card = page.locator("#portfolio-tomorrow")
    expect(card).to_contain_text("On 10 Feb 2025, 2 houses should peak at 8.0 kW (")
    expect(card).to_contain_text(" kW) in the hour from 18:00, and use 100 kWh.")
    expect(card).to_contain_text("14 days before 2025-02-10: 1 of 3 houses.")
    expect(card).to_contain_text("There is no outdoor temperature")
    expect(card.locator("tr", has_text="All days").locator("td")).to_have_text(
        ["All days (16)", "4.2 kW", "0.00 kW", "0.00 kW", "100% of 384"]
    )
    page.get_by_label("Target (kW)").fill("2")
    expect(card).to_contain_text("1 house should peak at 2.0 kW")
    page.get_by_text("Hour by hour").click()
    with page.expect_download() as download:
        page.locator("#portfolio-hours-csv").click()
    exported = pd.read_csv(download.value.path(), index_col="time")["forecast_kw"]
    assert (len(exported), exported["2025-02-10T18:00:00+00:00"]) == (24, 2)
    page.get_by_label("Name contains").fill("nobody")
    expect(card).to_have_text("No house with power readings is chosen.")


def test_houses_appear_as_they_are_summarised(own_server, page, tmp_path):
    own_server.add(write_table(tmp_path / "a.parquet", laundry()), "Laundry")  # cancels its jobs
    page.goto(f"{own_server.url}/portfolio")
    waiting = page.locator("#portfolio-waiting")
    expect(waiting).to_contain_text("1 house has no summary: Laundry.")
    expect(waiting).to_contain_text("No house to show yet")
    page.get_by_role("button", name="Summarise again").click()
    expect(first(page, "houses", "days")).to_have_text("56", timeout=90_000)
    expect(first(page, "houses", "moved")).to_contain_text("dryer")
    expect(waiting).to_be_empty()

    settle(page)
    page.get_by_role("button", name="Add a simulated street").click()
    expect(waiting).to_contain_text("8 houses are still being summarised, and left out: 1 Example")
    with own_server.store():
        for job in list_jobs(kind="sample"):
            cancel(job.id)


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
