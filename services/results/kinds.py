"""Children of a run, such as predictions: made by a job, kept by their settings, never changed."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from analytics.model.house import House
from analytics.model.json_values import from_json, to_json
from analytics.progress import Progress
from db.models import ACTIVE, HouseRow, JobRow, JobState, Json, ResultRow, RunRow
from services.errors import NotFound
from services.jobs.attempts import Attempt
from services.jobs.records import Job, Lane, list_jobs, submit
from services.runs import Run, RunInfo, load_house
from services.runtime.memory import remembered
from services.runtime.settings import store


class Packable(Protocol):
    def pack(self) -> bytes: ...


Settings = TypeVar("Settings")
Result = TypeVar("Result", bound=Packable)


@dataclass(frozen=True)
class _Order:
    run_id: str
    settings: Json
    asked: bool  # by somebody, and not just queued for a new run


@dataclass(frozen=True)
class ResultKind(Generic[Settings, Result]):
    name: str
    title: str
    lane: Lane
    settings: type[Settings]
    compute: Callable[[House, Settings, Progress], Result]
    unpack: Callable[[bytes], Result]
    # Called in the transaction that stores a result, with the run's id and the settings.
    then: Callable[[Session, str, Settings], None] | None = None

    def get(self, run: Run, settings: Settings) -> Result | None:
        with store().reading() as session:
            if not self.exists(session, run.id, settings):
                return None
        return load_result(self, run.id, _key(settings))

    def exists(self, session: Session, run_id: str, settings: Settings) -> bool:
        return session.get(ResultRow, self._at(run_id, settings)) is not None

    def newest(self, run: Run, settings: Settings) -> tuple[RunInfo, Result] | None:
        """This run's result, or else that of the latest earlier run of the house that has one."""
        query = (
            select(RunRow)
            .where(RunRow.house_id == run.house_id, RunRow.number <= run.info.number)
            .join(ResultRow)
            .filter_by(kind=self.name, key=_key(settings))
            .order_by(RunRow.number.desc())
            .limit(1)
        )
        with store().reading() as session:
            if (row := session.scalar(query)) is None:
                return None
            found = RunInfo.of(row)
        return found, load_result(self, found.id, _key(settings))

    def job(self, run: Run, settings: Settings) -> Job | None:
        """The latest job for this result, whatever became of it."""
        return next(
            iter(list_jobs(JobRow.subject == self.subject(run.id, settings), limit=1)), None
        )

    def request(self, run: Run, settings: Settings) -> Job:
        with store().writing() as session:
            house = session.get_one(HouseRow, run.house_id, with_for_update=True)
            return self.submit(session, house, run.id, settings, asked=True)

    def submit(
        self, session: Session, house: HouseRow, run_id: str, settings: Settings, asked: bool
    ) -> Job:
        """Queue the job, unless it is on its way already. It replaces one that came to nothing."""
        subject, order = self.subject(run_id, settings), _Order(run_id, to_json(settings), asked)
        if row := self._active(session, subject):
            if asked:
                row.params = to_json(order)
            return Job.of(row)
        session.execute(delete(JobRow).filter_by(subject=subject))
        title = f"{self.title} for {house.name}"
        return submit(session, self.name, title, self.lane, order, house.id, subject=subject)

    def withdraw(self, session: Session, run_id: str, settings: Settings, running: bool) -> None:
        """Drop the job if nobody asked for it, and it is waiting or `running` is given."""
        row = self._active(session, self.subject(run_id, settings))
        if row and not row.params["asked"] and (running or row.state == JobState.QUEUED):
            session.delete(row)

    def perform(self, attempt: Attempt) -> None:
        order = from_json(_Order, attempt.job.params)
        settings = from_json(self.settings, order.settings)
        packed = self.compute(load_house(order.run_id), settings, attempt.progress).pack()
        with attempt.finishing() as session:
            if not self.exists(session, order.run_id, settings):
                at = self._at(order.run_id, settings)
                session.add(ResultRow(**at, settings=order.settings, data=packed))
            if self.then:
                self.then(session, order.run_id, settings)

    def subject(self, run_id: str, settings: Settings) -> str:
        return f"{run_id}/{self.name}/{_key(settings)}"

    def _at(self, run_id: str, settings: Settings) -> dict[str, str]:
        return {"run_id": run_id, "kind": self.name, "key": _key(settings)}

    def _active(self, session: Session, subject: str) -> JobRow | None:
        return session.scalar(
            select(JobRow).where(JobRow.subject == subject, JobRow.state.in_(ACTIVE))
        )


@remembered(most=12)
def load_result(kind: ResultKind[Any, Result], run_id: str, key: str) -> Result:
    query = select(ResultRow.data).filter_by(run_id=run_id, kind=kind.name, key=key)
    with store().reading() as session:
        if (packed := session.scalar(query)) is None:
            raise NotFound("This run has been deleted.")
    return kind.unpack(packed)


def _key(settings: object) -> str:
    return hashlib.sha256(json.dumps(to_json(settings), sort_keys=True).encode()).hexdigest()[:16]
