"""What was understood of an upload, before anything is mined."""

from collections import Counter
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import bullets, card, controls, folded
from components.controls.tags import tags_input
from pages.imports import channels, check, form, house_choice
from services.houses.catalog import suggest_name
from services.houses.tags import tag_counts
from services.intake.appends import Preview
from services.intake.plans import ImportPlan
from services.intake.review import (
    Row,
    Survey,
    merges_of,
    rows_of,
    surveyed_days,
)
from services.runs import Run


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
            channels.layout(rows, base),
            about="Channels given the same name are summed. The first look is of a few days only.",
        ),
    ]


def _answer(survey: Survey, rows: list[Row]) -> str:
    read = [row.channel for row in rows if row.channel]
    parts = [words.counted(len(read), "channel")]
    if len(survey.houses) > 1:
        parts[0] += f" in {'at least ' * survey.is_sample}{len(survey.houses):,} houses"
    if days := surveyed_days(survey):
        step = Counter(map(channels.step_text, read)).most_common(1)[0][0]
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
