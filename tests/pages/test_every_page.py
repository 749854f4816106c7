"""What must hold on every page: it is accessible, it fits a phone, and names stay text."""

import pytest

from harness.browsers import serious_findings, side_bar_pages
from harness.files import four_appliances, write_table
from harness.stores import run_jobs

MARKUP = '<a href="/x"><img src=/x>tv</a> %{y}'


@pytest.fixture(scope="module")
def house(server, tmp_path_factory):
    series = four_appliances(days=21)
    series[MARKUP] = series.pop("tv")
    series["dishwasher in the utility room behind the kitchen, on the second circuit"] = (
        series.pop("lamp") * 40
    )
    path = write_table(tmp_path_factory.mktemp("house") / "a.parquet", series)
    run = server.add(path, f"{MARKUP} house", models=True)
    with server.store():
        run_jobs("spmm", "summary")
    return run


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 390)])
def test_every_page_in_the_side_bar(new_page, server, house, scheme, width):
    page, problems = new_page(width=width, color_scheme=scheme, reduced_motion="reduce"), []
    page.goto(server.address(house, "links"))
    for path in side_bar_pages(page):
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            problems.append((path, "scrolls sideways"))
        if page.locator('a[href="/x"], a[*|href="/x"], img[src="/x"]').count():
            problems.append((path, "renders a name as markup"))
        problems += [(path, *each) for each in serious_findings(page)]
    assert not problems, "\n".join(map(str, problems))
