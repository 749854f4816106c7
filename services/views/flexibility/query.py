"""The Flexibility page's link, which holds the whole plan."""

from typing import Self

from analytics.analyses.flexibility import every_class, same_peak_days
from analytics.analyses.plan_settings import FlexibilitySettings
from analytics.analyses.plan_settings import pair_texts as pair_texts  # for the page
from analytics.analyses.settings import Key
from services.runs import Run
from services.views.query import Sort, ViewQuery
from services.views.stored import StoredRun


class FlexibilityQuery(FlexibilitySettings, ViewQuery):
    """The plan, and the tariff that prices it."""

    tariff: Key | None = None  # None is the example, whose prices never change
    sort: Sort = None
    day_sort: Sort = None

    def resolved(self, run: Run) -> Self:
        """The days and every class are spelt out, since a later version may suggest others."""
        stored = StoredRun(run)
        return self.changed(
            classes=every_class(stored, self), peak_days=same_peak_days(stored, self)
        )
