"""Children of a run, such as predictions: made by a job, kept by their settings, never changed."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import db.jobs
import db.results
from analytics.model.house import House
from analytics.model.json_values import adapter, from_json, to_json
from analytics.progress import Progress
from db.models import HouseRow, JobState, Json, Priority, Queue, ResultRow
from db.store import Transaction
from services.errors import NotFound
from services.jobs.attempts import Attempt
from services.jobs.records import Job, list_jobs, submit
from services.runs import Run, RunInfo, load_house
from services.runtime.cache import remembered
from services.runtime.settings import store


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
    """An analysis that is too slow for a request, so a job computes it and the store keeps it."""

    name: str
    version: (
        int  # Raise it when the numbers change, or a default does. A new setting needs no rise.
    )
    title: str
    queue: Queue
    settings: type[Settings]
    compute: Callable[[House, Settings, Progress], Result]
    unpack: Callable[[bytes], Result]
    # Called in the transaction that stores a result, with the house, the run's id and the settings.
    then: Callable[[Transaction, HouseRow, str, Settings], None] | None = None

    def key(self, settings: Settings) -> str:
        """The version, and a digest of the settings that differ from their defaults."""
        changed = adapter(self.settings).dump_python(settings, mode="json", exclude_defaults=True)  # type: ignore[arg-type]
        digest = hashlib.sha256(json.dumps(changed, sort_keys=True).encode()).hexdigest()
        return f"{self.version}-{digest[:16]}"

    def subject(self, run_id: str, settings: Settings) -> str:
        """What every job for this result is about."""
        return f"{run_id}/{self.name}/{self.key(settings)}"

    def exists(self, session: Transaction, run_id: str, settings: Settings) -> bool:
        """Whether the result is stored."""
        return session.get(ResultRow, (run_id, self.name, self.key(settings))) is not None

    def get(self, run: Run, settings: Settings) -> Result | None:
        """The stored result, if there is one."""
        with store().reading() as session:
            if not self.exists(session, run.id, settings):
                return None
        return _load(self, run.id, self.key(settings))

    def newest(self, run: Run, settings: Settings) -> tuple[RunInfo, Result] | None:
        """This run's result, or else that of the latest earlier run of the house that has one."""
        key = self.key(settings)
        with store().reading() as session:
            row = db.results.newest_run(session, run.house_id, run.info.number, self.name, key)
        return (RunInfo.of(row), _load(self, row.id, key)) if row else None

    def job(self, run: Run, settings: Settings) -> Job | None:
        """The latest job for this result, whatever became of it."""
        return next(iter(list_jobs(1, subject=self.subject(run.id, settings))), None)

    def request(self, run: Run, settings: Settings) -> Job:
        """Queue the job for somebody who is waiting, ahead of all that nobody asked for."""
        with store().writing(run.house_id) as session:
            house = session.get_one(HouseRow, run.house_id)
            return self.submit(session, house, run.id, settings, Priority.ASKED)

    def submit(
        self,
        session: Transaction,
        house: HouseRow,
        run_id: str,
        settings: Settings,
        priority: Priority = Priority.BACKLOG,
    ) -> Job:
        """Queue the job, unless it is on its way already. It replaces one that came to nothing."""
        subject, order = self.subject(run_id, settings), _Order(run_id, to_json(settings))
        stopped = JobState.FAILED, JobState.CANCELLED
        db.jobs.remove(session, db.jobs.find(session, subject=subject, state=stopped))
        title = f"{self.title} for {house.name}"
        return submit(session, self.name, title, self.queue, order, house.id, (), subject, priority)

    def withdraw(
        self, session: Transaction, run_id: str, settings: Settings, running: bool
    ) -> None:
        """Drop the job if nobody asked for it. One that has begun is dropped only if `running`."""
        row = db.jobs.active(session, self.subject(run_id, settings))
        if row and row.priority != Priority.ASKED and (running or row.state == JobState.QUEUED):
            db.jobs.remove(session, [row])

    def perform(self, attempt: Attempt) -> None:
        """The job's task: compute the result, and store it."""
        order = from_json(_Order, attempt.job.params)
        settings = from_json(self.settings, order.settings)
        packed = self.compute(load_house(order.run_id), settings, attempt.progress).pack()
        with attempt.finishing() as session:
            if not self.exists(session, order.run_id, settings):
                at = {"run_id": order.run_id, "kind": self.name, "key": self.key(settings)}
                session.add(ResultRow(**at, settings=order.settings, data=packed))
            if self.then:
                house = session.get_one(HouseRow, attempt.job.house_id)
                self.then(session, house, order.run_id, settings)


@remembered(most=12)
def _load(kind: ResultKind[Any, Result], run_id: str, key: str) -> Result:
    with store().reading() as session:
        if (packed := db.results.packed(session, run_id, kind.name, key)) is None:
            raise NotFound("This run has been deleted.")
    return kind.unpack(packed)
