"""How far a job has come."""

from collections.abc import Sequence

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from components.base.blocks import aria, icon


def bar(label: str, done: float) -> Component:
    """Return a progress bar, with `done` from 0 to 1. At 0 it is full, faint and moving."""
    text = [dmc.Text(label), dmc.Text(f"{done:.0%}" if done else "", className="quiet")]
    section = dmc.ProgressSection(
        value=100 * done or 100, animated=not done, opacity=1 if done else 0.35, **aria(label)
    )
    return html.Div([dmc.Group(text, justify="space-between", mb=4), dmc.ProgressRoot(section)])


def stages(finished: Sequence[str], current: str, done: float) -> Component:
    """Return a job's finished stages with ticks, and a `bar` for the current one."""
    ticks = [dmc.Group([icon("check"), each], gap="xs", className="quiet") for each in finished]
    return dmc.Stack([*ticks, bar(current, done)], gap="xs", className="stages")
