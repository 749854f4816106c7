"""Children of a run, such as predictions: made by a job, kept by their settings, never changed."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import db.jobs
import db.results
from analytics.model.house import House
from analytics.model.json_values import adapter, from_json, to_json
from analytics.progress import Progress
from db.models import HouseRow, JobState, Json, Priority, Queue, ResultRow, RunRow
from db.store import Transaction
from services.calendars import load_calendar
from services.errors import NotFound
from services.jobs.attempts import Attempt
from services.jobs.records import Job, list_jobs, submit
from services.runs import Run, RunInfo, house_with
from services.runtime.cache import remembered
from services.runtime.settings import store


class Packable(Protocol):
    def pack(self) -> bytes: ...


@dataclass(frozen=True)
class Basis:
    """What a result is computed from: a run, less the event days of a calendar."""

    run_id: str
    calendar_id: str | None
    event_key: str  # equal for calendars with the same event days in the run's record

    @classmethod
    def of(cls, run: RunInfo, calendar_id: str | None) -> Basis:
        return cls(run.id, calendar_id, run.summary.event_key(load_calendar(calendar_id)))

    @classmethod
    def latest(cls, house: HouseRow) -> Basis:
        """A house's latest run, with its present events."""
        return cls(house.latest_run_id, house.calendar_id, house.event_key)

    @classmethod
    def earlier(cls, session: Transaction, house: HouseRow, run_id: str) -> Basis:
        """Any run of a house, with its present events."""
        return cls.of(RunInfo.of(session.get_one(RunRow, run_id)), house.calendar_id)


@dataclass(frozen=True)
class _Order:
    run_id: str
    settings: Json
    calendar_id: str | None = None
    event_key: str = ""


