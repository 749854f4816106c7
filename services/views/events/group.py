"""A group's events. Every house that had one is measured, and never a sample of them."""

from dataclasses import replace
from functools import partial

from analytics.analyses import GROUP_EVENT_ANALYSES
from analytics.analyses.events import EventSettings
from analytics.analyses.group import GroupSubject
from analytics.events.study import Study
from analytics.progress import Progress, silent
from services.houses import event_studies, groups
from services.houses.groups import GroupChoice
from services.houses.opening import keeping_opener
from services.runtime.cache import cached
from services.views.downloads import Download
from services.views.events.shown import EventsQuery, Shown
from services.views.groups import GroupQuery, fits_a_request


class GroupEventsQuery(GroupQuery, EventsQuery):
    """The link of a group's Events page."""


class EventGroup(GroupSubject):
    """The chosen houses, for the analyses of events. A job measures them if they are many."""

    def __init__(self, choice: GroupChoice) -> None:
        self.group = groups.members(choice)
        members = self.group.members
        super().__init__({each.house_id: each.name for each in members}, keeping_opener(members))

    def is_ready(self, gap_hours: int | None) -> bool:
        """Whether their study needs no job, or its job is done."""
        return fits_a_request(self.group) or event_studies.get(self.group, gap_hours) is not None

    def event_study(self, gap_hours: int | None, progress: Progress = silent) -> Study:
        """Return their study, which is empty until it `is_ready`."""
        if fits_a_request(self.group):
            return replace(super().event_study(gap_hours), cache=partial(cached, self.group))
        return event_studies.get(self.group, gap_hours) or Study(list, gap_hours)

    def download(self, analysis: str, settings: EventSettings) -> Download:
        """Run the analysis of this name."""
        answer = GROUP_EVENT_ANALYSES[analysis].answer(self, settings)
        houses = len(self.names)
        whose = {"group": groups.pin(self.group), "houses": houses, "houses_read": houses}
        notes = *self.group.notes, *answer.notes
        return Download(analysis, answer.frame, answer.settings, None, notes, whose)


def group_events(query: GroupEventsQuery) -> Shown:
    """Return what the page shows."""
    group = EventGroup(query)
    return Shown(group.event_study(query.gap_hours), query, group.download)
