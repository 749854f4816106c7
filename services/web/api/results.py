"""Rules, clusters, scores and forecasts as their pages see them: by key, under a page's link."""

from dataclasses import asdict
from datetime import date, datetime
from typing import Any

import pandas as pd
from pydantic import BaseModel, Field

from analytics.errors import InputError
from analytics.model import clock
from analytics.prediction.tables import energy_table, horizon_table
from services.errors import Conflict
from services.results.predictions import train_on_opening
from services.runs import Run, open_run
from services.views.clusters import ClustersQuery, clustering
from services.views.downloads import about_run
from services.views.prediction.forecasts import next_forecast
from services.views.prediction.jobs import sources
from services.views.prediction.query import PredictionQuery
from services.views.prediction.scores import run_scores
from services.views.query import ViewQuery, in_order
from services.views.rules import follow_on, found
from services.views.rules.query import RulesQuery
from services.views.stored import lacking
from services.web.api.routes import endpoint

MAX_RULES = 100_000


class OfRun(BaseModel):
    house: str
    house_name: str
    run: str
    run_number: int
    timezone: str
    names: dict[str, str] = Field(description="Display names, by appliance key")


class PagedRules(RulesQuery):
    limit: int = Field(1000, ge=1, le=MAX_RULES)
    offset: int = Field(0, ge=0)


class Rule(BaseModel):
    antecedent: str
    consequent: str
    slot: int = Field(description="The hour, or the weekday, week, month or season from 1")
    days_together: int
    days_antecedent: int
    days_consequent: int
    days_observed: int
    confidence: float
    lift: float
    q_value: float
    ftu: float
    utility_confidence: float
    energy_kwh: float | None
    first_day: date
    last_day: date
    status: str


class Rules(OfRun):
    by: str
    total: int
    rules: list[Rule] = Field(description="Strongest first, unless `sort` names a column")


class FollowOn(BaseModel):
    antecedent: str
    consequent: str
    following: int = Field(description="The consequent's activations that follow the antecedent")
    consequent_activations: int
    consequent_share: float
    chance: float | None = Field(description="That share, by chance")
    lift: float | None
    followed: int = Field(description="The antecedent's activations that the consequent follows")
    antecedent_activations: int
    antecedent_share: float | None
    q_value: float
    median_delay: float = Field(description="Minutes from the antecedent's end")
    first_day: date
    last_day: date
    status: str


class FollowOns(OfRun):
    total: int
    rules: list[FollowOn] = Field(description="Strongest first, unless `sort` names a column")


class Merge(BaseModel):
    height: float
    members: list[str]


class ClusterDetails(BaseModel):
    number: int = Field(description="As on the page: groups first, and then single appliances")
    stability: float | None = Field(description="The share of resamples of the days that have it")
    hours: list[int] = Field(description="Its main clock hours")
    kw: float | None = Field(description="The mean over the hours in which any member is on")
    kwh_a_day: float | None


class Clusters(OfRun):
    measure: str
    cut: float | None = Field(description="Null if `k` parts tied merges, which no height can")
    silhouette: float | None
    clusters: list[list[str]]
    details: list[ClusterDetails] = Field(description="Of each of `clusters`, in their order")
    merges: list[Merge] = Field(description="Lowest first")


class StateScore(BaseModel):
    appliance: str = Field(description="A key, or (overall)")
    task: str
    horizon_minutes: int
    model: str
    steps: int
    correct: float | None
    correct_off: float | None
    correct_on: float | None
    on_coverage: float | None
    off_coverage: float | None
    device_on: float | None
    f1: float | None
    mcc: float | None
    same_prediction: float | None


class EnergyScore(BaseModel):
    appliance: str
    model: str
    mae_w: float | None
    average_w: float | None
    mape: float | None


class Scores(OfRun):
    computed: list[str] = Field(description="Which of spmm and forecaster are ready")
    trained_on: dict[str, str] = Field(description="By model, the run that it learnt from")
    note: str = Field(description="Why the record cannot be predicted, if so")
    state: list[StateScore]
    energy: list[EnergyScore]


