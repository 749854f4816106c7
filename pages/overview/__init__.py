"""Overview: a house's load shape, and then what its record holds."""

from typing import Any

import dash_mantine_components as dmc

from components.base.blocks import link_button, notice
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
    # With no watts, the hours on are the nearest thing to a shape, so their card leads.
    has_shape = not lacking("load_shape", run)
    days = [] if has_shape else shape.chosen_days(run, query)
    hours_on = [utility.layout(run, query, *days)] if run.house.loads else []
    shapes = shape.layout(run, query) if has_shape else hours_on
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
        over_time.coverage(run),
        *(hours_on if has_shape else []),
    ]
