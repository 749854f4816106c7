"""Overview: a house's load shape, and then what its record holds."""

from typing import Any

import dash_mantine_components as dmc

from components.base.blocks import link_button, notice, side_by_side
from pages.framework.flat_notice import flat_notice
from pages.framework.house_figures import house_figures
from pages.framework.parts_hint import PartsHint
from pages.overview import appliances, over_time, saved, shape, utility
from pages.overview.view import view
from services.runs import Run
from services.runtime.actor import Level, may
from services.views.overview import OverviewQuery
from services.views.query import house_path
from services.views.stored import lacking

parts = PartsHint(view, "a part’s energy is counted twice", shows_counted=True)


@view.page("Overview", icon="overview", order=10)
def layout(run: Run, query: OverviewQuery) -> list[Any]:
    data, note = house_path(run.house_id, "data"), run.info.summary.note
    actions = [link_button("Add data", data, "light", "xs")] if may(Level.ANALYST) else []
    coverage = over_time.coverage(run)
    if lacking("load_shape", run):  # With no watts, the hours on are the nearest thing to a shape.
        days = shape.chosen_days(run, query)
        shapes = [utility.layout(run, query, *days)] if run.house.loads else []
    else:
        shapes = shape.layout(run, query)
        if run.house.loads:
            coverage = side_by_side(coverage, utility.layout(run, query))
    return [
        shape.lead(run),
        *shapes[:1],
        notice(note, *actions) if note else None,
        flat_notice(run),
        *shapes[1:],
        saved.layout(run),
        dmc.Title("The whole record", order=2, mt="sm"),
        house_figures(run, query),
        appliances.layout(run, query),
        parts.layout() if run.house.loads else None,
        over_time.layout(run, query),
        coverage,
    ]
