"""A group's events. Every house that had one is measured, and never a sample of them."""

from dataclasses import replace
from functools import cached_property, partial

from analytics.analyses import GROUP_EVENT_ANALYSES
from analytics.analyses.events import EventSettings
from analytics.analyses.group import GroupSubject
from analytics.events.study import Study
from analytics.progress import Progress, silent
from services.houses import event_studies, groups
from services.houses.groups import Group, GroupChoice
from services.houses.opening import keeping_opener, opener
from services.jobs.records import Job
from services.runtime.cache import cached
from services.views.downloads import Download
from services.views.events.shown import EventsQuery, Shown
from services.views.groups import MOST_HOUSES, GroupQuery, fits_a_request


class GroupEventsQuery(GroupQuery, EventsQuery):
    """The link of a group's Events page."""


class EventGroup(GroupSubject):
    """The chosen houses, for the analyses of events. A job measures them if they are many."""

    def __init__(self, choice: GroupChoice) -> None:
        self._choice = choice
        self._fits = groups.census(choice).size <= MOST_HOUSES and fits_a_request(self.group)
        members = self.group.members if self._fits else ()
        subject_of = keeping_opener(members) if members else opener({})  # Few openers are kept.
        super().__init__({each.house_id: each.name for each in members}, subject_of)

    @cached_property
    def group(self) -> Group:
        """Every house. A page does without them where they are many."""
        return groups.members(self._choice)

    @cached_property
    def _stored_id(self) -> str | None:
        return groups.stored_id(self._choice)

    def is_ready(self, gap_hours: int | None) -> bool:
        """Whether their study needs no job, or its job is done."""
        return self._fits or self._stored_study(gap_hours) is not None

    def job(self, gap_hours: int | None) -> Job | None:
        """Return the latest job for their study, whatever became of it."""
        return event_studies.job(self._stored_id, gap_hours) if self._stored_id else None

    def event_study(self, gap_hours: int | None, progress: Progress = silent) -> Study:
        """Return their study, which is empty until it `is_ready`."""
        if self._fits:
            return replace(super().event_study(gap_hours), cache=partial(cached, self.group))
        return self._stored_study(gap_hours) or Study(list, gap_hours)

    def _stored_study(self, gap_hours: int | None) -> Study | None:
        return event_studies.get(self._stored_id, gap_hours) if self._stored_id else None

    def download(self, analysis: str, settings: EventSettings) -> Download:
        """Run the analysis of this name."""
        answer = GROUP_EVENT_ANALYSES[analysis].answer(self, settings)
        houses = len(self.group.members)
        whose = {"group": groups.pin(self.group), "houses": houses, "houses_read": houses}
        notes = *self.group.notes, *answer.notes
        return Download(analysis, answer.frame, answer.settings, None, notes, whose)


def group_events(query: GroupEventsQuery) -> Shown:
    """Return what the page shows."""
    group = EventGroup(query)
    return Shown(group.event_study(query.gap_hours), query, group.download)
