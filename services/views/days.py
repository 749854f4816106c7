"""The part of a link that chooses the preset and the days, which several pages share."""

from dataclasses import replace
from typing import Any, Self

from analytics.analyses.days import DaysSettings
from analytics.model.days import EVERY_DAY, DayCount, DaySelection
from services.runs import Run
from services.runtime.actor import actor
from services.runtime.cache import cached
from services.views.query import ViewQuery


class DaysQuery(DaysSettings, ViewQuery):
    """The run, the preset and the days."""

    def changed(self, **values: Any) -> Self:
        """Return this query with other values. A change of preset resets what presets set."""
        is_other = values.get("preset", self.preset) != self.preset
        stale = self.set_by(self.method) if is_other else ()
        return super().changed(**dict.fromkeys(stale) | values)

    def told(self) -> Self:
        return self.model_copy(update={"peak_days": None}) if actor().grant else self

    @property
    def paper(self) -> bool:
        """Whether the preset is the associations paper's."""
        return self.preset == "paper"

    def shared(self) -> dict[str, Any]:
        """Return the run, preset and days, for a link to another page that takes them."""
        fields = DaysQuery.model_fields
        return {name: each for name, each in self.values().items() if name in fields}


def count_days(run: Run, selection: DaySelection) -> DayCount:
    """Return how many of a run's days a selection counts, and how many it leaves out."""
    count = cached(run, ("days", selection), lambda: DayCount.of(run.house, selection))
    if actor().grant:  # Whether a home is in a programme is not among the rules that were shared.
        count = replace(count, events=0)
    if actor().grant and selection.peak:
        # Weather is public, so even the days' temperatures would date those that were passed over.
        return replace(count, dates=(), span=None, away=0, silent=0, unranked=0)
    return count


def every_day(run: Run) -> DayCount:
    """Return the count of all of a run's days, with away days and event days."""
    return count_days(run, EVERY_DAY)
