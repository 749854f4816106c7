"""Report: a house on a few sheets of paper. Its link takes the Flexibility page's plan."""

from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, callback, clientside_callback, html

from components.base.blocks import icon, pending
from pages.framework.house_view import HouseView
from pages.framework.view import Stored
from pages.report import findings, record
from services.runs import Run
from services.views.flexibility import studies
from services.views.report import ReportQuery
from services.views.stored import lacking

view = HouseView("report", ReportQuery)


@view.page("Report", icon="report", order=80)
def layout(run: Run, query: ReportQuery) -> list[Any]:
    studies.check(run, query)
    button = dmc.Button(
        "Print or save as PDF", id="report-print", leftSection=icon("download"), disabled=True
    )
    about = dmc.Text("It fits A4 and Letter, and prints light in either theme.", className="quiet")
    return [
        dmc.Group([button, about], className="screen-only"),
        html.Article(pending("report-body", 900), className="report"),
    ]


@callback(Output("report-body", "children"), Output("report-print", "disabled"), view.input)
def draw_report(stored: Stored) -> tuple[list[Any], bool]:
    run, query = view.read(stored)
    if need := lacking("clusters", run):  # Only the house's use and its forecast are left.
        return [
            record.opening(run, query),
            findings.forecast(run, query.prediction),
            html.Section(html.P(need.reason)),
            record.quality(run, query),
            record.settings(run, query),
        ], False
    return [
        record.opening(run, query),
        findings.linked_pairs(run, query.rules),
        findings.rules(run, query.rules),
        findings.follow_on_rules(run, query.rules),
        findings.flexibility(run, query),
        findings.energy(run),
        findings.clusters(run, query.clusters),
        findings.forecast(run, query.prediction),
        findings.prediction(run, query.prediction),
        record.quality(run, query),
        record.settings(run, query),
    ], False


clientside_callback(
    ClientsideFunction("report", "print"),
    Input("report-print", "n_clicks"),
    prevent_initial_call=True,
)
