"""An upload of many houses: the offer to add it to the stored ones, and the report on each."""

from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import bullets, card, controls, notice, plain_table
from services.intake import reports
from services.intake.reports import Line
from services.jobs.records import Job
from services.views.query import house_path

SHOWN = 50  # houses that need a look


def offer(stored: int, surveyed: int) -> Component:
    """Return the card for files in which so many of the houses that were looked at are stored."""
    which = "These houses are" if stored == surveyed else f"{stored:,} of {surveyed:,} houses are"
    return card(
        "",
        html.P(f"{which} stored already.", className="answer"),
        dmc.Text(
            "Each can be added to the house with its source id. It is then read as that house's "
            "earlier files were, and checked first. You get a report on every house."
        ),
        controls(dmc.Button("Add to the stored houses", id="import-by-source-id")),
    )


def report(job: Job) -> list[Any]:
    """Return the counts of a finished upload, and the houses that were not added."""
    counts = reports.counts(job.id)
    files = (
        html.A(
            f"Whole report as {each.upper()}",
            href=f"/api/v1/jobs/{job.id}/report.{each}",
            download=f"report.{each}",
            className="link-button default sm",
        )
        for each in ("csv", "json")
    )
    answer = html.P(reports.sentence(counts), id="import-report", className="answer")
    parts = [
        notice(job.problem, problem=True) if job.problem else None,
        card("", answer, bullets(job.weather) if job.weather else None, controls(*files)),
    ]
    if problems := sum(counts.get(each, 0) for each in reports.PROBLEMS):
        rows = [*map(_row, reports.lines(job.id, reports.PROBLEMS, SHOWN))]
        table = plain_table("Not added", ["Source id", "House", "Outcome", "Why"], rows)
        more = dmc.Text(f"And {words.counted(problems - SHOWN, 'more house')}.", className="quiet")
        how = "To add what was refused, drop the files on that house's Data page, and confirm."
        about = how if reports.Outcome.REFUSED in counts else ""
        parts.append(card("Not added", table, more if problems > SHOWN else None, about=about))
    return parts


def _row(line: Line) -> list[Any]:
    house = dcc.Link(line.house_name, href=house_path(line.house, "data")) if line.house else ""
    return [line.source_id, house, line.outcome.capitalize(), line.detail]
