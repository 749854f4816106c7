"""The Report page's link, which holds a plan and the settings of every finding."""

from typing import Any

from pydantic import field_validator

from analytics.analyses.clusters import DendrogramSettings
from analytics.analyses.days import PeriodSettings
from analytics.analyses.follow_on import FollowOnSettings
from analytics.analyses.models import ModelSettings
from analytics.analyses.pair_settings import APPLIANCES
from analytics.analyses.pairs import PairsSettings
from analytics.analyses.peak_settings import AUTO, AutoPeakDays
from analytics.analyses.rules import RulesSettings
from analytics.analyses.settings import Settings
from services.views.clusters import ClustersQuery
from services.views.flexibility.query import FlexibilityQuery
from services.views.overview import OverviewQuery
from services.views.prediction.query import PredictionQuery
from services.views.query import ViewQuery
from services.views.rules.query import RulesQuery

_FILTERS = (*APPLIANCES, "status", "by", "hour", "slot", "unproven")


class ReportQuery(
    ModelSettings,
    DendrogramSettings,
    FollowOnSettings,
    PairsSettings,
    RulesSettings,
    FlexibilityQuery,
):
    """The period is the plan's alone. Every other finding is of the whole house and record."""

    peak_days: AutoPeakDays = AUTO  # the plan's, in place of that of the rules

    @field_validator(*_FILTERS)
    @classmethod
    def _is_not_taken(cls, _: Any) -> None:
        raise ValueError("a report is of the whole house")

    @classmethod
    def view_only(cls) -> set[str]:
        return super().view_only() | {*_FILTERS}

    @property
    def rules(self) -> RulesQuery:
        """The Rules page's query for the report's pairs, routines and rules."""
        return self._query(RulesQuery, PairsSettings, RulesSettings, FollowOnSettings)

    @property
    def clusters(self) -> ClustersQuery:
        """The Clusters page's query for the report's dendrogram, at the suggested cut."""
        return self._query(ClustersQuery, DendrogramSettings)

    @property
    def prediction(self) -> PredictionQuery:
        """The Prediction page's query for the report's scores."""
        return self._query(PredictionQuery, ModelSettings)

    @property
    def overview(self) -> OverviewQuery:
        """The Overview page's query for the report's load shape."""
        return OverviewQuery.parse(
            self.model_dump(include={"preset", "away", "away_rule", "event_days"}) | _WHOLE_RECORD
        )

    def _query[Query: ViewQuery](self, query: type[Query], *settings: type[Settings]) -> Query:
        names = {name for each in settings for name in each.model_fields}
        values = self.all_values() | _WHOLE_RECORD
        return query.parse({name: values[name] for name in names})


_WHOLE_RECORD = dict.fromkeys(PeriodSettings.model_fields, "") | {"days": "all"}
