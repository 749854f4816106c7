"""Where a large group's study is stored, and the job that puts it there."""

from dataclasses import dataclass

import db.jobs
from db.models import JobState, Queue, StudyRow
from services.errors import Conflict
from services.houses import groups
from services.houses.groups import GroupChoice
from services.jobs.attempts import Attempt
from services.jobs.records import Job, list_jobs, submit
from services.runtime.settings import store


@dataclass(frozen=True)
class Slot:
    """The place of one study. Its `key` tells it from the group's others, of whatever kind."""

    group_id: str
    key: str

    @property
    def _subject(self) -> str:
        return f"{self.group_id}/{self.key}"

    def is_filled(self) -> bool:
        """Return whether the study is stored."""
        with store().reading() as session:
            return session.get(StudyRow, (self.group_id, self.key)) is not None

    def read(self) -> bytes:
        """Return the stored study."""
        with store().reading() as session:
            return session.get_one(StudyRow, (self.group_id, self.key)).data

    def job(self) -> Job | None:
        """Return the latest job for the study, whatever became of it."""
        return next(iter(list_jobs(1, subject=self._subject)), None)

    def request(self, kind: str, title: str, order: object) -> Job:
        """Queue a job for the study, unless one is on its way. The group must be pinned."""
        with store().writing(self._subject) as session:
            stopped = JobState.FAILED, JobState.CANCELLED
            db.jobs.remove(session, db.jobs.find(session, subject=self._subject, state=stopped))
            return submit(session, kind, title, Queue.STUDIES, order, subject=self._subject)

    def fill(self, attempt: Attempt, data: bytes) -> None:
        """Store the study and finish its job. Raise Conflict if one of its houses has gone."""
        with attempt.finishing() as session:
            if groups.census(GroupChoice(group=self.group_id)).deleted:
                raise Conflict("One of these houses was deleted meanwhile. Ask again for the rest.")
            session.merge(StudyRow(group_id=self.group_id, key=self.key, data=data))
