"""Prediction: how well each appliance can be predicted, by the SPMM and by the forecaster."""

from typing import Any

from dash import Output, callback, html

from components.base.blocks import card, empty_state, link_button, pending, tabs
from components.prediction import answer
from pages.framework.needs import unmet
from pages.framework.view import Stored
from pages.prediction import forecaster, jobs, latest, scores, sequences, settings, sweep, timeline
from pages.prediction.view import part, view
from services.runs import Run
from services.views.prediction.query import PredictionQuery
from services.views.prediction.scores import run_scores
from services.views.query import house_path
from services.views.stored import lacking

# A tab's title, what it shows, and its layout, which is None until that is computed.
_TABS = {
    "scores": ("Scores", "how often each model is right about each appliance", scores.layout),
    "timeline": ("Timeline", "predicted against actual, step by step", timeline.layout),
    "sequences": ("Sequences", "the sequences that the SPMM keeps", sequences.layout),
    "forecaster": ("Forecaster", "how the forecaster predicts, and how well", forecaster.layout),
    "next": ("What comes next", "the forecaster’s view past the end of the data", latest.layout),
    "sweep": ("Sweep", "the SPMM’s accuracy and size as r, m and k vary", sweep.layout),
}
_OPEN_TAB = part("tab")


@view.page("Prediction", icon="prediction", order=40)
def layout(run: Run, query: PredictionQuery) -> list[Any]:
    if need := lacking("prediction", run):
        return [unmet(need, run, query)]
    query.check(run)
    return [
        card("", html.P(id="prediction-answer", className="answer"), settings.layout(run, query)),
        pending("prediction-figures", 111),
        tabs(view.control("tab", query), {tab: each[0] for tab, each in _TABS.items()}),
        *jobs.layout(),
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
    _, shows, body = _TABS[query.tab]
    waiting = empty_state("Not computed yet", f"This tab will show {shows}.")
    said = "There are no scores with these settings yet."
    if found.steps:
        said = answer.sentences(found.overall, found.steps.step)
    return said, answer.figures(found.overall, found.steps), body(run, query) or waiting
