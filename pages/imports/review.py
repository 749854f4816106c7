"""What was understood of an upload, before anything is mined."""

from collections import Counter
from typing import Any

import dash_mantine_components as dmc
from dash import MATCH, Input, Output, State, callback, ctx, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from components.base import words
from components.base.blocks import aria, bullets, card, controls, folded, plain_table
from components.charts.sparkline import sparkline
from components.controls.channels import KIND_LABELS, UNITS
from components.controls.day_controls import options
from components.controls.tags import tags_input
from pages.imports import check, form, house_choice
from services.houses.catalog import suggest_name
from services.houses.tags import tag_counts
from services.intake import pending
from services.intake.appends import Preview, matches
from services.intake.plans import ImportPlan
from services.intake.review import (
    AUTOMATIC,
    Row,
    Survey,
    SurveyedChannel,
    merges_of,
    preview_in,
    rows_of,
    surveyed_days,
)
from services.runs import Run

_LOAD_ROLES = {role: f"Load: {role}" for role in ("appliance", "background", "unused")}
_OTHER_KINDS = {kind: label for kind, label in KIND_LABELS.items() if kind != "load"}
_KINDS = options({AUTOMATIC: "Load"} | _LOAD_ROLES | _OTHER_KINDS | {"temperature": "Temperature"})


def layout(
    survey: Survey, plan: ImportPlan, base: Run | None, preview: Preview | None
) -> list[Any]:
    """Return the review's cards. `base` is the run that the upload adds to, if any."""
    rows = rows_of(survey, plan)
    questions = form.questions(survey)
    if not survey.houses:  # Only weather was uploaded.
        if questions:
            return [card("The files leave this open", *questions)]
        return [
            card("", html.P("This is weather.", className="answer"), bullets(survey.assumptions))
        ]
    which = house_choice.to_take(preview) if preview and len(preview.houses) > 1 else None
    if which and preview and not preview.house:
        questions, which = [which, *questions], None
    merges = [
        dmc.Checkbox(id={"merge": place}, checked=False, label=f"Merge {words.listed(list(merge))}")
        for place, merge in enumerate(merges_of(survey))
    ]
    halves = dmc.Text("These look like halves of one appliance:") if merges else None
    return [
        card("The files leave this open", *questions) if questions else None,
        check.layout(preview, base) if preview and base else None,
        card(
            "",
            html.P(_answer(survey, rows), className="answer"),
            bullets(survey.assumptions) if survey.assumptions else None,
            controls(which, *_house_controls(survey, plan, base), None if base else _tags(plan)),
            folded("Correct how the files are read", form.reading(plan, survey)),
        ),
        card(
            "Channels",
            halves,
            *merges,
            _channels(rows, base),
            about="Channels given the same name are summed. A load's role comes from the data.",
        ),
    ]


def _answer(survey: Survey, rows: list[Row]) -> str:
    channels = [row.channel for row in rows if row.channel]
    parts = [words.counted(len(channels), "channel")]
    if len(survey.houses) > 1:
        parts[0] += f" in {'at least ' * survey.is_sample}{len(survey.houses):,} houses"
    if days := surveyed_days(survey):
        step = Counter(map(_step, channels)).most_common(1)[0][0]
        parts += [words.span(*days), f"a reading {step}"]
    said = f"{survey.format[:1].upper()}{survey.format[1:]}: {', '.join(parts)}."
    if survey.is_sample:
        said += " That is from a quick look: the import reads it all, and may find more."
    return said


def _tags(plan: ImportPlan) -> Component:
    return tags_input({"plan": "tags"}, plan.tags, tag_counts(), label="Tags", w=280)


def _house_controls(survey: Survey, plan: ImportPlan, base: Run | None) -> list[Any]:
    names = [house.name for house in survey.houses]
    several = len(names) > 1
    if base:
        fresh = dmc.Switch(
            id={"plan_switch": "fresh_thresholds"},
            label="Derive every threshold afresh, from all the data",
            checked=plan.fresh_thresholds,
        )
        return [fresh]
    name = dmc.TextInput(
        id={"plan": "name"},
        label="Begin each name with" if several else "Name of the house",
        description=None if several else "You can rename it later.",
        value=plan.name or ("" if several else suggest_name(names[0])),
        w=280,
    )
    return [name, house_choice.to_import(survey, plan) if several else None, form.zone(survey)]


def _channels(rows: list[Row], base: Run | None) -> Component:
    headings = ["Use", "In the file", "Name", "Unit", "Kind", "Readings", "A first look"]
    cells = [_cells(place, row) for place, row in enumerate(rows)]
    if base:
        joins = matches(base, [row.now.name for row in rows])
        headings.insert(3, "Adds to")
        for row, line in zip(rows, cells, strict=True):
            joined = joins.get(row.now.name) or html.Strong("A new channel")
            line.insert(3, joined if row.channel else "")
    return plain_table("Channels", headings, cells)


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
    step = dmc.Text(_step(row.channel), size="xs", miw=100) if row.channel else ""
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


def _step(channel: SurveyedChannel) -> str:
    if channel.change_only:
        return "at each change"
    seconds = channel.step_seconds
    count, unit = (seconds / 60, "minute") if seconds >= 60 else (seconds, "second")
    return f"every {unit}" if count == 1 else f"every {count:.3g} {unit}s"
