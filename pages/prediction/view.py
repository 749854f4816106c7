"""What the page's modules share: its view, and the controls that several tabs have."""

from collections.abc import Callable, Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import Input
from dash.development.base_component import Component

from components.base.blocks import aria
from components.controls.day_controls import options
from components.prediction.terms import case_title
from pages.framework.house_view import HouseView
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored
from services.runs import Run
from services.views.prediction.query import SETTINGS, PredictionQuery

view = HouseView("prediction", PredictionQuery)


def part(name: str, *fields: str) -> Input:
    """Return an Input that fires when the tab, a model's setting or one of `fields` changes.

    The tab counts so that what another tab has changed is up to date when this one is drawn.
    """
    return view.part(name, ["tab", *SETTINGS, *fields])


def table(
    name: str, sheet: Callable[[Stored], Sheet], sort: str, *fields: str
) -> Table[PredictionQuery]:
    """Return a table that is sorted by the link's field `sort`, and follows `fields` too."""
    return Table(view, name, sheet, sort, follows=part(name, sort, *fields))


def select(
    field: str, query: PredictionQuery, label: str, labels: Mapping[Any, str], **props: Any
) -> Component:
    """Return a select that is bound to a field of the link, with `labels` by value."""
    return dmc.Select(**view.control(field, query), label=label, data=options(labels), **props)


def appliance_select(run: Run, query: PredictionQuery, unchosen: str = "") -> Component:
    """Return the appliance's select. `unchosen` is its placeholder, if not the default's name."""
    names = {each.key: run.names[each.key] for each in run.house.loads}
    default = run.names[query.changed(appliance=None).target(run.house)]
    return select(
        "appliance",
        query,
        "Appliance",
        names,
        placeholder=unchosen or default,
        searchable=True,
        clearable=bool(unchosen),
        clearButtonProps=aria("Clear the appliance"),
        className="has-default",
        w=220,
    )


def task_select(run: Run, query: PredictionQuery) -> Component:
    """Return the select of the tasks that this house has."""
    cases = query.cases(run.house)
    labels = {name: case_title(each.task, each.minutes) for name, each in cases.items()}
    return select("task", query, "Task", labels, w=220)
