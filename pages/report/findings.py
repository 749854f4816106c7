"""What each of the other pages finds, in its own words and charts."""

from dash import html
from dash.development.base_component import Component

from components.base import day_count, words
from components.base.blocks import bullets
from components.charts import day_ahead
from components.clusters.cards import cut_answer, group_line
from components.clusters.dendrogram import dendrogram
from components.flexibility import answer as shift
from components.flexibility.bill import bill_parts
from components.flexibility.charts import profile_chart
from components.overview import charts
from components.prediction import accuracy
from components.rules import follow_on as followed
from components.rules import pairs as linked
from components.rules.findings import sentence
from components.rules.pair_charts import hour_map
from pages.framework.screen import is_narrow
from pages.report.sheets import chart, note, section
from services.runs import Run
from services.views import overview
from services.views.clusters import ClustersQuery, clustering
from services.views.days import count_days
from services.views.flexibility import studies
from services.views.flexibility.query import FlexibilityQuery
from services.views.prediction.query import PredictionQuery
from services.views.prediction.scores import Task, run_scores
from services.views.prediction.tomorrow import tomorrow
from services.views.rules import follow_on, found, pairs
from services.views.rules.query import RulesQuery
from services.views.stored import lacking

FINDINGS = 5
PAIRS = 12


def energy(run: Run) -> Component:
    """Return the section on each appliance's use."""
    amounts, unit = overview.largest(run)
    label = "Energy by appliance" if unit == "kWh" else "Time on by appliance"
    return section(
        "What is used most",
        chart("energy", label, charts.largest(amounts, unit)),
    )


def linked_pairs(run: Run, query: RulesQuery) -> Component:
    """Return the section on the leading pairs and routines, or on what it means to have none."""
    title = "What is used together"
    if reason := run.info.summary.note:
        return section(title, html.P(reason))
    passing, counted = pairs.linked(run, query), count_days(run, query.selection)
    said = [f"{linked.tally(passing) or 'No clear link'}."]
    if not passing.leading(1) and not pairs.may_hide_links(query):
        ties = pairs.tying_rules(run, query)
        said.append(linked.independence("These appliances", counted.counted, *ties))
    said.append(day_count.over(counted))
    if weak := len(passing.weak_pairs.x):
        said.append(f"{words.counted(weak, 'weak link')} {linked.WEAK}.")
    if not (leading := passing.leading(PAIRS)):
        return section(title, html.P(" ".join(said)))
    figure = hour_map(leading, run.names, run.house.timezone, is_narrow())
    told = bullets([linked.in_full(each, run.names) for each in leading[:FINDINGS]])
    lead = [html.P(" ".join(said)), told]
    return section(title, lead, chart("rules", "When they go together", figure))


def rules(run: Run, query: RulesQuery) -> Component | None:
    """Return the section on the leading hourly rules, or None if none passes."""
    if run.info.summary.note or not (answer := found.answer(run, query, FINDINGS)).rules:
        return None
    count = (
        f"{words.counted(answer.rules, 'proven rule')}, in {words.counted(answer.pairs, 'pair')}"
    )
    told = bullets([sentence(each, run.names) for each in answer.findings])
    return section("Hourly rules", [html.P(f"{count} of appliances."), told])


def follow_on_rules(run: Run, query: RulesQuery) -> Component | None:
    """Return the section on follow-on rules, or None if the record is too short."""
    if run.info.summary.note:
        return None
    table = follow_on.table(run, query)
    told = [
        followed.sentence(each, run.names, query.delay)
        for _, each in follow_on.leading(run, query, FINDINGS).iterrows()
    ]
    count = f"{words.counted(len(table), 'follow-on rule is', 'follow-on rules are')} proven."
    said = html.P(count if told else "No follow-on rule is proven.")
    return section("What follows what", [said, bullets(told)])


def clusters(run: Run, query: ClustersQuery) -> Component | None:
    """Return the section with the dendrogram, or None if there is nothing to cluster."""
    days = count_days(run, query.selection)
    if lacking("dendrogram", run) or not days.counted:
        return None
    result = clustering(run, query)
    figure = dendrogram(result.tree, result.cut, run.names, run.house.timezone, is_narrow())
    tree = chart("clusters", "Dendrogram", figure, len(result.tree.leaves))
    answer = cut_answer(result, run.names, day_count.over(days))
    groups = [group_line(each, run.names) for each in result.described if each.is_group]
    return section("What behaves alike", answer, tree, bullets(groups) if groups else None)


def forecast(run: Run, query: PredictionQuery) -> Component | None:
    """Return the section on tomorrow's load, or None if it cannot be forecast."""
    if isinstance(ahead := tomorrow(run, query), str):
        return None
    hours, outlook = ahead.hours, ahead.outlook
    return section(
        day_ahead.title(hours),
        [
            html.P(day_ahead.sentence(ahead.name, hours)),
            note(day_ahead.basis(outlook, run.house.timezone)),
        ],
        chart("tomorrow", "Hourly load", day_ahead.chart(hours, run.house.timezone)),
        html.Div(day_ahead.backtest(outlook), className="whole"),
    )


def prediction(run: Run, query: PredictionQuery) -> Component:
    """Return the section on the models' scores."""
    title, scores = "Accuracy by appliance", run_scores(run, query)
    if scores.steps is None:
        return section(title, html.P(scores.note or "Its models have not been scored yet."))
    rows = scores.comparison(Task.STATE, run.names)
    said = html.P(accuracy.sentence(rows, Task.STATE, scores.steps, query.m))
    return section(
        title, [said, note(accuracy.basis(scores.steps, run.has_events))], accuracy.printed(rows)
    )


def flexibility(run: Run, query: FlexibilityQuery) -> Component:
    """Return the section on what the query's plan takes out of the peak."""
    title = "What can leave the peak"
    if need := lacking("flexibility", run):
        return section(title, html.P(need.reason))
    study, billing = studies.study(run, query), studies.billing(run, query)
    if (replay := study.replay) is None:
        return section(title, html.P(f"No day has {study.plan.window} metered for all that moves."))
    impact, details = replay.impact, shift.details(replay, run.names)
    said = [
        html.P([*shift.sentence(replay, study.plan, run.names), " ", details]),
        note(shift.basis(replay, run.names)),
    ]
    if study.plan.days.peak:
        said.insert(1, note(day_count.over(count_days(run, study.plan.days))))
    if not impact.reduction_kw.any():
        return section(title, said)
    return section(
        title,
        [*said, shift.figures(impact, billing)],
        chart("shift", "The average day, simulated", profile_chart(impact, run.house.timezone)),
        *shift.warnings(replay, study.plan),
        html.Div(shift.hours(impact, run.house.timezone), className="whole"),
        html.Div(shift.habits(replay, billing), className="whole") if replay.ties else None,
        html.Div([html.H3("The bill, simulated"), *bill_parts(billing, impact)], className="whole"),
    )
