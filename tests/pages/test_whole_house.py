"""The pages of a house with no appliances."""

import re

import numpy as np
from playwright.sync_api import expect

from harness.browsers import choose, drawn, settle
from harness.files import write_table


def test_each_page_shows_its_use_or_says_what_it_needs(page, server, tmp_path):
    minutes = np.arange(14 * 1440)
    watts = np.where(minutes // 60 % 24 == 18, 1500.0, 300) + minutes % 2
    run = server.add(write_table(tmp_path / "a.parquet", {"mains": watts}), "Only a total")

    def visit(name):
        path = f"/houses/{run.house_id}/{name}"
        page.evaluate("(path) => dash_clientside.navigation.goTo(path)", path)
        page.locator(f'#side-bar a[href="{path}"][data-active]').wait_for(state="attached")
        settle(page)
        assert not re.search(r"(?i)\b(nan|0 appliances)\b", page.inner_text("body"))

    page.goto(f"{server.url}/?name=only a total")
    card = page.get_by_role("link", name="Only a total")
    expect(card).to_contain_text("118 kWh")  # 14 days of 8.4 kWh
    card.click()
    expect(page.locator(".stats").first).to_contain_text("1.50 kW")
    assert drawn(page, "overview-day", "data.at(-1).y[18]") == 1.5005
    for name in ("rules", "clusters", "prediction", "flexibility"):
        visit(name)
        expect(page.get_by_role("heading", name="This needs appliances")).to_be_visible()
        if name == "prediction":
            expect(page.locator("#prediction-tomorrow")).to_contain_text("from 18:00")
    for name in ("data", "report", "appliances"):
        visit(name)
    choose(page, "Role", "Net total")
    expect(page.locator("#appliances-changes")).to_contain_text("mains: role net total")
