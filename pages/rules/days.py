"""Choosing the preset and the days that are counted. For a guest, they are fixed."""

from functools import partial

from dash import html
from dash.development.base_component import Component

from components import words
from components.day_controls import day_controls, preset_control
from pages.rules.view import view
from services.runs import Run
from services.views.rules.query import RulesQuery


def preset(query: RulesQuery) -> Component:
    return preset_control(partial(view.control, query=query))


def controls(run: Run, query: RulesQuery) -> list[Component]:
    summary = run.info.summary
    bind = partial(view.control, query=query), partial(view.switch, query=query)
    return day_controls(*bind, summary.first_day, summary.last_day)


def in_words(run: Run, query: RulesQuery) -> Component:
    summary = run.info.summary
    facts = [
        words.span(query.start or summary.first_day, query.end or summary.last_day),
        "" if query.days == "all" else query.days,
        query.season,
        "the paper’s view" if query.paper else "",
    ]
    return html.P(f"Shared: {', '.join(filter(None, facts))}.", className="quiet shared-days")
