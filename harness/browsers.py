"""Chromium, watched: a console error or a request to another origin is a fault."""

import os
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

BUSY = "._dash-loading-callback,.dash-graph--pending,.unbuilt,.held-back"
UNTIL_QUIET = """(selector) => new Promise((resolve) => {
    let quiet = 0;
    const timer = setInterval(() => {
        const busy = document.querySelector(selector);
        quiet = busy ? 0 : quiet + 1;
        if (quiet > 4) resolve(clearInterval(timer));
    }, 30);
})"""
LINE_PATH = """(plot, [to, name]) => {
    const box = plot.getBoundingClientRect(), axis = plot._fullLayout[name];
    const place = (value) => box.x + axis._offset + axis.l2p(value);
    return [place(plot.layout.shapes[0].x0), place(to), box.y + box.height / 2];
}"""

expect.set_options(timeout=30_000)


def program(title, *names):
    """The path of a program that goes by one of these names. Without it, the test is skipped."""
    variable = f"COLOAD_TEST_{title.upper()}"
    path = os.environ.get(variable) or next(filter(None, map(shutil.which, names)), None)
    return path or pytest.skip(f"needs {title} (none on PATH, and {variable} is not set)")


def is_outside(url):
    parts = urlsplit(url)
    return parts.scheme not in ("data", "blob") and parts.hostname != "127.0.0.1"


@contextmanager
def chromium():
    path = program("Chromium", "chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


def watched_page(browser, faults, width=1440, **options):
    """A page in a browser profile of its own. What goes wrong in it is added to `faults`."""
    context = browser.new_context(
        viewport={"width": width, "height": 900},
        permissions=["clipboard-read", "clipboard-write"],
        **options,
    )
    page = context.new_page()

    def check_origin(request):
        if is_outside(request.url):
            faults.append(f"outside request to {request.url}")

    context.on("request", check_origin)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    return page


def settle(page):
    """Wait until the page is drawn and Dash has nothing left to do."""
    page.wait_for_selector("h1")
    page.evaluate(UNTIL_QUIET, BUSY)


def side_bar_pages(page):
    """Open each page that the side bar lists, and yield its path once it is drawn."""
    settle(page)
    paths = page.locator("#side-bar a").evaluate_all("(all) => all.map((each) => each.pathname)")
    assert len(paths) > 10
    for path in paths:
        page.evaluate("(path) => dash_clientside.navigation.goTo(path)", path)
        page.locator(f'#side-bar a[href="{path}"][data-active]').wait_for(state="attached")
        settle(page)
        yield path


def serious_findings(page):
    """What axe finds wrong with the page's accessibility."""
    return [
        (each["id"], each["nodes"][0]["html"][:200])
        for each in Axe().run(page).response["violations"]
        if each["impact"] in ("serious", "critical")
    ]


def choose(page, label, option):
    """Pick an option of a Select."""
    page.get_by_label(label, exact=True).and_(page.locator("input")).click()
    page.get_by_role("option", name=option, exact=True).click()


@contextmanager
def held_answers(page, mark="-asked"):
    """No change is answered until the end of this, and then the last is answered first.

    A change is a request with `mark` in it.
    """
    held, is_holding = [], True

    def hold(route):
        if is_holding and mark in route.request.post_data:
            held.append(route)
        else:
            route.continue_()

    settle(page)
    page.route("**/_dash-update-component*", hold)
    yield
    page.wait_for_timeout(200)
    is_holding = False
    assert held
    for route in reversed(held):
        with page.expect_response(lambda response, sent=route.request: response.request == sent):
            route.continue_()
    settle(page)


def copied_link(page):
    settle(page)
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def upload(page, *paths):
    with page.expect_file_chooser() as chooser:
        page.locator(".dropzone").click()
    chooser.value.set_files(paths)


def drop(page, *paths):
    """Drop files or folders on the page, as from a file manager."""
    (zone := page.locator(".dropzone")).scroll_into_view_if_needed()
    box = zone.bounding_box()
    data = {"items": [], "files": [str(each) for each in paths], "dragOperationsMask": 1}
    event = {"x": box["x"] + 20, "y": box["y"] + 20, "data": data}
    session = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", event | {"type": step})


def drag_line(page, graph, to, axis="xaxis"):
    """Drag a chart's line with the mouse, to a value on its axis."""
    settle(page)
    plot = page.locator(f"#{graph} .js-plotly-plot")
    plot.scroll_into_view_if_needed()
    start, end, y = plot.evaluate(LINE_PATH, [to, axis])
    drag(page, start, end, y)


def drag(page, start, end, y):
    page.mouse.move(start, y)
    page.mouse.down()
    page.mouse.move(end, y, steps=5)
    page.mouse.up()


def drawn(page, graph, expression):
    """Something of a chart as it stands, such as `data[0].x`."""
    settle(page)
    return page.locator(f"#{graph} .js-plotly-plot").evaluate(f"(plot) => plot.{expression}")


def cell(page, table, row, column):
    """A table's cell, by its row's id."""
    page.locator(f"#{table}").evaluate("(grid) => grid.scrollIntoView({ block: 'center' })")
    return page.locator(f'#{table} [row-id="{row}"] [col-id="{column}"]')
