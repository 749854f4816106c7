"""The state that every part of the Portfolio page shares."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from dash import Input, Output, callback, html

from components.base.blocks import notice
from components.controls.grid import Column
from pages.framework.poller import Poller
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored, View
from services.views.groups import StoredGroup
from services.views.portfolio import SIZING_FIELDS, PortfolioQuery

view = View("portfolio", PortfolioQuery)
poller = Poller("portfolio-waiting", every_ms=1500)
arrivals = poller.changed  # changes when a house or a summary arrives
study_poller = Poller("portfolio-study", every_ms=1000)
refreshes: list[Input] = [arrivals, study_poller.changed]

Draw = Callable[[StoredGroup, PortfolioQuery], list[Any]]


def drawn(name: str, *fields: str) -> Callable[[Draw], None]:
    """Return a decorator that fills `portfolio-NAME` from the group, unless that is empty.

    It follows the fields that choose and size the group, and these.
    """

    def register(draw: Draw) -> None:
        follows = view.part(name, {*SIZING_FIELDS, *fields})

        @callback(Output(f"portfolio-{name}", "children"), follows, *refreshes)
        def fill(stored: Stored, *_: object) -> list[Any]:
            group = StoredGroup(query := view.query_of(stored))
            return draw(group, query) if group.names else [answer("No house passes these filters.")]

    return register


def analysis_table(
    analysis: str, columns: Sequence[Column], sort: str, fields: Collection[str] = ()
) -> Table[PortfolioQuery]:
    """Return a table of one of the group's analyses, which follows these further fields."""

    def sheet(stored: Stored) -> Sheet:
        return Sheet(analysis, columns, StoredGroup(view.query_of(stored)).answer(analysis).frame)

    follows = view.part(analysis, {*SIZING_FIELDS, *fields, sort})
    return Table(view, analysis, sheet, sort, follows, refreshes=refreshes)


def answer(text: Any, detail: str = "", cautions: Sequence[str] = ()) -> html.Div:
    """Return a tab's answer, with a quieter line and any cautions below it."""
    lines = [html.P(text, className="answer"), html.Div(detail, className="quiet")]
    return html.Div(
        [html.Div(lines), notice(" ".join(cautions)) if cautions else None], className="stack"
    )
