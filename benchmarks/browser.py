"""What an analyst waits for in Chromium, which shares this computer with the server."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.timing import Table
from harness.browsers import chromium, settle, watched_page
from harness.servers import Server
from services.runs import Run

# Runs before the page's own scripts. It notes when each part of Rules has first been painted.
_WATCH = """
window.painted = {};
const parts = {
  findings: "#rules-linked .headline",
  map: "#rules-pair-map .heatmaplayer image",
  table: "#rules-pairs .ag-row",
};
(function look() {
  for (const [name, selector] of Object.entries(parts)) {
    if (!(name in painted) && document.querySelector(selector)) {
      painted[name] = null;
      setTimeout(() => (painted[name] = performance.now()));
    }
  }
  if (Object.keys(painted).length < 3) requestAnimationFrame(look);
})();
"""
# Makes a change, and waits for the frame after the last alteration of the page.
_CHANGE = """([id, data]) => new Promise((resolve) => {
  let drawn = 0;
  const painted = () => requestAnimationFrame(() => setTimeout(() => (drawn = performance.now())));
  const observer = new MutationObserver(painted);
  observer.observe(document.querySelector("main"), { childList: true, subtree: true });
  performance.clearResourceTimings();
  const began = performance.now();
  dash_clientside.set_props(id, { data });
  const timer = setInterval(() => {
    const busy = document.querySelector("._dash-loading-callback,.dash-graph--pending");
    if (busy || !drawn || performance.now() - drawn < 300) return;
    clearInterval(timer);
    observer.disconnect();
    const answered = performance.getEntriesByType("resource").map((each) => each.responseEnd);
    resolve([drawn - Math.max(...answered), drawn - began]);
  }, 50);
})"""
_FILTERS: dict[str, list[dict[str, Any]]] = {
    "rules": [
        *({"hour": hour} for hour in ("21", "7", "")),
        *({"ratio": ratio} for ratio in (1.2, 3, 1.5)),
        *({"days": days} for days in ("weekends", "all")),
    ],
    "clusters": [{"k": 3}, {"k": 12}, {"measure": "rhythm"}, {"days": "weekends"}],
    "overview": [{"utility": "iu"}, {"trace": ["kettle"]}, {"days": "weekends"}],
    "flexibility": [{"hours": 2}, {"peak": "07:00"}, {"days": "weekends"}],
}


def first_view(browser: Any, address: str, faults: list[str]) -> dict[str, float]:
    """Seconds until each part is painted, in a new profile."""
    page = watched_page(browser, faults)
    page.add_init_script(_WATCH)
    page.goto(address)
    page.wait_for_function("() => Object.values(painted).filter(Boolean).length === 3", polling=200)
    seconds = {part: ms / 1000 for part, ms in page.evaluate("painted").items()}
    settle(page)
    page.context.close()
    return seconds


def filtering(page: Any, address: str, name: str) -> list[float]:
    page.goto(address)
    settle(page)
    times = [page.evaluate(_CHANGE, [f"{name}-change", each]) for each in _FILTERS[name]]
    after_answer, in_all = zip(*times, strict=True)
    return [median(after_answer), max(after_answer), median(in_all)]


def in_chromium(folder: Path, run: Run) -> Iterator[Table]:
    server, faults = Server(folder), list[str]()
    try:
        with chromium() as browser:
            link = server.address(run, "rules", f"?run={run.id}&tab=pairs&hour=21")
            first, *later = (first_view(browser, link, faults) for _ in range(4))
            page = watched_page(browser, faults)
            changes = [
                [name.title(), *filtering(page, server.address(run, name), name)]
                for name in _FILTERS
            ]
    finally:
        server.stop()
    if faults:
        raise RuntimeError(faults)
    parts = ("findings", "map", "table")
    yield Table(
        ["A shared link, with an empty browser cache", "Findings, s", "Map, s", "Table, s"],
        [
            ["The server has just started", *(first[part] for part in parts)],
            [
                "It has shown the house before",
                *(median(each[part] for each in later) for part in parts),
            ],
        ],
    )
    yield Table(
        [
            "A filter on",
            "Last response to drawn, median ms",
            "Slowest",
            "Gesture to drawn, median ms",
        ],
        changes,
    )
