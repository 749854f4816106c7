"""Tables as CSV, Excel, Parquet and JSON, in which users' text stays text."""

import io
import json
import re
from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd
import xlsxwriter

from analytics.analyses.frames import iso_times, to_polars
from analytics.analyses.settings import as_text
from services.views import excel

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_SHEET_ROWS = 2**20 - 1  # Excel's limit, less the headings
_LONGEST_STEM = 120  # bytes: disks allow 255, and a browser may add " (1)" and more


def to_csv(table: pd.DataFrame) -> str:
    """Return a plain table. A cell that a spreadsheet would run as a formula gets an apostrophe."""
    texts = table.select_dtypes(["object", "string", "category"])
    safe = table.assign(**{str(name): texts[name].map(_inert) for name in texts})
    return _times_as_text(safe).rename(columns=_inert).to_csv(index=False, lineterminator="\n")


def to_excel(table: pd.DataFrame, about: Mapping[str, Any], shares: Collection[str] = ()) -> bytes:
    """Return a workbook with the table on its first sheet, and `about` on one called About.

    Rows that do not fit go on further sheets. `shares` names columns to show as percentages,
    beside those whose names say so.
    """
    facts = {name: each for name, each in about.items() if name != "settings"}
    facts["notes"] = " ".join(about.get("notes", ()))
    facts |= {f"setting: {name}": each for name, each in about.get("settings", {}).items()}
    rows = [(name, as_text(each)) for name, each in facts.items()]
    cells, starts = (
        excel.with_dates(_times_as_text(table)),
        range(0, max(len(table), 1), _SHEET_ROWS),
    )
    sheets = {
        f"Coload {number}" if first else "Coload": cells[first : first + _SHEET_ROWS]
        for number, first in enumerate(starts, 1)
    }
    sheets["About"] = pd.DataFrame(rows, columns=["name", "value"])
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        for name, frame in sheets.items():
            excel.add_sheet(book, name, frame, shares)
    return buffer.getvalue()


def to_parquet(table: pd.DataFrame, about: Mapping[str, Any]) -> bytes:
    """Return a Parquet file, with `about` as JSON under the metadata key "coload"."""
    buffer = io.BytesIO()
    to_polars(table).write_parquet(buffer, metadata={"coload": json.dumps(about)})
    return buffer.getvalue()


def to_json(table: pd.DataFrame, about: Mapping[str, Any]) -> str:
    """Return `about` as a JSON object, with the table added as `columns` and `rows`."""
    head = json.dumps({**about, "columns": list(table.columns)}).removesuffix("}")
    # polars writes the rows, as millions of values would be slow and large as Python objects.
    return f'{head}, "rows": {to_polars(_times_as_text(table)).write_json()}}}'


def file_stem(*parts: str) -> str:
    """Return a descriptive file name that is safe in a header and on any disk."""
    stem = "-".join(re.findall(r"\w+", " ".join(parts).lower()))
    return stem.encode()[:_LONGEST_STEM].decode(errors="ignore") or "coload"


def _times_as_text(table: pd.DataFrame) -> pd.DataFrame:
    times = table.select_dtypes("datetimetz")
    return table.assign(**{str(name): iso_times(times[name]) for name in times})


def _inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
