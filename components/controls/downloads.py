"""Buttons that download a table."""

from collections.abc import Sequence

import dash_mantine_components as dmc
from dash import dcc
from dash.development.base_component import Component

from components.base.blocks import PASSES_ON, icon

SPREADSHEETS = ("CSV", "Excel")


def download_buttons(id_: str, labels: Sequence[str] = SPREADSHEETS) -> Component:
    """Return a button `{id_}-{label}` for each format, and the download `{id_}-file`."""
    buttons = [
        dmc.Button(
            label,
            id=f"{id_}-{label.lower()}",
            variant="subtle",
            size="xs",
            className=PASSES_ON,
            leftSection=icon("download"),
        )
        for label in labels
    ]
    return dmc.Group([*buttons, dcc.Download(f"{id_}-file")], gap=0)
