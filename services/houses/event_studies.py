"""The events of a group that is too large for a request, measured by a job and stored."""

from dataclasses import dataclass

import db.jobs
from analytics.analyses.group import GroupSubject
from analytics.events.study import Study
from analytics.model.json_values import from_json
from db.models import JobState, Queue, StudyRow
from services.errors import Conflict
from services.houses import groups
from services.houses.groups import Group, GroupChoice
from services.houses.opening import opener, pins_of
from services.jobs.attempts import Attempt
from services.jobs.records import Job, list_jobs, submit
from services.runtime.cache import remembered
from services.runtime.settings import store

KIND = "events"
VERSION = 2  # Raise it when the numbers change, or their form does.


@dataclass(frozen=True)
class _Order:
    group_id: str
    gap_hours: int | None

    @property
    def row(self) -> tuple[str, str]:
        return self.group_id, f"{KIND}-{VERSION}-{self.gap_hours}"

    @property
    def subject(self) -> str:
        return "/".join(self.row)


def get(group_id: str, gap_hours: int | None) -> Study | None:
    """The stored study, if there is one."""
    with store().reading() as session:
        is_stored = session.get(StudyRow, (order := _Order(group_id, gap_hours)).row) is not None
    return _load(order) if is_stored else None


@remembered(most=4)
def _load(order: _Order) -> Study:
    with store().reading() as session:
        return Study.unpack(session.get_one(StudyRow, order.row).data, order.gap_hours)


def job(group_id: str, gap_hours: int | None) -> Job | None:
    """The latest job for this study, whatever became of it."""
    return next(iter(list_jobs(1, subject=_Order(group_id, gap_hours).subject)), None)


def request(group: Group, gap_hours: int | None) -> Job:
    """Pin the group, and queue its study unless that is on its way."""
    order, title = _Order(groups.pin(group), gap_hours), f"Events of {len(group.members):,} houses"
    with store().writing(order.subject) as session:
        stopped = JobState.FAILED, JobState.CANCELLED
        db.jobs.remove(session, db.jobs.find(session, subject=order.subject, state=stopped))
        return submit(session, KIND, title, Queue.STUDIES, order, subject=order.subject)


def perform(attempt: Attempt) -> None:
    """The job's task."""
    order = from_json(_Order, attempt.job.params)
    choice = GroupChoice(group=order.group_id)
    members = groups.members(choice).members
    subject = GroupSubject({each.house_id: each.name for each in members}, opener(pins_of(members)))
    data = subject.event_study(order.gap_hours, attempt.progress).pack()
    with attempt.finishing() as session:
        if groups.census(choice).deleted:
            raise Conflict("One of these houses was deleted meanwhile. Ask again for the rest.")
        session.merge(StudyRow(group_id=order.group_id, key=order.row[1], data=data))
