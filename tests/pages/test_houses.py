from playwright.sync_api import expect

from harness.files import four_appliances, write_table
from harness.stores import import_file


def test_a_card_gives_the_peak_and_the_main_finding(own_server, page, tmp_path):
    with own_server.store():
        import_file(write_table(tmp_path / "a.parquet", four_appliances()))
    page.goto(own_server.url)
    card = page.locator(".house-list .card")
    expect(card).to_contain_text("4 appliances")
    expect(card).to_contain_text(
        "tv and lamp are on together 1.5 times as often as by chance, at 0.14 kW.", timeout=60_000
    )
    expect(card).to_contain_text("0.19 kWappliances’ peak hour: 2 Jan 2024, 20–21 h")
