"""Overview: what a house's record holds, and where its energy goes."""

from typing import Any

from pages.framework.parts_hint import PartsHint
from pages.overview import appliances, by_hour, over_time, saved, summary
from pages.overview.view import view
from services.runs import Run
from services.views.overview import OverviewQuery

parts = PartsHint(view, "a part’s energy is counted twice")


@view.page("Overview", icon="overview", order=10)
def layout(run: Run, query: OverviewQuery) -> list[Any]:
    return [
        *summary.layout(run, query),
        saved.layout(run),
        appliances.layout(run, query),
        parts.layout(),
        *over_time.layout(run, query),
        by_hour.layout(run, query),
    ]
