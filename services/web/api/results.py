"""Rules, clusters, scores and forecasts. Each takes the parameters of its page's link."""

from datetime import date
from typing import Any

import pandas as pd
from pydantic import BaseModel, Field

from services.runs import Run, open_run
from services.views.clusters import ClustersQuery, clustering
from services.views.query import in_order
from services.views.rules import follow_on, found
from services.views.rules.query import RulesQuery
from services.web.api.routes import endpoint

MAX_RULES = 100_000


class OfRun(BaseModel):
    house: str
    run: str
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


class Clusters(OfRun):
    cut: float
    silhouette: float | None
    clusters: list[list[str]]
    merges: list[Merge] = Field(description="Lowest first")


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
        cut=result.cut.height,
        silhouette=result.cut.silhouette,
        clusters=[list(each.members) for each in result.cut.clusters],
        merges=[
            Merge(height=each.height, members=list(each.members)) for each in result.tree.merges
        ],
    )


def _about(run: Run) -> dict[str, Any]:
    zone = run.info.summary.timezone
    return {"house": run.house_id, "run": run.id, "timezone": zone, "names": run.names}


def _records(table: pd.DataFrame) -> list[Any]:
    return table.to_dict("records")
