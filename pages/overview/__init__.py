"""Overview: what a house's record holds, and where its energy goes."""

from typing import Any

from components.base.blocks import link_button, notice
from pages.framework.flat_notice import flat_notice
from pages.framework.house_figures import house_figures
from pages.framework.parts_hint import PartsHint
from pages.overview import appliances, by_hour, over_time, saved
from pages.overview.view import view
from services.runs import Run
from services.runtime.actor import Level, may
from services.views.overview import OverviewQuery
from services.views.query import house_path

parts = PartsHint(view, "a part’s energy is counted twice", shows_counted=True)


@view.page("Overview", icon="overview", order=10)
def layout(run: Run, query: OverviewQuery) -> list[Any]:
    data, note = house_path(run.house_id, "data"), run.info.summary.note
    actions = [link_button("Add data", data, "light", "xs")] if may(Level.ANALYST) else []
    table, day = appliances.layout(run, query), by_hour.layout(run, query)
    record = over_time.layout(run, query)
    return [
        house_figures(run, query),
        notice(note, *actions) if note else None,
        flat_notice(run),
        saved.layout(run),
        *([table, parts.layout(), *record, day] if run.house.loads else [day, *record, table]),
    ]
