"""Where files are dropped. assets/upload.js sends them, and then sets the store "uploaded"."""

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from components.base.blocks import aria, icon


def dropzone(title: str, house_id: str = "") -> Component:
    """Return the drop zone with its progress bar. The files add to `house_id`, if given."""
    formats = (
        "A reading for each appliance, hourly or finer. CSV, Excel or Parquet, plain or zipped; "
        "UK-DALE, REDD, ECO, REFIT, Emporia, Home Assistant and others."
    )
    zone = html.Button(
        [icon("upload"), html.Strong(title), html.Span(formats, className="quiet")],
        className="dropzone",
        value=house_id,
    )
    status = [
        dmc.Text(id="upload-text", mb=4),
        dmc.ProgressRoot(dmc.ProgressSection(id="upload-bar", value=0, **aria("Upload"))),
    ]
    template = html.A("Download a template", href="/assets/template.csv", download="template.csv")
    return html.Div(
        [
            zone,
            html.Div(status, id="upload-status", hidden=True, role="status"),
            html.Div(id="upload-problem", className="notice problem", hidden=True, role="alert"),
            html.Div(["Making a file yourself? ", template, "."], className="quiet"),
        ],
        className="upload",
    )
