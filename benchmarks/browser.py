"""What an analyst waits for in Chromium, which shares this computer with the server."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.timing import Table, timed
from harness.browsers import BUSY, chromium, settle, watched_page
from harness.servers import Server
from services.runs import Run
from services.sharing.links import new_guest_link
from services.views.rules.query import RulesQuery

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
_CHANGE = """([id, data, selector]) => new Promise((resolve) => {
  let drawn = 0;
  const painted = () => requestAnimationFrame(() => setTimeout(() => (drawn = performance.now())));
  const observer = new MutationObserver(painted);
  observer.observe(document.querySelector("main"), { childList: true, subtree: true });
  performance.clearResourceTimings();
  const began = performance.now();
  dash_clientside.set_props(id, { data });
  const timer = setInterval(() => {
    const busy = document.querySelector(selector);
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


def first_view(browser: Any, address: str, faults: list[str]) -> list[float]:
    """Seconds until each part is painted, in a new profile, and its main thread's in all."""
    page = watched_page(browser, faults)
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.add_init_script(_WATCH)
    page.goto(address)
    page.wait_for_function("() => Object.values(painted).filter(Boolean).length === 3", polling=200)
    seconds = {part: ms / 1000 for part, ms in page.evaluate("painted").items()}
    settle(page)
    metrics = {
        each["name"]: each["value"] for each in tools.send("Performance.getMetrics")["metrics"]
    }
    page.context.close()
    return [*(seconds[part] for part in ("findings", "map", "table")), metrics["TaskDuration"]]


def usual_view(browser: Any, address: str, faults: list[str]) -> list[float]:
    views = [first_view(browser, address, faults) for _ in range(3)]
    return [median(each) for each in zip(*views, strict=True)]


def filtering(page: Any, address: str, name: str) -> list[float]:
    _open(page, address)
    times = [page.evaluate(_CHANGE, [f"{name}-change", each, BUSY]) for each in _FILTERS[name]]
    after_answer, in_all = zip(*times, strict=True)
    return [median(after_answer), max(after_answer), median(in_all)]


def in_chromium(folder: Path, run: Run) -> Iterator[Table]:
    server, faults = Server(folder), list[str]()
    try:
        with chromium() as browser:
            link = server.address(run, "rules", f"?run={run.id}&tab=pairs&hour=21")
            shared = new_guest_link(run, RulesQuery.parse({"tab": "pairs", "hour": "21"}), days=1)
            links = [
                ["The server has just started", *first_view(browser, link, faults)],
                ["It has shown the house before", *usual_view(browser, link, faults)],
                ["A guest's", *usual_view(browser, server.url + shared, faults)],
            ]
            page = watched_page(browser, faults)
            changes = [
                [name.title(), *filtering(page, server.address(run, name), name)]
                for name in _FILTERS
            ]
    finally:
        server.stop()
    if faults:
        raise RuntimeError(faults)
    parts = "Findings, s", "Map, s", "Table, s", "Main thread, CPU s"
    yield Table(["A shared link, with an empty browser cache", *parts], links)
    yield Table(
        [
            "A filter on",
            "Last response to drawn, median ms",
            "Slowest",
            "Gesture to drawn, median ms",
        ],
        changes,
    )


def crowded_pages(folder: Path, run: Run) -> Table:
    """Each page of a house of many channels, from a server that has shown nothing else."""
    rows, faults = [], list[str]()
    with chromium() as browser:
        page = watched_page(browser, faults)
        for name in ("rules", "overview", "clusters", "flexibility", "appliances", "report"):
            server = Server(folder)
            try:
                _open(page, server.url)
                times = [timed(partial(_open, page, server.address(run, name))) for _ in range(2)]
                rows.append([name.title(), *(each.seconds for each in times), _peak_gb(server)])
                page.goto("about:blank")
            finally:
                server.stop()
    if faults:
        raise RuntimeError(faults)
    title = f"With {run.info.summary.appliances} channels"
    return Table([title, "First open, s", "Again, s", "Web process, peak GB"], rows)


def _open(page: Any, address: str) -> None:
    page.goto(address)
    settle(page)


def _peak_gb(server: Server) -> float:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9
