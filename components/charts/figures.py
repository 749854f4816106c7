"""The one factory for charts. They are drawn light, and assets/charts.css themes them."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from dash import dcc
from dash.development.base_component import Component
from dash.html import Figure
from plotly.basedatatypes import BaseTraceType

from components.base.blocks import aria
from components.base.words import shortened

ACCENT = "#4c6ef5"
CONTRAST = "#e8890c"  # tells apart from the accent with any colour vision
MUTED = "#98a1b0"
# Okabe and Ito's palette, led by the accent, less the black and yellow that one theme would hide.
CATEGORIES = (ACCENT, "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a6d3b", MUTED)
FONT = 'Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif'


def tint(colour: str, opacity: float) -> str:
    """Return a "#rrggbb" colour with an opacity from 0 to 1."""
    red, green, blue = bytes.fromhex(colour.lstrip("#"))
    return f"rgba({red},{green},{blue},{opacity})"


SEQUENTIAL = [[0, tint(ACCENT, 0.08)], [1, tint(ACCENT, 1)]]  # by opacity, to suit both themes

_TALLEST = 1800  # pixels, or about 100 named rows. A taller chart scrolls within its card.
_SCALE_HEIGHT = 44  # pixels of an x-axis's labels
_AXIS = {
    "automargin": True,
    "gridcolor": "#eceef2",
    "linecolor": "#d5d9e0",
    "zeroline": False,
    "title": {"standoff": 8, "font": {"size": 12}},
}
_TEMPLATE = {
    "layout": {
        "font": {"family": FONT, "size": 12, "color": "#495057"},
        "paper_bgcolor": "white",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "colorway": CATEGORIES,
        "margin": {"l": 8, "r": 8, "t": 28, "b": 8},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "bgcolor": "rgba(0,0,0,0)",
        },
        "hoverlabel": {
            "bgcolor": "#212529",
            "bordercolor": "#212529",
            "font": {"color": "white", "family": FONT},
            "align": "left",
            "namelength": -1,
        },
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": MUTED, "activecolor": ACCENT},
    }
}


def figure(*traces: BaseTraceType, height: int, **layout: Any) -> dict[str, Any]:
    """Return a figure with every string escaped, since Plotly renders tags and links.

    Markup works only in a `hovertemplate`, so pass names to one as data (`text`, `customdata`, an
    axis), never within it. Use no WebGL traces: the content security policy stops them.
    """
    data = [trace.to_plotly_json() for trace in traces]
    settings = go.Layout(height=height, **layout).to_plotly_json()
    if height > _TALLEST:
        _put_scales_on_top(data, settings)
    return {"data": _escaped(data), "layout": _escaped(settings) | {"template": _TEMPLATE}}


def graph(
    id_: str,
    label: str,
    height: int = 0,
    zoom: bool = False,
    drawn: dict[str, Any] | None = None,
    **config: Any,
) -> Component:
    """Return a chart of the `drawn` figure, or a place `height` pixels high for a callback to fill.

    `label` names it for screen readers, and names its saved image.
    """
    buttons = ["toImage", *(["zoomIn2d", "zoomOut2d", "resetScale2d"] if zoom else [])]
    options: Any = {
        "showSendToCloud": False,  # The toolbar would offer to send a household's data away.
        "displaylogo": False,
        "modeBarButtons": [buttons],
        "toImageButtonOptions": {"filename": label, "scale": 2},
        **config,
    }
    shown = drawn or figure(height=height, xaxis={"visible": False}, yaxis={"visible": False})
    look: Any = {"className": "chart", **aria(label)}
    if shown["layout"]["height"] > _TALLEST:
        look |= {"className": "chart scrolling", "tabIndex": 0}
    return Figure(dcc.Graph(id_, figure=shown, config=options), **look)


def colour_key(title: str, **settings: Any) -> dict[str, Any]:
    """Return the settings of a heat map's colour bar, which lies above its left end."""
    place = {"x": 0, "xanchor": "left", "y": 1, "yanchor": "bottom", "xpad": 0, "ypad": 6}
    shape = {"orientation": "h", "lenmode": "pixels", "len": 200, "thickness": 8, "outlinewidth": 0}
    heading = {"text": title, "side": "top", "font": {"size": 12}}
    return {"title": heading} | place | shape | settings


def draggable_line(x: float, axis: str = "x") -> dict[str, Any]:
    """Return a vertical line at `x`, for a graph with `edits={"shapePosition": True}`."""
    # Its ends lie far outside the chart, so that no drag can tilt it or lift it out of sight.
    place = {"xref": axis, "x0": x, "x1": x, "yref": "paper", "y0": -10, "y1": 11}
    return {"type": "line", "line": {"color": "#e03131", "width": 2, "dash": "dash"}} | place


def dragged_to(relayout: dict[str, Any] | None) -> float | None:
    """Return the x at which a graph's `relayoutData` says its line was dropped, or None."""
    return (relayout or {}).get("shapes[0].x0")


def name_axis(names: Sequence[str], letters: int = 26) -> dict[str, Any]:
    """Return an axis that names the rows at y = 0, 1, 2..., from the top down."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [shortened(each, letters) for each in names],
        "range": [len(names) - 0.5, -0.5],
        "ticks": "",
        "ticklabelstandoff": 6,
        "ticklabeloverflow": "allow",  # Or Plotly measures every label anew as it adds each one.
        "fixedrange": True,
        "showgrid": False,
    }


def rows_height(rows: int) -> int:
    """Return the height in pixels of a chart with this many rows on a `name_axis`."""
    return 120 + rows * (36 if rows <= 6 else 26 if rows <= 20 else 17)


def hour_axis(zone: str) -> dict[str, Any]:
    """Return an axis for the hours at x = 0 to 23, titled with their time zone."""
    ticks = {"tick0": 0, "dtick": 3, "tickformat": "02d", "tickangle": 0}
    return {"title": f"Hour ({zone})", "range": [-0.5, 23.5], "fixedrange": True, **ticks}


def _put_scales_on_top(data: list[dict[str, Any]], layout: dict[str, Any]) -> None:
    """At the foot of a chart that scrolls, they would be out of sight."""
    for name, axis in layout.items():
        if name.startswith("xaxis"):
            axis["side"] = "top"
    for trace in data:
        if key := trace.get("colorbar"):
            key["y"] = 1 + _SCALE_HEIGHT / layout["height"]


def _escaped(value: Any) -> Any:
    if isinstance(value, str):
        return html.escape(value, quote=False)
    if isinstance(value, dict):
        return {
            key: each if key == "hovertemplate" else _escaped(each) for key, each in value.items()
        }
    if isinstance(value, np.ndarray) and value.dtype.kind in "OUT":
        return _escaped(value.tolist())
    if isinstance(value, list | tuple):
        return [_escaped(each) for each in value]
    return value
