"""Times Coload beside its peers, and prints the tables of docs/performance.md."""

import argparse
import os
import platform
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from pkgutil import resolve_name

import psutil

from benchmarks.timing import Table

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
USUAL = (
    "ingest",
    "associations",
    "routines",
    "flexibility",
    "prediction",
    "pages",
    "portfolio",
    "journeys",
)
PARTS = {name: f"{name}:tables" for name in (*USUAL, "billion", "scale", "fleet", "lists")} | {
    "ingest-fleets": "ingest_fleets:tables",
    "large-models": "prediction:large",
    "accuracy": "prediction:accuracy",
    "clusters": "clusters:tables",
    "day-ahead": "day_ahead:tables",
    "events": "events:tables",
}
SIZED_BY = {"fleet": ("houses", "days"), "lists": ("houses",)}


def hardware() -> Table:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text() if info.exists() else "")
    row = [
        named[1] if named else platform.processor(),
        os.cpu_count(),
        round(psutil.virtual_memory().total / 2**30),
        platform.system(),
        platform.python_version(),
    ]
    return Table(["Processor", "Cores", "Memory, GB", "System", "Python"], [row])


def measure(part: str, size: dict[str, int]) -> list[Table]:
    """With a scratch folder, and a store of its own in it."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(COLOAD_HOME=str(Path(folder, "home")), DATABASE_URL="")
        return list(resolve_name(f"benchmarks.{PARTS[part]}")(Path(folder), **size))


def with_table(page: str, table: Table) -> str:
    """The page, with this table in place of the one that has the same headings."""
    text = table.markdown()
    headings = re.escape(text.partition("\n")[0])
    return re.sub(rf"^{headings}(\n\|.*)*", lambda _: text, page, flags=re.MULTILINE)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    long = ", ".join(name for name in PARTS if name not in USUAL)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"by default {', '.join(USUAL)}; also {long}"
    )
    parser.add_argument("--write", action="store_true", help="also put the tables into that page")
    parser.add_argument("--houses", type=int, default=10_000, help="in the parts fleet and lists")
    parser.add_argument("--days", type=int, default=100, help="of history, in the part fleet")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}; choose from {', '.join(PARTS)}")

    def show(tables: list[Table]) -> None:
        for table in tables:
            print(table.markdown(), end="\n\n", flush=True)
            if options.write:
                PAGE.write_text(with_table(PAGE.read_text("utf-8"), table), "utf-8")

    show([hardware()])
    for part in options.parts or USUAL:
        # A new process, so that no part gains from another's caches or counts its memory.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            size = {name: getattr(options, name) for name in SIZED_BY.get(part, ())}
            show(pool.submit(measure, part, size).result())
