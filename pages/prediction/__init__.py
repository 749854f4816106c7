"""Prediction: tomorrow's load and each appliance's best model, with the details a click away."""

from dataclasses import replace
from typing import Any

from dash import Output, callback, html
from dash.development.base_component import Component

from components.base.blocks import card, chips, empty_state, link_button, pending, tabs
from pages.framework.needs import unmet
from pages.framework.view import Stored
from pages.prediction import (
    accuracy,
    forecaster,
    jobs,
    latest,
    scores,
    sequences,
    settings,
    sweep,
    timeline,
    tomorrow,
)
from pages.prediction.view import part, view
from services.runs import Run
from services.views.prediction.query import PredictionQuery
from services.views.prediction.scores import run_scores
from services.views.query import house_path
from services.views.stored import lacking

# A tab's title, what it shows, and its layout, which is None until that is computed.
_TABS = {
    "summary": ("Forecast and accuracy", "the best model for each appliance", accuracy.layout),
    "next": ("What comes on next", "the forecaster’s view past the end of the data", latest.layout),
    "scores": ("The paper’s tables", "the prediction paper’s three tables", scores.layout),
    "timeline": ("Timeline", "predicted against actual, step by step", timeline.layout),
    "sequences": ("Sequences", "the sequences that the SPMM keeps", sequences.layout),
    "sweep": ("Sweep", "the SPMM’s accuracy and size as r, m and k vary", sweep.layout),
    "forecaster": ("Forecaster", "how the forecaster predicts, and how well", forecaster.layout),
}
_DETAILS = {tab: title for tab, (title, _, _) in _TABS.items() if tab != "summary"}
_NO_LOADS = "This house is metered only as a whole, and the accuracy table is by appliance."


@view.page("Prediction", icon="prediction", order=40)
def layout(run: Run, query: PredictionQuery) -> list[Any]:
    if need := lacking("prediction", run):
        return [tomorrow.layout(run, query), unmet(replace(need, reason=_NO_LOADS), run, query)]
    query.check(run)
    models = [*jobs.layout(), pending("prediction-tab", 420)]
    if query.tab == "summary":
        links = (_link(run, query, tab) for tab in _DETAILS)
        details = chips(html.Span("In detail", className="quiet"), *links)
        return [tomorrow.layout(run, query), *models, details]
    return [
        html.Div(_link(run, query, "summary"), id="prediction-back"),
        tabs(view.control("tab", query), _DETAILS),
        card("", settings.layout(run, query)),
        *models,
    ]


def _link(run: Run, query: PredictionQuery, tab: str) -> Component:
    """The summary and the details are joined by links, so that the browser's Back works."""
    target = house_path(run.house_id, view.name, query.changed(tab=tab))
    return link_button(_DETAILS.get(tab, f"← {_TABS[tab][0]}"), target, "default", "xs")


@callback(Output("prediction-back", "children"), part("back"), prevent_initial_call=True)
def keep_settings_on_the_way_back(stored: Stored) -> Component:
    return _link(*view.read(stored), "summary")


@callback(Output("prediction-tab", "children"), part("tab"), jobs.READY, view.state)
def draw(_part: Stored, _ready: list[str], stored: Stored) -> Any:
    run, query = view.read(stored)
    if note := run_scores(run, query).note:
        add = link_button("Add data", house_path(run.house_id, "data"), "default")
        return empty_state("The appliances cannot be scored", note, add)
    _, shows, body = _TABS[query.tab]
    if not (drawn := body(run, query)):
        return empty_state("Not computed yet", f"This will show {shows}.")
    kept = jobs.kept_note(run, query)
    return [kept, *(drawn if isinstance(drawn, list) else [drawn])] if kept else drawn
