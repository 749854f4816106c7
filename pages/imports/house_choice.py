"""The selects for an upload's houses. It may have thousands, so the server searches them."""

from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback
from dash.development.base_component import Component

from services.intake import pending
from services.intake.appends import Preview
from services.intake.pending import Survey
from services.intake.plans import ImportPlan

OFFERED = 60  # at a time

_TO_IMPORT, _TO_TAKE = {"plan": "houses"}, {"reading": "houses"}


def to_import(survey: Survey, plan: ImportPlan) -> Component:
    """Return the select for which of the files' houses become new ones."""
    names, chosen = [house.name for house in survey.houses], list(plan.choices.houses)
    # A sample may have met only some of the houses, so the others can be typed.
    return (dmc.TagsInput if survey.is_sample else dmc.MultiSelect)(
        id=_TO_IMPORT,
        label="Houses to import",
        data=_offered(names, "", chosen),
        value=chosen,
        placeholder="All in the files" if survey.is_sample else f"All {len(names):,}",
        **({} if survey.is_sample else {"searchable": True}),
        w=280,
    )


def to_take(preview: Preview) -> Component:
    """Return the select for which of the files' houses is appended."""
    return dmc.Select(
        id=_TO_TAKE,
        label="House to take",
        placeholder=f"One of {len(preview.houses):,}",
        data=_offered(preview.houses, "", [preview.house] if preview.house else []),
        value=preview.house,
        searchable=True,
        w=280,
    )


def _offered(names: Sequence[str], text: str | None, chosen: Sequence[str]) -> list[str]:
    """The first names that hold a text. A select would drop a chosen one that it is not given."""
    wanted = (text or "").strip().casefold()
    found = [each for each in names if wanted in each.casefold()]
    return list(dict.fromkeys([*found[:OFFERED], *chosen]))


def _searching(id_: dict[str, str]) -> tuple[Any, ...]:
    job = State("import-job", "data")
    return Output(id_, "data"), Input(id_, "searchValue"), State(id_, "value"), job


@callback(*_searching(_TO_IMPORT), prevent_initial_call=True)
def search_to_import(text: str | None, chosen: list[str], job_id: str) -> list[str]:
    survey = pending.survey_of(pending.import_job(job_id))
    return _offered([each.name for each in survey.houses] if survey else [], text, chosen)


@callback(*_searching(_TO_TAKE), prevent_initial_call=True)
def search_to_take(text: str | None, chosen: str | None, job_id: str) -> list[str]:
    preview = pending.preview_of(pending.import_job(job_id))
    typed = "" if text == chosen else text  # A select shows what is chosen in its box.
    return _offered(preview.houses if preview else [], typed, [chosen] if chosen else [])
