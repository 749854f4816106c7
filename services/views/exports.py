"""Tables as CSV and Excel files, in which users' text stays text."""

import io
import re

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def to_csv(table: pd.DataFrame) -> str:
    """A spreadsheet would run a cell that starts like a formula, so that gets an apostrophe."""
    texts = table.select_dtypes(["object", "string", "category"])
    safe = table.assign(**{str(name): texts[name].map(_inert) for name in texts})
    return safe.rename(columns=_inert).to_csv(index=False, lineterminator="\n")


def to_excel(table: pd.DataFrame) -> bytes:
    buffer = io.BytesIO()
    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    with pd.ExcelWriter(buffer, engine="xlsxwriter", engine_kwargs={"options": options}) as book:
        sheet = book.book.add_worksheet("Coload")
        # Even with formulas off, xlsxwriter takes {=...} for an array formula.
        sheet.add_write_handler(
            str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else None
        )
        table.to_excel(book, sheet_name="Coload", index=False, freeze_panes=(1, 0))
        sheet.set_column(0, len(table.columns), 18)
    return buffer.getvalue()


def file_stem(*parts: str) -> str:
    """A descriptive file name that is safe in a header and on any disk."""
    return "-".join(re.findall(r"\w+", " ".join(parts).lower()))[:120] or "coload"


def _inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
