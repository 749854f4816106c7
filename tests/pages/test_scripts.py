"""The shipped part of plotly.js, against the whole that the Python package checks figures by."""

import re

from playwright.sync_api import expect
from plotly.offline import get_plotlyjs, get_plotlyjs_version

from harness.browsers import settle
from harness.servers import ROOT

SOURCE = "\n".join(
    path.read_text() for folder in ("components", "pages") for path in (ROOT / folder).rglob("*.py")
)
# The names of all attributes of these traces, and of the layout that they use.
NAMES = """(types) => {
    const { traces, layout: { layoutAttributes: layout } } = Plotly.PlotSchema.get();
    const names = (node) => node?.constructor !== Object || node.valType ? []
        : Object.entries(node).flatMap(([name, inner]) => [name, ...names(inner)]);
    const { geo, map, mapbox, polar, scene, smith, ternary, ...flat } = layout;
    return [...new Set([flat, ...types.map((type) => traces[type])].flatMap(names))];
}"""


def test_the_shipped_plotly_has_all_that_our_figures_use(page, new_page, server):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(server.address(server.house("four"), "rules"))
    settle(page)
    assert ["/vendor/" in each for each in asked if "plotly" in each] == [True]

    version = page.evaluate("Plotly.version")
    assert version.split(".")[0] == get_plotlyjs_version().split(".")[0]
    assert f"plotly.js {version}," in (ROOT / "assets/vendor/plotly.js/README.md").read_text()
    types = sorted({each.lower() for each in re.findall(r"\bgo\.([A-Z]\w+)", SOURCE)} - {"layout"})
    assert {"heatmap"} <= {*types} <= {*page.evaluate("Plotly.PlotSchema.get().traces")}

    whole = new_page()
    whole.add_script_tag(content=get_plotlyjs())
    lacking = {*whole.evaluate(NAMES, types)} - {*page.evaluate(NAMES, types)}
    assert lacking.isdisjoint(re.findall(r'(\w+)(?:=|":)', SOURCE))


def test_a_grid_out_of_sight_waits_for_the_charts_but_not_for_scrolling(page, server):
    held = []
    page.route("**/plotly-cartesian*", lambda route: held.append(route))
    page.set_viewport_size({"width": 1440, "height": 500})
    page.goto(server.address(server.house("four"), "rules"), wait_until="domcontentloaded")
    expect(page.locator("#rules-pairs.unbuilt")).to_be_attached()
    held[0].continue_()
    expect(page.locator("#rules-pairs .ag-row")).not_to_have_count(0)
    assert page.evaluate("scrollY") == 0
