"""A plot small enough for a table row, as an image that costs the browser nothing."""

from collections.abc import Sequence
from urllib.parse import quote

from dash import html
from dash.development.base_component import Component

from components.charts.figures import ACCENT


def sparkline(
    values: Sequence[float | None], label: str, width: int = 140, colour: str = ACCENT
) -> Component:
    """Return a step plot of the values, `width` pixels wide. None leaves a gap."""
    height, known = 28, [value for value in values if value is not None]
    low, high = min([0, *known]), max([0, *known])
    scale, step = (height - 2) / (high - low or 1), width / max(len(values), 1)
    path, pen = "", "M"
    for place, value in enumerate(values):
        if value is not None:
            path += f"{pen}{place * step:.1f} {height - 1 - (value - low) * scale:.1f}h{step:.1f}"
        pen = "M" if value is None else "L"
    image = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">'
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="1.2"/></svg>'
    )
    return html.Img(src=f"data:image/svg+xml,{quote(image)}", alt=label, width=width, height=height)