@dataclass(frozen=True)
class ResultKind[Settings, Result: Packable]:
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
    # Called in the transaction that stores a result, with the house, its basis and its settings.
    then: Callable[[Transaction, HouseRow, Basis, Settings], None] | None = None

    def key(self, settings: Settings, event_key: str = "") -> str:
        """The version, a digest of the settings that are not defaults, and one of event days."""
        changed = adapter(self.settings).dump_python(settings, mode="json", exclude_defaults=True)  # type: ignore[arg-type]
        digest = hashlib.sha256(json.dumps(changed, sort_keys=True).encode()).hexdigest()
        return f"{self.version}-{digest[:16]}{event_key}"

    def subject(self, basis: Basis, settings: Settings) -> str:
        """What every job for this result is about."""
        return subject_of(basis.run_id, self.name, self.key(settings, basis.event_key))

    def exists(self, session: Transaction, basis: Basis, settings: Settings) -> bool:
        """Whether the result is stored."""
        at = basis.run_id, self.name, self.key(settings, basis.event_key)
        return session.get(ResultRow, at) is not None

    def is_ready(self, run: Run, settings: Settings) -> bool:
        """Whether the result is stored, under the run's events."""
        with store().reading() as session:
            return self.exists(session, _basis(run), settings)

    def source(self, run: Run, settings: Settings) -> RunInfo | None:
        """The run that its result, if any, was computed from: itself, or an earlier one."""
        at = run.id, self.name, self.key(settings, _basis(run).event_key)
        with store().reading() as session:
            if (row := session.get(ResultRow, at)) is None:
                return None
            return RunInfo.of(session.get_one(RunRow, row.kept_from)) if row.kept_from else run.info

    def get(self, run: Run, settings: Settings) -> Result | None:
        """The stored result, if there is one."""
        if (source := self.source(run, settings)) is None:
            return None
        key = self.key(settings, Basis.of(source, run.calendar_id).event_key)
        return _load(self, source.id, key)

    def of_latest(
        self, session: Transaction, house: HouseRow, settings: Settings
    ) -> tuple[RunInfo, Result] | None:
        """The latest run's result as this transaction sees it, with the run that it is from."""
        at = house.latest_run_id, self.name, self.key(settings, house.event_key)
        if (row := session.get(ResultRow, at)) is None:
            return None
        source = RunInfo.of(session.get_one(RunRow, row.source_id))
        key = self.key(settings, Basis.of(source, house.calendar_id).event_key)
        packed = db.results.packed(session, source.id, self.name, key)
        return (source, self.unpack(packed)) if packed else None

    def newest(self, run: Run, settings: Settings) -> tuple[RunInfo, Result] | None:
        """This run's result, or else the latest earlier one that left out the same events.

        It comes with the run that it was computed from.
        """
        if (source := self.source(run, settings)) and (result := self.get(run, settings)):
            return source, result
        with store().reading() as session:
            wanted = run.house_id, run.info.number, self.name, self.key(settings)
            for row, key in db.results.newest_first(session, *wanted):
                info = RunInfo.of(row)
                if key == self.key(settings, Basis.of(info, run.calendar_id).event_key):
                    return info, _load(self, info.id, key)
        return None

    def job(self, run: Run, settings: Settings) -> Job | None:
        """The latest job for this result, whatever became of it."""
        return next(iter(list_jobs(1, subject=self.subject(_basis(run), settings))), None)

    def request(self, run: Run, settings: Settings) -> Job:
        """Queue the job for somebody who is waiting, ahead of all that nobody asked for."""
        with store().writing(run.house_id) as session:
            house = session.get_one(HouseRow, run.house_id)
            return self.submit(session, house, _basis(run), settings, Priority.ASKED)

    def submit(
        self,
        session: Transaction,
        house: HouseRow,
        basis: Basis,
        settings: Settings,
        priority: Priority = Priority.BACKLOG,
    ) -> Job:
        """Queue the job, unless it is on its way already. It replaces one that came to nothing."""
        subject = self.subject(basis, settings)
        order = _Order(basis.run_id, to_json(settings), basis.calendar_id, basis.event_key)
        stopped = JobState.FAILED, JobState.CANCELLED
        db.jobs.remove(session, db.jobs.find(session, subject=subject, state=stopped))
        title = f"{self.title} for {house.name}"
        return submit(session, self.name, title, self.queue, order, house.id, (), subject, priority)

    def withdraw(
        self, session: Transaction, basis: Basis, settings: Settings, running: bool
    ) -> None:
        """Drop the job if nobody asked for it. One that has begun is dropped only if `running`."""
        row = db.jobs.active(session, self.subject(basis, settings))
        if row and row.priority != Priority.ASKED and (running or row.state == JobState.QUEUED):
            db.jobs.remove(session, [row])

    def perform(self, attempt: Attempt) -> None:
        """The job's task: compute the result, and store it."""
        order = from_json(_Order, attempt.job.params)
        basis = Basis(order.run_id, order.calendar_id, order.event_key)
        settings = from_json(self.settings, order.settings)
        house = house_with(basis.run_id, basis.calendar_id)
        packed = self.compute(house, settings, attempt.progress).pack()
        with attempt.finishing() as session:
            if not self.exists(session, basis, settings):
                key = self.key(settings, basis.event_key)
                at = {"run_id": basis.run_id, "kind": self.name, "key": key}
                session.add(ResultRow(**at, settings=order.settings, data=packed))
            if self.then:
                self.then(session, session.get_one(HouseRow, attempt.job.house_id), basis, settings)


def subject_of(run_id: str, kind: str, key: str) -> str:
    """What every job for one stored result is about."""
    return f"{run_id}/{kind}/{key}"


def _basis(run: Run) -> Basis:
    return Basis.of(run.info, run.calendar_id)


@remembered(most=12)
def _load[Result: Packable](kind: ResultKind[Any, Result], run_id: str, key: str) -> Result:
    with store().reading() as session:
        if (packed := db.results.packed(session, run_id, kind.name, key)) is None:
            raise NotFound("This run has been deleted.")
    return kind.unpack(packed)
