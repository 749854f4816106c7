"""Data: add to a house, see what that changed, and read how its files were understood."""

from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import bullets, card, folded, notice, plain_table
from components.base.outages import outage_text
from components.controls.grid import Column
from pages.data import changes, corrections, history, readings, tags, weather
from pages.data.view import view
from pages.framework import uploads
from pages.framework.flat_notice import flat_notice
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored
from services.runs import Report, Run, report_of
from services.views import data
from services.views.data import DataQuery

SHOWN_REPLACED = 8
SHOWN_OUTAGES = 20


# Their widths add up to what a screen of 1280 pixels has room for.
_CHANNELS = [
    Column("name", "Channel", width=200, options={"tooltipField": "name", "minWidth": 110}),
    Column("unit", "Unit", width=80, options={"tooltipField": "unit"}),
    Column("readings", "Readings", "count", width=100),
    Column(
        "repeated", "Repeated", "count", hint="Readings at a time that already had one", width=80
    ),
    Column("implausible", "Dropped", "count", hint="Readings that could not be true", width=76),
    Column("gaps", "Gaps", "count", hint="Silences of over two minutes", width=64),
    Column("gap_minutes", "Minutes in gaps", "count", width=84),
    Column(
        "frozen_minutes",
        "Minutes at one value",
        "count",
        hint="For six hours or more, and not at 0: a steady standby, or a frozen meter",
        width=90,
    ),
    Column("resets", "Counter resets", "count", width=76),
    Column(
        "source_kwh", "kWh in the files", "number", 2, "Summed from the readings themselves", 96
    ),
    Column("grid_kwh", "kWh stored", "number", 2, "Summed from the stored minutes", 96),
]


def _channels_sheet(stored: Stored) -> Sheet:
    return Sheet("import report", _CHANNELS, data.channel_table(view.run_of(stored)))


channels_table = Table(view, "channels", _channels_sheet, sort="channel_sort")


@view.page("Data", icon="data", order=70)
def layout(run: Run, query: DataQuery) -> list[Any]:
    query.check_house(run.house)
    report = report_of(run)
    nothing_new = "The house already held all of that upload, so nothing has changed."
    return [
        notice(nothing_new) if query.unchanged else None,
        history.undo_bar(run),
        flat_notice(run),
        *changes.layout(run),
        *uploads.layout(
            "Drop more data or weather for this house here, or choose the files", run.house_id
        ),
        _report(run, report) if report else None,
        tags.layout(run),
        weather.layout(run),
        corrections.layout(run),
        readings.layout(run, query),
        _outages(run),
        history.runs(run),
    ]


def _report(run: Run, report: Report) -> Component:
    skipped = [
        f"Skipped {words.counted(each.rows, 'row')} in {each.file}: {each.reason}. "
        f"See line {', '.join(map(str, each.lines))}."
        for each in report.skipped
    ]
    replaced = [f"Replaced {each.summary}." for each in report.replaced]
    facts = [bullets([*report.faults, *report.assumptions, *skipped])]
    if replaced:
        is_short = len(replaced) <= SHOWN_REPLACED
        facts.append(folded("What was replaced", bullets(replaced), is_open=is_short))
    counts = [f"{report.rows_skipped:,} skipped"]
    if report.rows_repeated or not replaced:
        counts.append(f"{report.rows_repeated:,} repeated")
    if report.readings_dropped:
        counts.append(f"{words.counted(report.readings_dropped, 'reading')} dropped")
    if replaced:
        counts.append(f"stored readings of {words.counted(len(replaced), 'channel')} replaced")
    read = (
        f"{words.counted(report.rows_read, 'row')} read from {words.counted(report.files, 'file')}"
        f": {', '.join(counts[:-1])}, and {counts[-1]}."
    )
    answer = html.P(read, className="answer")
    return card(f"Import report of run {run.info.number}", answer, *facts, channels_table.layout())


def _outages(run: Run) -> Component | None:
    if not (outages := data.outages(run)):
        return None
    rows = [[began, f"{hours:,.1f}"] for began, hours in outages[:SHOWN_OUTAGES]]
    table = plain_table("Outages", [f"Began ({run.house.timezone})", "Hours"], rows)
    return card("Outages", dmc.Text(outage_text(outages)), folded("The longest", table))
