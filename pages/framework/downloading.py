"""Buttons that download a table of the view, in the format that each one names."""

from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from typing import Any

from dash import Input, Output, callback, ctx, dcc

from components.controls.downloads import SPREADSHEETS
from pages.framework.view import Stored, View
from services.views.downloads import Download, Format

_FORMATS: dict[str, Format] = {"csv": "csv", "excel": "xlsx", "parquet": "parquet"}


def on_download(
    view: View[Any],
    id_: str,
    make: Callable[[Stored], Download],
    labels: Sequence[str] = SPREADSHEETS,
) -> None:
    """Answer the buttons of `download_buttons(id_, labels)` with the table that `make` gives."""
    formats = {f"{id_}-{label.lower()}": _FORMATS[label.lower()] for label in labels}

    @callback(
        Output(f"{id_}-file", "data"),
        *(Input(button, "n_clicks") for button in formats),
        view.state,
        prevent_initial_call=True,
    )
    def send(*arguments: Any) -> dict[str, Any]:
        download, format = make(arguments[-1]), formats.get(ctx.triggered_id or "", "csv")
        # The byte order mark makes Excel read names as UTF-8. pandas skips it.
        mark = BOM_UTF8 if format == "csv" else b""
        return dcc.send_bytes(mark + download.export(format), download.file_name(format))
