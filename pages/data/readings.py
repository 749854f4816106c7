"""The house's cleaned readings, to download at a chosen step."""

from functools import partial

import dash_mantine_components as dmc
from dash.development.base_component import Component

from components.base.blocks import card, clearable, controls
from components.controls.day_controls import date_controls, options
from components.controls.downloads import download_buttons
from pages.data.view import view
from pages.framework.downloading import on_download
from services.runs import Run
from services.views.data import DataQuery
from services.views.downloads import Download

_ID = "data-readings"
_FORMATS = ("CSV", "Parquet")  # Two years of minutes would not fit on an Excel sheet.
_STEPS = {
    "1min": "1 minute",
    "5min": "5 minutes",
    "15min": "15 minutes",
    "30min": "30 minutes",
    "1h": "1 hour",
    "1d": "1 day",
}

on_download(view, _ID, lambda stored: Download.of("readings", *view.read(stored)), _FORMATS)


def layout(run: Run, query: DataQuery) -> Component:
    """Return the card with the step, the days, the channels and the buttons."""
    control, summary = partial(view.control, query=query), run.info.summary
    steps = {query.step: str(query.step)} | _STEPS if query.step not in _STEPS else _STEPS
    step = dmc.Select(**control("step"), label="Step", data=options(steps), w=130)
    channels = dmc.MultiSelect(
        **control("appliances"),
        label="Channels",
        placeholder="All, unless chosen",
        data=options({key: run.names[key] for key in run.house.usage.keys}),
        searchable=True,
        **clearable("Choose all channels"),
        w=280,
    )
    return card(
        "Cleaned readings",
        controls(step, *date_controls(control, summary.first_day, summary.last_day), channels),
        about="Each channel’s mean watts (or °C) in every step, after the rules on gaps and "
        f"outages. What is unknown is left empty. Times are in {summary.timezone}, and start "
        "their step.",
        actions=download_buttons(_ID, _FORMATS),
    )
