"""Where files are dropped. assets/upload.js sends them, and then sets a store."""

from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from components.base.blocks import aria, icon

_READINGS = (
    "Appliances or a whole house, hourly or finer. CSV, Excel or Parquet, plain or zipped; "
    "UK-DALE, REDD, ECO, REFIT, Emporia, Home Assistant and others."
)


def dropzone(
    title: str, house_id: str = "", formats: str = _READINGS, store: str = "uploaded"
) -> Component:
    """Return the drop zone with its progress bar. The files add to `house_id`, if given.

    Files that are no readings have their own `formats`, and are announced in their own `store`.
    """
    data: dict[str, Any] = {"data-store": store}
    zone = html.Button(
        [icon("upload"), html.Strong(title), html.Span(formats, className="quiet")],
        className="dropzone",
        value=house_id,
        **data,
    )
    status = [
        dmc.Text(id="upload-text", mb=4),
        dmc.ProgressRoot(dmc.ProgressSection(id="upload-bar", value=0, **aria("Upload"))),
    ]
    template = html.A("Download a template", href="/assets/template.csv", download="template.csv")
    hint = html.Div(["Making a file yourself? ", template, "."], className="quiet")
    return html.Div(
        [
            zone,
            html.Div(status, id="upload-status", hidden=True, role="status"),
            html.Div(id="upload-problem", className="notice problem", hidden=True, role="alert"),
            hint if formats == _READINGS else None,
        ],
        className="upload",
    )
