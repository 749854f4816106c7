"""How the files were read, and putting that right: a unit, the zone of their times, a channel."""

from datetime import date
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, ctx
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import card, clearable, controls, folded, plain_table
from components.controls.boxes import READS_BOXES, date_box
from components.controls.day_controls import options
from components.controls.zones import zone_select
from pages.data.view import view
from pages.framework.edit_job import EditJob
from pages.framework.view import Stored
from services.houses.corrections import Corrections, keys_with_power, request_corrections
from services.runs import Run
from services.runtime.actor import Level, may
from services.views.origins import read_alike, wall_zones

_UNITS = {"W": "W", "kW": "kW", "Wh": "Wh (energy)", "kWh": "kWh (energy)"}
_FIELDS = ("channels", "unit", "zone", "start", "end")
_BUTTONS = ("fix-unit", "fix-zone", "remove")

job = EditJob(view)


def layout(run: Run) -> Component:
    """Return the card that says how the files were read, with the controls for an analyst."""
    rows = [
        [
            "All" if len(each.names) == len(run.house.appliances) else words.some(list(each.names)),
            words.span(each.first_day, each.last_day),
            each.unit or words.DASH,
            f"Taken as {each.wall_zone}" if each.wall_zone else "As the files give them",
        ]
        for each in read_alike(run)
    ]
    table = plain_table("How the files were read", ["Channels", "Days", "Unit", "Times"], rows)
    form = _form(run) if run.is_latest and may(Level.ANALYST) else None
    return card("How the files were read", table, form, *job.layout(run), id="corrections")


def _form(run: Run) -> Component:
    zones = wall_zones(run.house)
    channels = dmc.MultiSelect(
        id="correct-channels",
        label="Channels to correct",
        data=options({key: run.names[key] for key in run.house.usage.keys}),
        placeholder="All, unless chosen",
        value=[],
        searchable=True,
        **clearable("Correct all channels"),
        w=280,
    )
    unit = dmc.Select(id="correct-unit", label="Their true unit", data=options(_UNITS), w=150)
    zone = zone_select("correct-zone", "True zone of the files’ times", (zones or ["UTC"])[-1])
    record = run.info.summary.first_day, run.info.summary.last_day
    days = [
        date_box(*record, id=f"correct-{end}", label=label, placeholder="All days")
        for end, label in {"start": "Only from", "end": "Only until"}.items()
    ]
    by_zone = controls(zone, _button("fix-zone", "Correct the zone"))
    return folded(
        "Correct a unit or the zone, or remove a channel",
        dmc.Stack(
            [
                controls(
                    channels,
                    unit,
                    _button("fix-unit", "Correct the unit"),
                    _button("remove", "Remove them"),
                ),
                dmc.Box(by_zone, display=None if zones else "none"),
                controls(*days),
                dmc.Text(
                    "Each makes a new run, which can be undone. Later files are read alike.",
                    className="quiet",
                ),
            ],
            gap="sm",
        ),
    )


def _button(name: str, label: str) -> Component:
    return dmc.Button(
        label, id=f"correct-{name}", variant="default", disabled=True, className=READS_BOXES
    )


@callback(
    [Output(f"correct-{each}", "disabled") for each in _BUTTONS],
    *(Input(f"correct-{each}", "value") for each in _FIELDS[:3]),
    job.input,
    view.state,
)
def draw_buttons(
    keys: list[str], unit: str | None, zone: str | None, job_id: str | None, stored: Stored
) -> list[bool]:
    is_new_zone = zone and wall_zones(view.run_of(stored).house) != [zone]
    return [job_id is not None or not ready for ready in (unit, is_new_zone, keys)]


@callback(
    *(Input(f"correct-{each}", "n_clicks") for each in _BUTTONS),
    *(State(f"correct-{each}", "value") for each in _FIELDS),
    view.state,
    prevent_initial_call=True,
)
def correct(*values: Any) -> None:
    keys, unit, zone, *ends, stored = values[len(_BUTTONS) :]
    start, end = (date.fromisoformat(each.strip()) if each.strip() else None for each in ends)
    run = view.run_of(stored)
    units = dict.fromkeys(keys or keys_with_power(run), unit)
    asked = {
        "correct-fix-unit": Corrections(units=units, start=start, end=end),
        "correct-fix-zone": Corrections(source_timezone=zone, start=start, end=end),
        "correct-remove": Corrections(tuple(keys), start=start, end=end),
    }
    job.start(request_corrections(run, asked[ctx.triggered_id]))
