"""A house's events, at one run."""

from functools import partial
from typing import Self

from analytics.analyses.events import ShareSettings, planned_kw, study_of
from analytics.flexibility.thermostats import heats_or_cools
from services.runs import Run
from services.views.downloads import Download
from services.views.events.shown import EventsQuery, Shown
from services.views.stored import StoredRun


class HouseEventsQuery(EventsQuery, ShareSettings):
    """The link of a house's Events page."""

    def resolved(self, run: Run) -> Self:
        return self.among(run.house.events)


def house_events(run: Run, query: HouseEventsQuery) -> Shown:
    """Return what the page shows."""
    subject = StoredRun(run)
    return Shown(
        study_of(subject, query),
        query,
        export=lambda analysis, shown: Download.of(analysis, run, shown),
        plan=partial(planned_kw, subject, settings=query),
    )


def can_be_cycled(run: Run) -> bool:
    """Return whether the house has metered heating or cooling, which is all that a plan cycles."""
    return any(map(heats_or_cools, run.house.loads_with_power))
