"""The shapes of the report, which know where a page may break."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from components.charts.figures import graph

TALLEST = 740  # pixels: with its section's heading and lead, this still fits a sheet of Letter
MOST_ROWS = 56  # whose names can be read at that height


def section(title: str, lead: Any, *rest: Any) -> Component:
    """Return a section whose title stays on one printed page with `lead`."""
    head = [html.H2(title), *(lead if isinstance(lead, list) else [lead])]
    return html.Section([html.Div(head, className="whole"), *rest])


def chart(name: str, label: str, figure: dict[str, Any], rows: int = 0) -> Component:
    """Return a figure as a static chart that fits a page, or a note if it has too many `rows`."""
    if rows > MOST_ROWS:
        return note(f"{label}: its {rows:,} rows do not fit on a page. Follow the link to see it.")
    layout = figure["layout"] | {"height": min(figure["layout"]["height"], TALLEST)}
    drawn = graph(f"report-{name}", label, drawn=figure | {"layout": layout}, staticPlot=True)
    return html.Div([html.H3(label), drawn], className="whole")


def note(text: str) -> Component:
    """Return a paragraph of fine print."""
    return html.P(text, className="quiet")
