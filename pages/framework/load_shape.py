"""The load shape and its figures, which the Overview and the report both lead with."""

from typing import Any

from dash.development.base_component import Component

from components.overview import demand, shapes, temperature
from services.runs import Run
from services.views import overview
from services.views import shapes as found
from services.views.days import DaysQuery


def lead(run: Run, query: DaysQuery) -> list[Component]:
    """Return the answer and the four figures, or nothing if the chosen days' use is unknown."""
    if not (figures := found.demand(run, query)):
        return []
    use, shape = overview.use(run), found.of_use(run, query.selection)
    answer = demand.answer(shape, _whole(run).lower())
    return [answer, demand.figures(figures, use.hides_generation)]


def stacked_chart(run: Run, query: DaysQuery) -> dict[str, Any]:
    """Return the chosen days' shape by end use."""
    return shapes.stacked(*found.stacked(run, query), _whole(run), run.house.timezone)


def temperature_chart(run: Run, query: DaysQuery) -> tuple[dict[str, Any], str]:
    """Return daily energy against temperature, and what its response says."""
    (daily, response, caveats), zone = found.against_temperature(run), run.house.timezone
    chart = temperature.chart(daily, query.selection.mask(run.house), response, zone)
    return chart, " ".join([*temperature.sentences(response, zone), *caveats])


def _whole(run: Run) -> str:
    use = overview.use(run)
    return "Net load" if use.hides_generation else "Use" if use.meters.totals else "Metered load"
