"""Turns a drag or a click on the Overview's charts into its link's `zoom`."""

from datetime import datetime, timedelta

from analytics.describe.trace import Window, wall_minute
from services.runs import Run
from services.views.overview import OverviewQuery, window, zoom_to


def dragged_zoom(
    run: Run, query: OverviewQuery, ends: list[datetime | None]
) -> tuple[list[str] | None, bool]:
    """Return the zoom between two local times, and whether it is what the query shows already.

    An end that is None stays where it is.
    """
    shown = window(run, query)
    start, end = (
        wall_minute(new) if new else old
        for new, old in zip(ends, (shown.start, shown.end), strict=True)
    )
    wanted = Window(start, end)
    return zoom_to(run, wanted), wanted.within(Window.whole(run.house)) == shown


def day_zoom(run: Run, midnight: datetime) -> list[str] | None:
    """Return the zoom that shows the day from a local midnight."""
    return zoom_to(run, Window(wall_minute(midnight), wall_minute(midnight + timedelta(days=1))))
