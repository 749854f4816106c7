"""Text is whole and in sight on a screen of 1280 pixels, in the shipped font or any other."""

import pytest
from playwright.sync_api import expect

from harness.browsers import settle
from harness.files import four_appliances, write_table

CUT_OFF = """() => {
    const shown = (css) => [...document.querySelectorAll(css)].filter((e) => e.checkVisibility());
    const clipped = shown(".mantine-Button-label").filter((e) => e.scrollWidth > e.clientWidth + 1);
    const isBroken = ({ firstChild: text }) =>
        [...(text?.data ?? "").matchAll(/[^\\s-]+/g)].some(({ index, 0: word }) => {
            const range = new Range();
            range.setStart(text, index);
            range.setEnd(text, index + word.length);
            return range.getClientRects().length > 1;
        });
    return [...clipped, ...shown(".ag-header-cell-text").filter(isBroken)].map((e) => e.innerText);
}"""
WIDER_FONT = "body, body * { font-family: monospace !important; letter-spacing: 1px; }"


@pytest.fixture(scope="module")
def run(server, tmp_path_factory):
    path = write_table(tmp_path_factory.mktemp("legible") / "a.parquet", four_appliances(28))
    return server.add(path, "Legible", timezone="America/New_York")


@pytest.fixture
def page(new_page):
    return new_page(width=1280)


def test_buttons_and_headings_fit_their_words(page, server, run):
    page.goto(server.address(run, "rules", "?tab=same-hour"))
    expect(page.get_by_role("columnheader", name="Hour (America/New_York)")).to_be_visible()
    settle(page)
    for side in ("antecedent", "consequent"):  # room for a name such as "First Floor lights"
        assert page.locator(f'.ag-header-cell[col-id="{side}"]').bounding_box()["width"] >= 130
    loaded = "[...document.fonts].filter((each) => each.status === 'loaded').map((e) => e.family)"
    assert "Inter" in page.evaluate(loaded)
    expect(page.locator(".chart .modebar-btn svg").first).to_have_css(
        "background-color", "rgba(0, 0, 0, 0)"
    )
    assert page.evaluate(CUT_OFF) == []
    page.add_style_tag(content=WIDER_FONT)
    assert page.evaluate(CUT_OFF) == []


def test_the_import_reports_energy_is_in_sight(page, server, run):
    page.goto(server.address(run, "data"))
    last = page.locator("#data-channels").get_by_role("columnheader", name="kWh stored")
    settle(page)
    last.element_handle().wait_for_element_state("stable")  # Columns slide into place.
    column, grid = last.bounding_box(), page.locator("#data-channels").bounding_box()
    assert column["x"] + column["width"] <= grid["x"] + grid["width"] + 1


@pytest.mark.parametrize(
    ("address", "table"),
    [
        ("rules?tab=same-hour&fold=yes", "rules-table"),
        ("rules?tab=follow-on", "rules-follow-table"),
        ("appliances", "appliances-list"),
    ],
)
def test_wide_tables_need_no_sideways_scrolling(page, server, run, address, table):
    page.goto(server.address(run, address))
    expect(page.locator(f"#{table}-count")).to_contain_text("row")
    page.locator(f"#{table}").scroll_into_view_if_needed()
    settle(page)
    rows = page.locator(f"#{table} .ag-body-horizontal-scroll-viewport")
    assert rows.evaluate("(rows) => rows.scrollWidth <= rows.clientWidth + 1")
