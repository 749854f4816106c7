"""The Data page's import report in Chromium."""

from playwright.sync_api import expect

from tests.analytics.ingest.uploads import table, to_bytes


def test_it_tells_of_readings_that_were_dropped_or_changed(page, server, tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes(to_bytes(table({f"plug {n} (W)": [0, 90, -9999, -3] * 30 for n in range(52)})))
    page.goto(server.address(server.add(path, "Faulty"), "data"))
    expect(page.locator(".answer", has_text="rows read")).to_contain_text("1,560 readings dropped")
    expect(page.get_by_text("Changed 1,560 readings of plug 0 (30)")).to_be_visible()
