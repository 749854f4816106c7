"""Prediction: how well each appliance can be predicted, by the SPMM and by the forecaster."""

from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback, html

from components.blocks import card, empty_state, link_button, pending
from components.prediction import answer
from pages.prediction import forecaster, jobs, outlook, scores, sequences, settings, sweep, timeline
from pages.prediction.view import part, view
from pages.view import Stored
from services.runs import Run
from services.views.prediction.query import PredictionQuery
from services.views.prediction.scores import run_scores
from services.views.query import house_path

# A tab's title, and its layout, which is None while the result that it shows is not there.
_TABS = {
    "scores": ("Scores", scores.layout),
    "timeline": ("Timeline", timeline.layout),
    "sequences": ("Sequences", sequences.layout),
    "forecaster": ("Forecaster", forecaster.layout),
    "next": ("What comes next", outlook.layout),
    "sweep": ("Sweep", sweep.layout),
}
_OPEN_TAB = part("tab")


@view.page("Prediction", icon="prediction", order=40)
def layout(run: Run, query: PredictionQuery) -> list[Any]:
    query.check(run)
    titles = dmc.TabsList([dmc.TabsTab(title, value=tab) for tab, (title, _) in _TABS.items()])
    # A tab must name a panel. The open tab's content is drawn below, by one callback for them all.
    panels = [dmc.TabsPanel([], value=tab) for tab in _TABS]
    return [
        card("", html.P(id="prediction-answer", className="answer"), settings.layout(run, query)),
        pending("prediction-figures", 108),
        *jobs.layout(),
        dmc.Tabs([titles, *panels], **view.control("tab", query)),
        pending("prediction-tab", 420),
    ]


@callback(
    Output("prediction-answer", "children"),
    Output("prediction-figures", "children"),
    Output("prediction-tab", "children"),
    _OPEN_TAB,
    jobs.READY,
    view.state,
)
def draw(_part: Stored, _ready: list[str], stored: Stored) -> tuple[Any, ...]:
    run, query = view.read(stored)
    found = run_scores(run, query)
    if found.note:
        add = link_button("Add data", house_path(run.house_id, "data"), "default")
        why = empty_state("Nothing can be predicted", found.note, add)
        return "This record gives no predictions with these settings.", None, why
    title, body = _TABS[query.tab]
    waiting = empty_state(
        "Not computed yet",
        f"“{title}” needs a result that this run does not have with these settings. It appears "
        "here as soon as that is ready.",
    )
    return (
        answer.sentences(found.overall, found.steps.step)
        if found.steps
        else "There are no scores with these settings yet.",
        answer.figures(found.overall, found.steps),
        body(run, query) or waiting,
    )
