"""The models' settings. Changing one changes the link only: computing is asked for apart."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import ON_ENTER, changer, controls, term
from components.controls.boxes import date_box, number_box
from components.controls.day_controls import options
from components.prediction.settings import SPMM_SETTINGS
from pages.framework.view import Stored
from pages.prediction.jobs import READY
from pages.prediction.view import part, select, view
from services.runs import Run
from services.views.prediction.query import SETTINGS, PredictionQuery
from services.views.prediction.scores import run_scores


def layout(run: Run, query: PredictionQuery) -> Component:
    numbers = [
        number_box(
            **view.control(field, query),
            label=term(label, about),
            step=step,
            whole=step >= 1,
            placeholder=str(getattr(PredictionQuery(), field)),
            w=140,
        )
        for field, (label, about, step) in SPMM_SETTINGS.items()
    ]
    summary = run.info.summary
    bound = view.control("split", query)
    split = date_box(
        summary.first_day, summary.last_day, **bound, label="Split", placeholder="At 60%"
    )
    means = {"wavg": "wavg: weighted by length", "avg": "avg: plain mean"}
    certainty = select("certainty", query, "Certainty", means, w=220)
    reset = changer("Restore the defaults", dict.fromkeys(SETTINGS), "link-button default")
    title = html.Summary(["Settings ", html.Span(id="prediction-settings", className="quiet")])
    rows = [controls(*numbers, certainty, split, reset), _bands_editor(run, query)]
    return html.Details([title, *rows], className="folded")


def _bands_editor(run: Run, query: PredictionQuery) -> Component | None:
    powered = {each.key: run.names[each.key] for each in run.house.loads_with_power}
    if not powered:
        return None
    about = (
        "The SPMM rounds power to the nearest band. By default these are the median off power and "
        "8 quantiles of on power, from the training part. Leave the field empty for those."
    )
    return controls(
        dmc.Select(
            id="prediction-banded",
            label="Bands of",
            data=options(powered),
            value=next(key for key in (*dict(query.spmm.bands), *powered) if key in powered),
            searchable=True,
            w=220,
        ),
        dmc.TextInput(id="prediction-watts", label=term("Bands (W)", about), w=452, **ON_ENTER),
        dmc.Button("Set bands", id="prediction-set-bands", variant="default"),
    )


_SETTINGS = part("settings")


@callback(Output("prediction-settings", "children"), _SETTINGS)
def describe(stored: Stored) -> str:
    run, query = view.read(stored)
    split = f"split on {words.day(query.split)}" if query.split else "split at 60%"
    banded = words.listed([run.names.get(key, key) for key, _ in query.spmm.bands])
    bands = f" · own bands for {banded}" if banded else ""
    return f"m = {query.m} · k = {query.k} · r = {query.r:g} · {query.certainty} · {split}{bands}"


@callback(
    Output("prediction-watts", "value"),
    Input("prediction-banded", "value"),
    view.part("bands", ["bands"]),
)
def show_own_bands(key: str, stored: Stored) -> str:
    return _written(dict(view.query_of(stored).spmm.bands).get(key, ()))


@callback(
    Output("prediction-watts", "placeholder"), Input("prediction-banded", "value"), _SETTINGS, READY
)
def show_bands_in_force(key: str, stored: Stored, _: Any) -> str:
    spmm = run_scores(*view.read(stored)).spmm
    bands = spmm.target(key).bands if spmm and spmm.targets else ()
    return _written(tuple(round(each, 1) for each in bands)) or "Watts, such as 0, 5, 30"


@view.move_on(
    Input("prediction-set-bands", "n_clicks"),
    Input("prediction-watts", "n_submit"),
    State("prediction-banded", "value"),
    State("prediction-watts", "value"),
)
def set_bands(
    stored: Stored, _clicks: int, _submits: int, key: str, typed: str | None
) -> dict[str, Any]:
    return {"bands": view.query_of(stored).bands_with(key, typed or "")}


def _written(watts: tuple[float, ...]) -> str:
    return ", ".join(f"{each:g}" for each in watts)
