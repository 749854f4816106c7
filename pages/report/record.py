"""What the report rests on: its run and load shape, the data's quality, and every setting."""

from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from components.appliances.settings import role_text, threshold_text
from components.base import day_count, words
from components.base.blocks import bullets, plain_table
from components.base.outages import missing_text, outage_text
from components.base.units import duration
from components.clusters.cards import MEASURES
from components.flexibility.plan import class_text, plan_clauses
from components.flexibility.strategy import strategy_text
from components.overview import charts
from components.overview.shapes import peak_days
from pages.framework import load_shape
from pages.framework.house_figures import house_figures
from pages.framework.sharing import address
from pages.report.sheets import chart, note, section
from services.runs import Run, report_of
from services.views import overview, shapes
from services.views.data import outages
from services.views.days import count_days, every_day
from services.views.flexibility import studies
from services.views.query import house_path
from services.views.report import ReportQuery
from services.views.stored import lacking


def opening(run: Run, query: ReportQuery) -> Component:
    """Return which run this is, and the house's load shape."""
    made = f"Run {run.info.number}, of {words.day(run.info.created_at)}"
    about = html.P(f"{made}, never changes. The report’s link is at its end.", className="quiet")
    days, zone = query.overview, run.house.timezone
    if not (lead := load_shape.lead(run, days)):
        return html.Section(about)
    counted = day_count.over(count_days(run, days.selection))
    parts = [
        chart("day", "Load shape", load_shape.stacked_chart(run, days)),
        note(" ".join([counted, *shapes.notes(run, days)])),
        chart("peak-days", "On peak days", peak_days(shapes.on_peak_days(run, days), zone)),
    ]
    if not lacking("temperature_response", run):
        figure, says = load_shape.temperature_chart(run, days)
        parts += [chart("temperature", "Against temperature", figure), note(says)]
    return html.Section([about, *lead, *parts])


def quality(run: Run, query: ReportQuery) -> Component:
    """Return the section on outages, flat loads, skipped rows and coverage."""
    keys, report = run.house.usage.keys, report_of(run)
    facts = [missing_text(every_day(run))]
    if gaps := outages(run):  # Finding none says little: without mains, none can be found.
        facts.append(outage_text(gaps))
    facts += overview.flat_loads(run)
    if report:
        facts.append(
            f"This run’s upload had {words.counted(report.rows_read, 'row')}, of which "
            f"{report.rows_skipped:,} were skipped and {report.rows_repeated:,} repeated."
        )
        facts += [*report.faults, *report.assumptions]
    names, first_day = [run.names[key] for key in keys], run.info.summary.first_day
    figure = charts.coverage(overview.coverage(run), names, first_day)
    coverage = chart("coverage", "Coverage", figure, len(keys))
    return section("Data quality", house_figures(run, query), bullets(facts), coverage)


def settings(run: Run, query: ReportQuery) -> Component:
    """Return the section with every setting, of the analyses and of each channel, and the link."""
    has_watts, measure = run.house.loads_with_power, MEASURES[query.measure]
    facts = [
        _rules(run, query),
        f"Follow-on rules: within {duration(query.delay)}, with uses joined across pauses of up "
        f"to {duration(query.pause)}. A share of {query.share:.0%} or more, and at least "
        f"{query.times:g} times chance.",
        f"Clusters: the measure “{measure}” with {query.linkage} linkage, at the suggested cut.",
        f"Prediction: an SPMM with m = {query.m}, k = {query.k} and r = {query.r:g}.",
        *([_plan(run, query)] if has_watts else []),
    ]
    in_plan = _in_the_plan(run, query) if has_watts else {}
    rows = [
        [
            row["appliance"],
            role_text(run.house[row["key"]], run.names),
            threshold_text(run.house[row["key"]]),
            words.percent(row["coverage"]),
            in_plan.get(row["key"], words.DASH),
        ]
        for _, row in overview.channels(run).iterrows()
    ]
    headings = ["Channel", "Role", "On above", "Hours observed", "In the plan"]
    path = house_path(run.house_id, "report") + query.resolved(run).pinned(run.pin)
    link: list[Any] = [
        "This link holds the run and every setting: ",
        dcc.Link(address(path), href=path, id="report-link"),
    ]
    channels = plain_table("Channels", headings, rows)
    lead = [bullets(facts), channels] if run.house.loads else [channels]
    return section("Settings", *lead, html.P(link, className="quiet"))


def _in_the_plan(run: Run, query: ReportQuery) -> dict[str, str]:
    """What the plan does with each load. An air handler is classed as fixed, yet it pauses."""
    study = studies.study(run, query)
    told = {key: class_text(each) for key, each in study.plan.classes.items()}
    for part in study.replay.appliances if study.replay else ():
        told |= dict.fromkeys(part.air_handlers, f"pauses with {run.names[part.bundle.key]}")
    return told


def _rules(run: Run, query: ReportQuery) -> str:
    limits = [
        f"confidence of {query.confidence:.0%} or more",
        f"{query.together} days together or more",
        f"lift of {query.lift:g} or more" if query.lift else "",
        f"FTU above {query.ftu:g}" if query.ftu else "",
        f"utility confidence above {query.utility:.0%}" if query.utility else "",
        f"{query.kwh:g} kWh or more" if query.kwh else "",
    ]
    kept = {
        "away days": query.away,
        "event days": query.event_days or not run.has_events,
        "background appliances": query.background,
        "a channel’s own parts": query.parts,
    }
    left_out = words.listed([what for what, is_kept in kept.items() if not is_kept])
    return (
        f"Rules: {', '.join(filter(None, limits))}, and q at most {query.q:g}. "
        f"{left_out.capitalize() or 'No days or appliances'} are left out."
    )


def _plan(run: Run, query: ReportQuery) -> str:
    plan, record = query.plan, run.info.summary
    facts = [
        f"a peak from {plan.window}",
        words.span(query.start or record.first_day, query.end or record.last_day),
        "" if query.days == "all" else query.days,
        query.season,
        strategy_text(plan.strategy),
        *plan_clauses(plan, run.names),
        f"priced by the tariff “{studies.tariff_of(query).name}”",
    ]
    return f"Flexibility: {', '.join(filter(None, facts))}."
