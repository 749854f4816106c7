"""A table that follows a view, keeps its order in the link, and exports what it shows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
from dash import Input, Output, State, callback, no_update
from dash.development.base_component import Component

from components.base import words
from components.controls import grid
from components.controls.grid import Column
from pages.framework import guests
from pages.framework.downloading import on_download
from pages.framework.view import Stored, View
from services.runtime.actor import Level, may
from services.views.downloads import Download
from services.views.query import ViewQuery, in_order

MAX_ROWS = 500


@dataclass(frozen=True)
class Sheet:
    """Rows in their natural order. An `id` column, shown or not, names the row that is clicked.

    A sheet that shows an `analysis` exports that analysis's frame: the rows with the values in
    `where`, under all of its columns. Any other exports its own columns, by their fields.
    """

    title: str  # names the exported file, after the house and the run
    columns: Sequence[Column]
    rows: pd.DataFrame
    export: Callable[[], Download] | None = field(default=None, kw_only=True)  # in place of these
    analysis: str | None = None  # its name
    where: Mapping[str, str] = field(default_factory=dict)
    # Where the rows are one page that the store has sorted: how many there are, and all of them.
    total: int = 0
    every_row: Callable[[], pd.DataFrame] | None = None


class Table[Query: ViewQuery]:
    """A grid that shows what `sheet` gives, with buttons to export it.

    `sort` names the query's field that holds this table's order.

    `follows` is the part of the view that the table depends on, if not all of it. It is also
    drawn again when one of `refreshes` changes.
    """

    def __init__(
        self,
        view: View[Query],
        name: str,
        sheet: Callable[[Stored], Sheet],
        sort: str = "sort",
        follows: Input | None = None,
        for_guests: bool = False,
        refreshes: Sequence[Input] = (),
    ) -> None:
        self.id = f"{view.name}-{name}"
        self._view, self._sheet, self._sort = view, sheet, sort
        if for_guests:  # They may look and sort, but not export.
            guests.for_guests(self._draw)
        callback(
            Output(self.id, "columnDefs"),
            Output(self.id, "rowData"),
            Output(self.id, "style"),
            Output(f"{self.id}-count", "children"),
            follows or view.input,
            *refreshes,
            State(self.id, "columnDefs"),
        )(self._draw)
        on_download(view, self.id, self._download)

    def layout(self, clickable: bool = False) -> Component:
        """Return the grid. With `clickable`, a click or Enter on a row sets its `cellClicked`."""
        return grid.grid(self.id, self._sort, clickable, exports=may(Level.VIEWER))

    def _ordered(self, stored: Stored) -> tuple[Sheet, pd.DataFrame, str]:
        sheet = self._sheet(stored)
        order = getattr(self._view.query_of(stored), self._sort) or ""
        return sheet, sheet.rows if sheet.every_row else in_order(sheet.rows, order), order

    def _draw(self, stored: Stored, *rest: object) -> tuple[Any, ...]:
        sheet, rows, order = self._ordered(stored)
        shown = rows.head(MAX_ROWS)
        count = words.counted(sheet.total or len(rows), "row")
        if len(shown) < len(rows):
            count = f"The first {MAX_ROWS} of {count}. Sorting and exports cover them all."
        definitions = [column.definition(order) for column in sheet.columns]
        # Given columns, even the same ones, the grid builds all its cells anew and reports back.
        columns = no_update if definitions == rest[-1] else definitions
        return columns, grid.records(shown, sheet.columns), grid.size(len(shown)), count

    def _download(self, stored: Stored) -> Download:
        sheet, rows, order = self._ordered(stored)
        run, query = self._view.run_of(stored), self._view.query_of(stored)
        shares = tuple(each.field for each in sheet.columns if each.format == "percent")
        if sheet.export:
            made = sheet.export()
        elif sheet.analysis and run:
            made = replace(Download.of(sheet.analysis, run, query), name=sheet.title)
        else:
            rows = sheet.every_row() if sheet.every_row else rows
            frame = pd.DataFrame({each.field: _exported(rows, each) for each in sheet.columns})
            return Download(sheet.title, frame, query, run, shares=shares)
        frame = made.frame
        for column, value in sheet.where.items():
            frame = frame[frame[column] == value]
        return replace(made, frame=_in_words(in_order(frame, order), sheet.columns), shares=shares)


def _exported(rows: pd.DataFrame, column: Column) -> pd.Series[Any]:
    """A weekday, say, is a number in order to sort, and is exported by the name that is shown."""
    labels = (column.options or {}).get("refData")
    return rows[column.field].astype(str).replace(labels) if labels else rows[column.field]


def _in_words(frame: pd.DataFrame, columns: Sequence[Column]) -> pd.DataFrame:
    """An analysis's frame keeps its numbers, but its words become those on screen."""
    texts = frame.select_dtypes(exclude="number").columns
    shown = {each.field: _exported(frame, each) for each in columns if each.field in texts}
    return frame.assign(**shown)