class Next(BaseModel):
    appliance: str
    is_on: bool | None = Field(description="Null while its sensor is silent")
    on_within: dict[int, float] = Field(description="The chance of being on, by minutes ahead")
    watts: float | None = Field(description="In the next step")


class Forecast(OfRun):
    at: datetime = Field(description="The end of the latest data")
    trained_on: str = Field(description="The run that the forecaster learnt from")
    note: str
    appliances: list[Next]


@endpoint("GET", "/houses/<house_id>/rules")
def get_rules(house_id: str, query: PagedRules) -> Rules:
    """The rules that pass the Rules page's filters."""
    run = open_run(house_id, query.run)
    rules, total = found.rule_table(run, query)
    rules = in_order(rules.assign(slot=rules[query.by]), query.sort)
    rows = _records(rules.iloc[query.offset : query.offset + query.limit])
    return Rules(**_about(run), by=query.by, total=total, rules=rows)


@endpoint("GET", "/houses/<house_id>/follow-on")
def get_follow_on(house_id: str, query: PagedRules) -> FollowOns:
    """The follow-on rules that pass the Rules page's filters."""
    run = open_run(house_id, query.run)
    rules = in_order(follow_on.table(run, query), query.sort or query.follow_sort)
    rows = _records(rules.iloc[query.offset : query.offset + query.limit])
    return FollowOns(**_about(run), total=len(rules), rules=rows)


@endpoint("GET", "/houses/<house_id>/clusters")
def get_clusters(house_id: str, query: ClustersQuery) -> Clusters:
    """The dendrogram and its clusters, by default at the suggested cut."""
    run = open_run(house_id, query.run)
    result = clustering(run, query)
    return Clusters(
        **_about(run),
        measure=query.measure,
        cut=None if result.cut.parts_a_tie else result.cut.height,
        silhouette=result.cut.silhouette,
        clusters=[list(each.members) for each in result.cut.clusters],
        details=[
            ClusterDetails(number=each.number, stability=each.stability, **asdict(each.use))
            for each in result.described
        ],
        merges=[Merge(height=m.height, members=list(m.members)) for m in result.tree.merges],
    )


@endpoint("GET", "/houses/<house_id>/scores")
def get_scores(house_id: str, query: PredictionQuery) -> Scores:
    """Each computed model's scores, beside the baselines'. A ratio with no cases is null."""
    run = open_run(house_id, query.run)
    train_on_opening(run)
    scores = run_scores(run, query)
    done = {"spmm": scores.spmm, "forecaster": scores.forecaster}
    return Scores(
        **_about(run),
        computed=[name for name, result in done.items() if result],
        trained_on={name: each.id for name, each in sources(run, query).items()},
        note=scores.note,
        state=_records(horizon_table(scores.results, {})),
        energy=_records(energy_table(scores.results, {})),
    )


@endpoint("GET", "/houses/<house_id>/forecast")
def get_forecast(house_id: str, query: ViewQuery) -> Forecast:
    """What comes next after the latest data, by the newest forecaster or a named run's own."""
    run = open_run(house_id, query.run)
    if need := lacking("forecast", run):
        raise InputError(need.reason)
    train_on_opening(run)
    if (forecast := next_forecast(run, PredictionQuery(run=query.run))) is None:
        raise Conflict("This run's forecaster has not been trained yet. Ask again later.")
    latest = forecast.latest
    return Forecast(
        **_about(run),
        at=clock.to_local(latest.minute, run.info.summary.timezone),
        trained_on=forecast.trained_on.id,
        note=latest.note,
        appliances=[
            Next(
                appliance=each.key,
                is_on=each.is_on,
                on_within=dict(each.probabilities),
                watts=each.next_watts,
            )
            for each in latest.appliances
        ],
    )


def _about(run: Run) -> dict[str, Any]:
    return about_run(run) | {"names": run.names}


def _records(table: pd.DataFrame) -> list[Any]:
    return table.to_dict("records")
