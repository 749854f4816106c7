"""Choosing the days that are counted."""

from functools import partial

from dash.development.base_component import Component

from components.day_controls import day_controls
from pages.rules.view import view
from services.runs import Run
from services.views.rules.query import RulesQuery


def controls(run: Run, query: RulesQuery) -> list[Component]:
    summary = run.info.summary
    bind = partial(view.control, query=query), partial(view.switch, query=query)
    return day_controls(*bind, summary.first_day, summary.last_day)
