"""The events of a group that is too large for a request, measured by a job and stored."""

from dataclasses import dataclass

from analytics.analyses.group import GroupSubject
from analytics.events.study import Study
from analytics.model.json_values import from_json
from services.houses import groups
from services.houses.groups import Group, GroupChoice
from services.houses.opening import opener, pins_of
from services.houses.study_slots import Slot
from services.jobs.attempts import Attempt
from services.jobs.records import Job
from services.runtime.cache import remembered

KIND = "events"
VERSION = 3  # Raise it when the numbers change, or their form does.


@dataclass(frozen=True)
class _Order:
    group_id: str
    gap_hours: int | None

    @property
    def slot(self) -> Slot:
        return Slot(self.group_id, f"{KIND}-{VERSION}-{self.gap_hours}")


def get(group_id: str, gap_hours: int | None) -> Study | None:
    """The stored study, if there is one."""
    order = _Order(group_id, gap_hours)
    return _load(order) if order.slot.is_filled() else None


@remembered(most=4)
def _load(order: _Order) -> Study:
    return Study.unpack(order.slot.read(), order.gap_hours)


def job(group_id: str, gap_hours: int | None) -> Job | None:
    """The latest job for this study, whatever became of it."""
    return _Order(group_id, gap_hours).slot.job()


def request(group: Group, gap_hours: int | None) -> Job:
    """Pin the group, and queue its study unless that is on its way."""
    order = _Order(groups.pin(group), gap_hours)
    return order.slot.request(KIND, f"Events of {len(group.members):,} houses", order)


def perform(attempt: Attempt) -> None:
    """The job's task."""
    order = from_json(_Order, attempt.job.params)
    members = groups.members(GroupChoice(group=order.group_id)).members
    subject = GroupSubject({each.house_id: each.name for each in members}, opener(pins_of(members)))
    order.slot.fill(attempt, subject.event_study(order.gap_hours, attempt.progress).pack())
