"""Children of a run, such as predictions: made by a job, kept by their settings, never changed."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from sqlalchemy import select
from sqlalchemy.orm import Session

from analytics.house import House
from analytics.progress import Progress
from db.models import ACTIVE, HouseRow, JobRow, Json, ResultRow
from services.jobs.attempts import Attempt
from services.jobs.records import Job, Lane, list_jobs, submit
from services.runs import Run, load_house
from services.settings import store
from services.stored import from_json, to_json


class Packable(Protocol):
    def pack(self) -> bytes: ...


Settings = TypeVar("Settings")
Result = TypeVar("Result", bound=Packable)


@dataclass(frozen=True)
class _Order:
    run_id: str
    settings: Json


@dataclass(frozen=True)
class ResultKind(Generic[Settings, Result]):
    name: str
    title: str
    lane: Lane
    settings: type[Settings]
    compute: Callable[[House, Settings, Progress], Result]
    unpack: Callable[[bytes], Result]

    def get(self, run: Run, settings: Settings) -> Result | None:
        query = select(ResultRow.data).filter_by(run_id=run.id, kind=self.name, key=_key(settings))
        with store().reading() as session:
            packed = session.scalar(query)
        return None if packed is None else self.unpack(packed)

    def job(self, run: Run, settings: Settings) -> Job | None:
        """The latest job for this result, whatever became of it."""
        return next(
            iter(list_jobs(JobRow.subject == self.subject(run.id, settings), limit=1)), None
        )

    def request(self, run: Run, settings: Settings) -> Job:
        with store().writing() as session:
            house = session.get_one(HouseRow, run.house_id, with_for_update=True)
            return self.submit(session, house, run.id, settings)

    def submit(self, session: Session, house: HouseRow, run_id: str, settings: Settings) -> Job:
        """Queue the job, unless it is on its way already."""
        subject = self.subject(run_id, settings)
        active = select(JobRow).where(JobRow.subject == subject, JobRow.state.in_(ACTIVE))
        if row := session.scalar(active):
            return Job.of(row)
        title, order = f"{self.title} for {house.name}", _Order(run_id, to_json(settings))
        return submit(session, self.name, title, self.lane, order, house.id, subject=subject)

    def perform(self, attempt: Attempt) -> None:
        order = from_json(_Order, attempt.job.params)
        settings = from_json(self.settings, order.settings)
        packed = self.compute(load_house(order.run_id), settings, attempt.progress).pack()
        at = {"run_id": order.run_id, "kind": self.name, "key": _key(settings)}
        with attempt.finishing() as session:
            if session.get(ResultRow, at) is None:
                session.add(ResultRow(**at, settings=order.settings, data=packed))

    def subject(self, run_id: str, settings: Settings) -> str:
        return f"{run_id}/{self.name}/{_key(settings)}"


def _key(settings: object) -> str:
    return hashlib.sha256(json.dumps(to_json(settings), sort_keys=True).encode()).hexdigest()[:16]
