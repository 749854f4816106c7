"""The review's table of channels. A long one is searched and paged, and keeps its corrections."""

from dataclasses import asdict, replace
from typing import Any

import dash_mantine_components as dmc
from dash import MATCH, Input, Output, State, callback, ctx, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from components.base.blocks import aria, plain_table
from components.charts.sparkline import sparkline
from components.controls.channels import KIND_LABELS, UNITS
from components.controls.day_controls import options
from components.controls.lists import pager, search_box
from pages.imports import form
from services.intake import pending
from services.intake.appends import matches
from services.intake.plans import base_of
from services.intake.review import AUTOMATIC, Row, SurveyedChannel, preview_in, rows_of
from services.runs import Run
from services.runtime.paging import Paging

PAGE_SIZE = 60

_LOAD_ROLES = {role: f"Load: {role}" for role in ("appliance", "background", "unused")}
_OTHER_KINDS = {kind: label for kind, label in KIND_LABELS.items() if kind != "load"}
_KINDS = options({AUTOMATIC: "Load"} | _LOAD_ROLES | _OTHER_KINDS | {"temperature": "Temperature"})


def layout(rows: list[Row], base: Run | None) -> Component:
    """Return the table's first page. `base` is the run that the upload adds to, if any."""
    table, pages = _page(rows, base, "", 1)
    if pages == 1:
        return table
    search = dmc.Group(search_box({"id": "import-channel-search", "value": ""}, "Find a channel"))
    numbers = pager({"id": "import-channel-page", "value": 1}, "channels", pages)
    return html.Div([search, html.Div(table, id="import-channels"), numbers], className="stack")


@callback(
    Output("import-channels", "children"),
    Output("import-channel-page", "total"),
    Output("import-channel-page", "value"),
    Output("import-corrections", "data"),
    Input("import-channel-search", "value"),
    Input("import-channel-page", "value"),
    *form.STATES,
    prevent_initial_call=True,
)
def turn_page(search: str, page: int, job_id: str, *_: Any) -> tuple[Any, ...]:
    job = pending.import_job(job_id)
    if (survey := pending.survey_of(job)) is None:
        raise PreventUpdate
    plan, page = pending.plan_of(job), page if ctx.triggered_id == "import-channel-page" else 1
    found = rows_of(survey, plan)
    rows = [replace(row, now=now) for row, now in zip(found, form.corrections(found), strict=True)]
    kept = {at: asdict(row.now) for at, row in enumerate(rows) if row.now != found[at].now}
    return *_page(rows, base_of(plan), search, page), page, kept


def _page(rows: list[Row], base: Run | None, search: str, page: int) -> tuple[Component, int]:
    wanted = search.strip().casefold()
    found = [
        at for at, row in enumerate(rows) if wanted in f"{row.source}\n{row.now.name}".casefold()
    ]
    paging = Paging(len(found), PAGE_SIZE)
    cells = {place: _cells(place, rows[place]) for place in found[paging.rows(page)]}
    headings = ["Use", "In the file", "Name", "Unit", "Kind", "Readings", "A first look"]
    if base:
        joins = matches(base, [row.now.name for row in rows])
        headings.insert(3, "Adds to")
        for place, line in cells.items():
            joined = joins.get(rows[place].now.name) or html.Strong("A new channel")
            line.insert(3, joined if rows[place].channel else "")
    return plain_table("Channels", headings, list(cells.values())), paging.pages


def _cells(place: int, row: Row) -> list[Any]:
    def field(part: str) -> dict[str, Any]:
        label = "Kind" if part == "role" else part.capitalize()
        named = {"aria-label": f"{label} of {row.source}", "size": "xs"}
        return {"id": {"channel": place, "part": part}, "value": getattr(row.now, part), **named}

    use = dmc.Checkbox(
        id={"included": place}, checked=row.now.included, **aria(f"Use {row.source}")
    )
    cells = [
        use if row.channel else html.Div(use, hidden=True),
        row.source,
        dmc.TextInput(**field("name"), miw=160),
        dmc.Select(**field("unit"), data=UNITS, placeholder="Not read", w=120),
        dmc.Select(**field("role"), data=_KINDS, w=140),
    ]
    step = dmc.Text(step_text(row.channel), size="xs", miw=100) if row.channel else ""
    return [
        *cells,
        step,
        html.Div(_first_look(row, row.now.unit), id={"channel": place, "shows": "first look"}),
    ]


@callback(
    Output({"channel": MATCH, "shows": "first look"}, "children"),
    Input({"channel": MATCH, "part": "unit"}, "value"),
    State("import-job", "data"),
    prevent_initial_call=True,
)
def draw_first_look(unit: str | None, job_id: str) -> Component:
    job = pending.import_job(job_id)
    if (survey := pending.survey_of(job)) is None:
        raise PreventUpdate
    return _first_look(
        rows_of(survey, pending.plan_of(job))[ctx.outputs_list["id"]["channel"]], unit
    )


def _first_look(row: Row, unit: str | None) -> Component:
    if unit is None:
        return html.Span(f"Not read: {row.why_ignored}", className="quiet")
    if row.channel is None or (preview := preview_in(row.channel, unit)) is None:
        return html.Span(f"It will be read as {unit}.", className="quiet")
    peak = max((each for each in preview if each is not None), key=abs, default=0)
    shown_in = "°C" if row.channel.kind == "temperature" else "W"
    way = "down" if peak < 0 else "up"
    height = "" if unit == "state" else f"averages {way} to {peak:,.0f} {shown_in}"
    plot = [sparkline(preview, f"A plot of {row.source}"), html.Span(height, className="quiet")]
    return dmc.Group(plot, style={"gap": "0 10px"})


def step_text(channel: SurveyedChannel) -> str:
    """Return how often a channel has a reading, such as "every 15 minutes"."""
    if channel.change_only:
        return "at each change"
    seconds = channel.step_seconds
    count, unit = (seconds / 60, "minute") if seconds >= 60 else (seconds, "second")
    return f"every {unit}" if count == 1 else f"every {count:.3g} {unit}s"
