"""The corrections that an analyst can make to an import: as controls, and back again as a plan."""

from dataclasses import replace
from datetime import date
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, State, ctx, dcc
from dash.development.base_component import Component

from components.base.blocks import controls
from components.controls.day_controls import options
from components.controls.zones import zone_names, zone_select
from services.intake import pending
from services.intake.pending import Survey
from services.intake.plans import ImportPlan
from services.intake.review import AUTOMATIC, Correction, Row, corrected, rows_of
from services.jobs.records import Job

_ANSWERS = {"yes": True, "no": False, AUTOMATIC: None, "": None}
_UNSET = (AUTOMATIC, "")
_FIRST_YEAR = 1980
_COLUMNS = {
    "time_column": "Time column",
    "name_column": "Column of appliance names",
    "house_column": "Column of house names",
}
_EITHER = {
    "meters_are_houses": ("Each meter is", "A house", "An appliance"),
    "day_first": ("Dates", "Day first", "Month first"),
    "decimal_comma": ("Decimal mark", "Comma", "Point"),
    "time_is_end": ("A row's time", "Ends its interval", "Starts its interval"),
    "change_only": ("Between rows", "The value holds", "Power is unknown"),
    "largest_is_total": ("A channel that includes the rest", "Is the total", "Is a circuit"),
}

STATES = (
    State("import-job", "data"),
    State({"reading": ALL}, "value"),
    State({"plan": ALL}, "value"),
    State({"plan_switch": ALL}, "checked"),
    State({"channel": ALL, "part": ALL}, "value"),
    State({"included": ALL}, "checked"),
    State({"merge": ALL}, "checked"),
    State("import-corrections", "data"),  # by row, for those that are on other pages
)
"""A control with a `reading` id changes how the files are read, and so has them looked at again."""


def stores(job: Job) -> list[Component]:
    """Return what a layout must include for STATES."""
    return [dcc.Store("import-job", data=job.id), dcc.Store("import-corrections")]


def reading(plan: ImportPlan, survey: Survey | None) -> Component:
    """Return the controls for how the files are read, apart from those asked as questions."""
    asked = {question.field for question in survey.questions} if survey else set()
    zones = {name: name for name in zone_names()}
    fields = {"source_timezone": ("Zone of the file's times", zones)}
    if survey is None or survey.columns:
        columns = {name: name for name in survey.columns} if survey else {}
        fields |= {field: (label, columns) for field, label in _COLUMNS.items()}
        fields["unit"] = "Unit, if not in the file", {u: u for u in ("W", "kW", "Wh", "kWh")}
        fields |= {f: (label, {"yes": yes, "no": no}) for f, (label, yes, no) in _EITHER.items()}
    if plan.choices.year is not None:
        fields["year"] = "Year of the first row", _years()
    return controls(*(_choice(each, *fields[each], plan) for each in fields if each not in asked))


def questions(survey: Survey) -> list[Component]:
    """Return a row of answers for each question that the files leave open."""
    groups: list[Component] = []
    for asked in survey.questions:
        if asked.field == "year":
            id_, years = {"reading": "year"}, options(_years())
            groups.append(
                dmc.Select(id=id_, label=asked.text, data=years, searchable=True, maw=520)
            )
            continue
        radios = [dmc.Radio(label=each.label, value=_text(each.value)) for each in asked.options]
        answers, id_ = dmc.Group(radios, mt="xs"), {"reading": asked.field}
        groups.append(dmc.RadioGroup(answers, id=id_, label=asked.text, value=AUTOMATIC))
    return groups


def zone(survey: Survey) -> Component:
    """Return the select for the house's time zone."""
    label, why = "Time zone of the house", "Rules are found by its clock."
    return zone_select({"reading": "timezone"}, label, survey.timezone, why)


def read() -> tuple[Job, ImportPlan]:
    """Return the job on screen, and its plan as the controls have it. The callback takes STATES."""
    job_id, _, of_plan, switches, _, _, merges, _ = _states()
    job = pending.import_job(job_id["value"])
    plan, survey = pending.plan_of(job), pending.survey_of(job)
    choices = replace(plan.choices, **reading_changes(job))
    given = _values(of_plan, "plan") | _values(switches, "plan_switch")
    if (houses := given.pop("houses", None)) is not None:
        choices = replace(choices, houses=tuple(houses))
    given["tags"] = tuple(given.get("tags", plan.tags))
    plan = replace(plan, choices=choices, force=False, **given)
    if survey is None:
        return job, plan
    merged = [place for place, is_on in _values(merges, "merge").items() if is_on]
    return job, corrected(plan, survey, corrections(rows_of(survey, plan)), merged)


def corrections(rows: list[Row]) -> list[Correction]:
    """Return what the analyst has made of each row, on screen or not. The callback takes STATES."""
    *_, parts, included, _, kept = _states()
    made = {int(row): Correction(**each) for row, each in (kept.get("value") or {}).items()}
    cells = {(each["id"]["channel"], each["id"]["part"]): each.get("value") for each in parts}
    for row, is_in in _values(included, "included").items():
        made[row] = Correction(cells[row, "name"], cells[row, "unit"], cells[row, "role"], is_in)
    return [made.get(place, row.now) for place, row in enumerate(rows)]


def reading_changes(job: Job) -> dict[str, Any]:
    """Return the choices by which the controls now read the files otherwise than the job did."""
    choices, survey = pending.plan_of(job).choices, pending.survey_of(job)
    shown = replace(choices, timezone=survey.timezone) if survey else choices
    values = {
        field: _ANSWERS.get(text or "", text) if field in _EITHER or text in _UNSET else text
        for field, text in _values(_states()[1], "reading").items()
    }
    if "year" in values:
        values["year"] = int(values["year"]) if values["year"] else None
    taken, preview = values.pop("houses", None), pending.preview_of(job)
    if taken and preview and taken != preview.house:
        values["houses"] = (taken,)
    return {field: value for field, value in values.items() if value != getattr(shown, field)}


def _states() -> list[Any]:
    """Return the callback's STATES, which are the last that it takes."""
    return list(ctx.states_list[-len(STATES) :])


def _choice(field: str, label: str, labels: dict[str, str], plan: ImportPlan) -> Component:
    value = getattr(plan.choices, field)
    props: dict[str, Any] = {"id": {"reading": field}, "label": label, "w": 200}
    if not labels:
        return dmc.TextInput(**props, value=value or "", debounce=True)
    data = options({AUTOMATIC: "As the file suggests"} | labels)
    return dmc.Select(**props, data=data, value=_text(value), searchable=len(data) > 12, limit=60)


def _years() -> dict[str, str]:
    return {str(year): str(year) for year in range(date.today().year, _FIRST_YEAR - 1, -1)}


def _text(value: bool | int | str | None) -> str:
    return next((text for text, answer in _ANSWERS.items() if answer is value), str(value))


def _values(states: list[dict[str, Any]], key: str) -> dict[Any, Any]:
    return {each["id"][key]: each.get("value") for each in states}
