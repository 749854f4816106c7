"""The events that a link asks for, and their figures."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

from analytics.analyses.events import UNNAMED, ResultSettings, start_of
from analytics.analyses.frames import iso_times
from analytics.events import tables
from analytics.events.appliances import Share
from analytics.events.baselines.estimate import METHODS, Method
from analytics.events.baselines.ranges import Accuracy
from analytics.events.delivery import Delivery, Hour, by_hour, placebo_errors
from analytics.events.measuring import Measured
from analytics.events.study import Study, notes, zone_of
from analytics.events.tables import ALL as ALL  # for the page
from analytics.model.events import Event
from services.houses.events import Change, list_events
from services.views.downloads import Download
from services.views.query import Sort, ViewQuery


class EventsQuery(ViewQuery, ResultSettings):
    """What the links of a house's page and of a group's share."""

    sort: Sort = None
    share_sort: Sort = None

    def among(self, events: Sequence[Event]) -> Self:
        """Return this query with the `kind` that the page shows of these events.

        Kinds may be opposite things, such as high and low prices, whose mean says nothing. So
        where every name is shared by several events, the page opens on the first.
        """
        names = Counter(each.name or UNNAMED for each in events)
        if self.kind in (*names, ALL):
            return self
        has_kinds = len(names) > 1 and min(names.values()) > 1 and not self.event
        return self.model_copy(update={"kind": min(names) if has_kinds else ALL})


def kind_after(change: Change, house_ids: Sequence[str], kind: str | None) -> str | None:
    """Return the `kind` that shows the events just added or, with none, keeps this one on show.

    It is None where the page opens on them anyway.
    """
    stored = list_events(house_ids)
    events = sorted({each.event for each in stored})
    added = {each.event.name or UNNAMED for each in stored if each.batch.id == change.batch_id}
    wanted = added or {kind} & {each.name or UNNAMED for each in events}
    opening = EventsQuery().among(events).kind
    return None if opening in (ALL, *wanted) else min(filter(None, wanted), default=None)


@dataclass(frozen=True, eq=False)
class Shown:
    """A study under a query. A name or an event that it lacks, as after a removal, is passed by."""

    study: Study
    asked: EventsQuery
    export: Callable[[str, EventsQuery], Download]  # of the analysis with this name
    plan: Callable[[Sequence[Measured]], Mapping[str, float]] = lambda _: {}

    @cached_property
    def zone(self) -> str:
        return zone_of(self.study.total())

    @cached_property
    def query(self) -> EventsQuery:
        """The query, with the kind and the event that are really shown."""
        query = self.asked.among([each.event for each in self.study.total()])
        listed = query.model_copy(update={"event": None})
        starts = {start_of(each, self.zone) for each in listed.events_of(self.study)}
        return query if query.event in starts else listed

    @cached_property
    def chosen(self) -> list[Measured]:
        """The event that is chosen, or else all of the kind."""
        return self.query.events_of(self.study)

    @property
    def chosen_zone(self) -> str:
        """The zone of the chosen events' hours. A group's other events may be elsewhere."""
        return zone_of(self.chosen)

    @property
    def listed_zone(self) -> str:
        """The zone of the times in `event_rows`."""
        return zone_of(self._listing.events_of(self.study))

    @property
    def names(self) -> list[str]:
        """The events' names."""
        return sorted({each.event.name or UNNAMED for each in self.study.total()})

    @property
    def notes(self) -> list[str]:
        """Sentences on what is left out, and on what the link asks for in vain."""
        starts = [start_of(each, self.zone) for each in self.study.total()]
        asked, told = self.asked, notes(self.chosen, self.query.baseline)
        told += [f"No event is named “{asked.kind}”."] * (asked.kind not in (None, self.query.kind))
        return told + [f"No event starts at {asked.event}."] * (asked.event not in (None, *starts))

    def delivery(self) -> Delivery:
        return Delivery.of(self.chosen, self.query.baseline)

    def hours(self) -> list[Hour]:
        return by_hour(self.chosen, self.query.baseline)

    def by_baseline(self) -> dict[Method, tuple[Delivery, Accuracy]]:
        return {
            method: (Delivery.of(self.chosen, method), placebo_errors(self.chosen, method))
            for method in METHODS
        }

    def by_name(self) -> dict[str, Delivery]:
        """The mean event of each name that several events share, if there are other names."""
        kinds = tables.kinds(self.study.total())
        return {
            name or UNNAMED: Delivery.of(own, self.query.baseline)
            for name, own in kinds.items()
            if len(own) > 1
        }

    def shares(self) -> list[Share]:
        return self.study.shares(self.chosen, self.query.baseline)

    def share_rows(self) -> pd.DataFrame:
        """The frame of `event_appliances`."""
        planned_kw = self.plan(self.chosen)
        return tables.share_table(self.study, self.chosen, self.query.baseline, planned_kw)

    def event_rows(self) -> pd.DataFrame:
        """The frame of `event_results` for the kind. A row's id starts with its `event`."""
        events = self._listing.events_of(self.study)
        rows = tables.result_table(events, self.query.baseline)
        ids = [f"{start_of(each, self.zone)}/{at}" for at, each in enumerate(events)]
        return rows.assign(id=ids, start=iso_times(rows["start"])).drop(columns="end")

    def download(self, analysis: str) -> Download:
        """An analysis of what is shown. That of the table of events has all of the kind."""
        return self.export(analysis, self._listing if analysis == "event_results" else self.query)

    @property
    def _listing(self) -> EventsQuery:
        return self.query.model_copy(update={"event": None})
