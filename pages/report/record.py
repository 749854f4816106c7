"""What the report rests on: its run and link, the data's quality, and every setting."""

from typing import Any

from dash import dcc, html
from dash.development.base_component import Component
from flask import request

from components.appliances.settings import role_text, threshold_text
from components.base import words
from components.base.blocks import plain_table
from components.base.outages import outage_text
from components.base.units import duration
from components.flexibility.plan import class_text, plan_clauses
from components.overview import charts
from pages.framework.house_figures import house_figures
from pages.report.sheets import bullets, chart, section
from services.runs import Run, report_of
from services.views import overview
from services.views.data import outages
from services.views.flexibility import studies
from services.views.flexibility.query import FlexibilityQuery
from services.views.prediction.query import PredictionQuery
from services.views.query import house_path
from services.views.rules.query import RulesQuery


def opening(run: Run, query: FlexibilityQuery) -> Component:
    """Return the run's link and the house's main figures."""
    path = house_path(run.house_id, "report", query.changed(run=run.id))
    address = (request.origin or request.host_url.rstrip("/")) + path
    link: list[Any] = [
        f"Run {run.info.number}, of {words.day(run.info.created_at)}, never changes. Its link: ",
        dcc.Link(address, href=path, id="report-link"),
    ]
    return html.Section([html.P(link, className="quiet"), house_figures(run, query)])


def quality(run: Run) -> Component:
    """Return the section on outages, skipped rows and coverage."""
    keys, report = run.house.usage.keys, report_of(run)
    facts = [outage_text(gaps) if (gaps := outages(run)) else "No outage was found."]
    if report:
        facts.append(
            f"This run’s upload had {words.counted(report.rows_read, 'row')}, of which "
            f"{report.rows_skipped:,} were skipped and {report.rows_repeated:,} repeated."
        )
        facts += report.assumptions
    names, first_day = [run.names[key] for key in keys], run.info.summary.first_day
    figure = charts.coverage(overview.coverage(run), names, first_day)
    return section("Data quality", bullets(facts), chart("coverage", "Coverage", figure, len(keys)))


def settings(run: Run, query: FlexibilityQuery) -> Component:
    """Return the section that lists every setting, of the analyses and of each channel."""
    rules, spmm, has_watts = RulesQuery(), PredictionQuery().spmm, run.house.powered
    facts = [
        f"Rules: confidence of {rules.confidence:.0%} or more, {rules.together} days together or "
        f"more, and q at most {rules.q:g}. Away days, background appliances and a channel’s own "
        "parts are left out.",
        f"Follow-on rules: within {duration(rules.delay)}, with uses joined across pauses of up "
        f"to {duration(rules.pause)}. A share of {rules.share:.0%} or more, and at least "
        f"{rules.times:g} times chance.",
        f"Clusters: the utility measure (FTU) with {rules.method.linkage} linkage, at the "
        "suggested cut.",
        f"Prediction: an SPMM with m = {spmm.m}, k = {spmm.k} and r = {spmm.r:g}.",
        *([_plan(run, query)] if has_watts else []),
    ]
    classes = studies.study(run, query).plan.classes if has_watts else {}
    rows = [
        [
            row["appliance"],
            role_text(run.house[row["key"]], run.names),
            threshold_text(run.house[row["key"]]),
            words.percent(row["coverage"]),
            class_text(classes.get(row["key"])),
        ]
        for _, row in overview.channels(run).iterrows()
    ]
    headings = ["Channel", "Role", "On above", "Hours observed", "In the plan"]
    return section("Settings", bullets(facts), plain_table("Channels", headings, rows))


def _plan(run: Run, query: FlexibilityQuery) -> str:
    plan, record = query.plan, run.info.summary
    facts = [
        f"a peak from {plan.window}",
        words.span(query.start or record.first_day, query.end or record.last_day),
        "" if query.days == "all" else query.days,
        query.season,
        *plan_clauses(plan, run.names),
        f"priced by the tariff “{studies.tariff_of(query).name}”",
    ]
    return f"Flexibility: {', '.join(filter(None, facts))}."
