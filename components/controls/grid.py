"""The data grid, with its columns' formats and its export buttons."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import dash_ag_grid as dag
import dash_mantine_components as dmc
import pandas as pd
from dash import html
from dash.development.base_component import Component

from components.controls.downloads import download_buttons

ROW_HEIGHT = 36
HEADER_HEIGHT = 48
VISIBLE_ROWS = 13
LETTER_WIDTH, CELL_PADDING = 7, 20  # pixels, by which a heading's longest word is given room

Format = Literal["text", "day", "hour", "count", "percent", "number", "small"]
"""Each but text is a function in assets/grid.js. `small` suits q-values."""


@dataclass(frozen=True)
class Column:
    """A table's column, on screen and in its exports.

    `field` names it in the frame, `digits` is its decimals, `hint` is its heading's tooltip,
    `width` is its least width in pixels, and `options` are further settings for AG Grid.
    """

    field: str
    title: str
    format: Format = "text"
    digits: int = 0
    hint: str = ""
    width: int = 0
    options: Mapping[str, Any] | None = None

    def definition(self, order: str) -> dict[str, Any]:
        """Return the column as AG Grid takes it. `order` is the sorted field, or "-field"."""
        is_number = self.format not in ("text", "day")
        width = self.width or (104 if is_number else 140)
        longest_word = max(map(len, self.title.split()), default=0)
        definition = {
            "field": self.field,
            "headerName": self.title,
            "headerTooltip": self.hint,
            "minWidth": max(width, LETTER_WIDTH * longest_word + CELL_PADDING),
            "flex": width,
            "sort": {self.field: "asc", f"-{self.field}": "desc"}.get(order),
        }
        if is_number:
            definition |= {"type": "rightAligned", "sortingOrder": ["desc", "asc", None]}
        if self.format != "text":
            call = f"{self.format}(params.value, {self.digits})"
            definition["valueFormatter"] = {"function": call}
        return definition | dict(self.options or {})


def out_of(part: Column, whole: Column) -> list[Column]:
    """Return two counts' columns, which show as one ("39 of 41") and export as two."""
    told = f"count(params.value) + ' of ' + count(params.data.{whole.field})"
    return [
        replace(part, options={"valueFormatter": {"function": told}}),
        replace(whole, options={"hide": True}),
    ]


def grid(id_: str, sort: str, clickable: bool, exports: bool) -> Component:
    """Return an empty grid for a callback to fill. `sort` is the link's field for its order."""
    listeners = {"sortChanged": [f"sortInLink(params, '{sort}')"]}
    if clickable:
        listeners["cellKeyDown"] = [f"clickOnEnter(params, '{id_}')"]
    table = dag.AgGrid(
        id=id_,
        className="grid clickable" if clickable else "grid",
        style=size(4),
        getRowId="params.data.id",
        # The server sorts, as it has every row.
        defaultColDef={
            "comparator": {"function": "asServed"},
            "wrapHeaderText": True,
            "cellDataType": False,
            "suppressMovable": True,
        },
        dashGridOptions={
            "rowHeight": ROW_HEIGHT,
            "headerHeight": HEADER_HEIGHT,
            "animateRows": False,
            "suppressMultiSort": True,
            "suppressColumnVirtualisation": True,  # or a screen reader would miss columns
            # Otherwise a grid far down the page is blank in a screenshot of the whole page.
            "suppressContentVisibilityAuto": True,
            # Tab leaves the grid, rather than stopping at each of its cells. Arrows move within it.
            **{each: {"function": "false"} for each in ("tabToNextCell", "tabToNextHeader")},
            "localeText": {"noRowsToShow": "Nothing to list"},
            "tooltipShowDelay": 300,
        },
        eventListeners=listeners,
    )
    buttons = download_buttons(id_) if exports else None
    foot = [dmc.Text(id=f"{id_}-count", className="quiet"), buttons]
    return html.Div([table, dmc.Group(foot, justify="space-between", mt=6)])


def records(rows: pd.DataFrame, columns: Sequence[Column]) -> list[dict[str, Any]]:
    """Return a frame's rows as the grid takes them. Those with no `id` are numbered."""
    ids = rows.get("id", rows.index)
    days = {each.field: "string" for each in columns if each.format == "day"}
    shown = rows.astype(days).assign(id=ids.astype(str))
    return json.loads(shown.to_json(orient="records", double_precision=15))


def size(rows: int) -> dict[str, int]:
    """Return the style that gives a grid of this many rows its height."""
    scroll_bar = 18
    return {"height": HEADER_HEIGHT + ROW_HEIGHT * min(max(rows, 2), VISIBLE_ROWS) + scroll_bar}
