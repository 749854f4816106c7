"""The "What comes on next" tab: each appliance's chance of being on, from the latest data."""

from typing import Any

from dash import html

from components.base import words
from components.base.blocks import card, empty_state, notice
from components.controls.grid import Column
from components.prediction.forecaster import forecast_sentence
from components.prediction.terms import duration_in_words, moment
from pages.framework.table import Sheet
from pages.framework.view import Stored
from pages.prediction.view import table, view
from services.runs import Run
from services.views.prediction.forecasts import next_forecast, next_table
from services.views.prediction.query import PredictionQuery

_SINCE = "A dash: longer than the model remembers"
_SILENT = "Where a sensor is silent, the chance comes from the other appliances alone"
_BAR = {"cellStyle": {"function": "chanceBar(params.value)"}}


def _sheet(stored: Stored) -> Sheet:
    run, query = view.read(stored)
    rows, horizons = next_table(run, query)
    chances = [
        Column(f"within_{each}", f"On within {duration_in_words(each)}", "percent", 1, options=_BAR)
        for each in horizons
    ]
    columns = [
        Column("appliance", "Appliance", options={"tooltipField": "appliance"}),
        Column("now", "Now", hint=_SILENT, width=96),
        *chances,
        Column("since", "As now for (minutes)", "count", hint=_SINCE),
        Column("watts", "Next step's power (W)", "count"),
    ]
    # An earlier run's forecaster may be standing in, and then this is not the run's own analysis.
    is_own = (found := next_forecast(run, query)) and not found.is_standing_in
    return Sheet("forecast", columns, rows, analysis="forecast" if is_own else None)


_TABLE = table("next", _sheet, "next_sort")


def layout(run: Run, query: PredictionQuery) -> list[Any] | None:
    if (found := next_forecast(run, query)) is None:
        return None
    latest, zone, source = found.latest, run.house.timezone, found.trained_on
    borrowed = notice(
        f"Run {run.info.number} has no forecaster of its own yet. Until it has, its latest data "
        f"goes through that of run {source.number}, of {words.day(source.created_at)}. "
        "A copied link shows no forecast until then."
    )
    standing_in = borrowed if found.is_standing_in else None
    if latest.note:
        return [standing_in, empty_state("No forecast can be made", latest.note)]
    until = moment(found.learnt_until, zone)
    about = (
        f"That is where the data ends. The forecaster learnt from the data before {until}. "
        "Where a baseline has clearly beaten it since, the baseline is used."
    )
    if latest.untrained:
        about += f" It has never seen {words.listed([run.names[key] for key in latest.untrained])}."
    title = f"After {moment(latest.minute, zone)} ({zone})"
    said = html.P(forecast_sentence(latest, run.names), id="prediction-latest", className="answer")
    return [standing_in, card(title, said, _TABLE.layout(), about=about)]
