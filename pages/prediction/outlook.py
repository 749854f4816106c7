"""The "What comes next" tab: each appliance's forecast from the latest data."""

from typing import Any

import pandas as pd
from dash import html

from analytics.prediction.outlook import Next
from components import words
from components.blocks import card, empty_state, notice
from components.grid import Column
from components.prediction.scores import APPLIANCE
from components.prediction.terms import duration, moment, share
from pages.prediction.view import table, view
from pages.table import Sheet
from pages.view import Stored
from services.runs import Run
from services.views.prediction.forecasts import next_forecast
from services.views.prediction.query import PredictionQuery

NAMED = 4
_STATES = {True: "On", False: "Off", None: "Sensor silent"}
_SILENT = "Where a sensor is silent, the chance comes from the other appliances alone"
_BAR = {"cellStyle": {"function": "chanceBar(params.value)"}}


def _sheet(stored: Stored) -> Sheet:
    run, query = view.read(stored)
    found = next_forecast(run, query)
    appliances = sorted(found.outlook.appliances if found else (), key=_chance, reverse=True)
    horizons = sorted({minutes for each in appliances for minutes, _ in each.chances})
    chances = [
        Column(f"within_{each}", f"On within {duration(each)}", "percent", 1, options=_BAR)
        for each in horizons
    ]
    columns = [
        APPLIANCE,
        Column("now", "Now", hint=_SILENT, width=110),
        Column("since", "For (minutes)", "count", hint="A dash: longer than the model remembers"),
        *chances,
        Column("watts", "Next step's power (W)", "count"),
    ]
    rows = [
        {
            "appliance": run.names[each.key],
            "now": _STATES[each.is_on],
            "since": each.since_minutes,
            "watts": each.next_watts,
            **{f"within_{minutes}": chance for minutes, chance in each.chances},
        }
        for each in appliances
    ]
    fields = [each.field for each in columns]
    return Sheet(f"{run.house_name} what comes next", columns, pd.DataFrame(rows, columns=fields))


_TABLE = table("next", _sheet, "next_sort")


def layout(run: Run, query: PredictionQuery) -> list[Any] | None:
    if (found := next_forecast(run, query)) is None:
        return None
    outlook, zone, source = found.outlook, run.house.timezone, found.trained_on
    borrowed = notice(
        f"Run {run.info.number} has no forecaster of its own yet. Until it has, its latest data "
        f"goes through that of run {source.number}, of {words.day(source.created_at)}. "
        "A copied link shows no forecast until then."
    )
    untrained = words.listed([run.names[key] for key in outlook.untrained])
    return [
        None if source.id == run.id else borrowed,
        empty_state("No forecast can be made", outlook.note)
        if outlook.note
        else card(
            f"After {moment(outlook.minute, zone)} ({zone})",
            html.P(_sentence(run, outlook.appliances), id="prediction-outlook", className="answer"),
            _TABLE.layout(),
            about="That is where the data ends. The forecaster learnt from the data before "
            f"{moment(found.learnt_until, zone)}."
            + (f" It has never seen {untrained}." if untrained else ""),
        ),
    ]


def _chance(appliance: Next) -> float:
    """At the longest horizon."""
    return appliance.chances[-1][1]


def _sentence(run: Run, appliances: tuple[Next, ...]) -> str:
    def named(found: list[Next], with_chance: bool) -> str:
        names = [
            run.names[each.key] + (f" ({share(_chance(each), 0)})" if with_chance else "")
            for each in found[:NAMED]
        ]
        return words.listed([*names, *([f"{len(found) - NAMED} more"] if found[NAMED:] else [])])

    on = [each for each in appliances if each.is_on]
    off = sorted((each for each in appliances if each.is_on is False), key=_chance, reverse=True)
    if not on and not off:
        return "Every sensor is silent at the end of the data."
    now = f"On now: {named(on, False)}." if on else "Nothing is on now."
    if not off:
        return now
    ahead, likely = duration(off[0].chances[-1][0]), [each for each in off if _chance(each) > 0.5]
    if not likely:
        return f"{now} Nothing {'else ' if on else ''}is likely to come on within {ahead}."
    return f"{now} Likely to come on within {ahead}: {named(likely, True)}."
