"""The Sequences tab: what each appliance's SPMM keeps, and which appliances it sees."""

from typing import Any

from dash import Output, callback, html, no_update

from components.base import words
from components.base.blocks import card, clearable, controls, plain_table
from components.controls.day_controls import options
from components.controls.grid import Column
from components.prediction.settings import grouping_text
from pages.framework.table import Sheet
from pages.framework.view import Stored
from pages.prediction.view import appliance_select, part, select, table, view
from services.runs import Run
from services.views.prediction.query import PredictionQuery
from services.views.prediction.scores import run_scores
from services.views.prediction.timeline import sequences_of

COLUMNS = [
    Column("sequence", "Sequence, oldest first", width=340, options={"tooltipField": "sequence"}),
    Column("target", "Followed by", width=120),
    Column("support", "Support", "percent", 1, "w(s + d) / w(s): how often the appliance followed"),
    Column("followed", "Windows followed", "count", hint="w(s + d): those in which it followed"),
    Column("windows", "Of windows", "count", hint="w(s): training windows that hold the sequence"),
    Column("length", "Length", "count", hint="Its weight in wavg", width=80),
    Column("is_blind", "Used with a failed sensor", width=120),
]


def _sheet(stored: Stored) -> Sheet:
    run, query = view.read(stored)
    title = f"sequences of {run.names[query.target(run.house)]}"
    return Sheet(title, COLUMNS, sequences_of(run, query))


_TABLE = table("sequences", _sheet, "sequence_sort", "appliance", "holding")


def layout(run: Run, query: PredictionQuery) -> list[Any] | None:
    if (spmm := run_scores(run, query).spmm) is None:
        return None
    group = {key: run.names[key] for key in spmm.target(query.target(run.house)).group}
    unchosen = {"placeholder": "Any appliance", **clearable("Clear the filter")}
    holding = select("holding", query, "Only sequences with", group, w=220, **unchosen)
    grouping = grouping_text(len(spmm.targets))
    rows = [
        [
            run.names[each.key],
            _others(run, each.key, each.group) if grouping else "All",
            f"{each.sequences:,}",
            ", ".join(f"{round(band, 1):g}" for band in each.bands) or words.DASH,
        ]
        for each in spmm.targets
    ]
    headings = ["Appliance", "Other appliances seen", "Sequences kept", "Bands (W)"]
    return [
        card(
            "Supported sequences",
            controls(appliance_select(run, query), holding),
            html.P(id="prediction-kept", className="answer"),
            _TABLE.layout(),
            about=f"A sequence takes one appliance from each of some of a window's {query.m} "
            "steps, in order. It may skip steps and repeat an appliance.",
        ),
        card(
            "Related groups" if grouping else "Each appliance's model",
            plain_table("Each appliance's model", headings, rows),
            about=grouping,
            id="prediction-models",
        ),
    ]


@callback(
    Output("prediction-kept", "children"),
    Output(view.control_id("holding"), "data"),
    part("kept", "appliance"),
)
def describe(stored: Stored) -> tuple[Any, Any]:
    run, query = view.read(stored)
    if (spmm := run_scores(run, query).spmm) is None or spmm.note:
        return no_update, no_update
    target = spmm.target(query.target(run.house))
    name, others = run.names[target.key], _others(run, target.key, target.group)
    kept = (
        f"The model of {name} keeps {words.counted(target.sequences, 'sequence')} with support "
        f"above {query.r:g}."
    )
    sees = f"Besides {name}, it sees {others}." if others else "It sees no other appliance."
    none = "" if target.sequences else " So it always says off. A lower r may keep some."
    return f"{kept}{none} {sees}", options({key: run.names[key] for key in target.group})


def _others(run: Run, key: str, group: tuple[str, ...]) -> str:
    return words.listed([run.names[each] for each in group if each != key])
