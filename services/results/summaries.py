"""Each house's summary for lists. It is made unasked, and a fleet's is kept until it is stale."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from zlib import crc32

import pandas as pd

import db.findings
import db.jobs
import db.summaries
from analytics.analyses.findings import findings
from analytics.analyses.sizing import own_participation
from analytics.analyses.subject import Subject
from analytics.model.json_values import pack_json, unpack_json
from analytics.portfolio.summarising import summarise
from analytics.portfolio.summary import Details, HouseSummary
from db.models import ACTIVE, HouseRow, JobState, Priority, Queue, SummaryRow
from db.store import Transaction
from services.jobs.attempts import Attempt
from services.jobs.records import submit
from services.results import activity, groundwork
from services.results.predictions import renew_scores
from services.runs import RunSummary, open_run
from services.runtime.settings import store

KIND = "summary"
VERSION = 2  # Raise it when the numbers change, or their form does.
RENEWAL = "renewal"  # the kind of job that queues houses' results after a change of events
# A summary is stale once the record has grown by this share, or by this many days, at the latest.
STALE_SHARE, STALE_DAYS = 0.1, 28


@dataclass(frozen=True)
class _Order:
    run_id: str


@dataclass(frozen=True, eq=False)
class Summarised:
    """A house's summary, and the findings that the SQL views show with it."""

    row: SummaryRow
    findings: dict[str, pd.DataFrame]

    def save(self, session: Transaction) -> None:
        """Store both in place of the house's last. The caller holds the house's lock."""
        db.summaries.replace(session, self.row)
        db.findings.replace(session, self.row.house_id, self.findings)


@dataclass(frozen=True)
class Missing:
    """A house with no summary, or with one that is to be replaced."""

    name: str
    is_coming: bool
    error: str | None


def queue(session: Transaction, house: HouseRow) -> None:
    """Queue a house's summary, in place of any job for it. The old one is shown meanwhile."""
    unfinished = (*ACTIVE, JobState.FAILED, JobState.CANCELLED)
    db.jobs.remove(session, db.jobs.find(session, house_id=house.id, kind=KIND, state=unfinished))
    db.summaries.mark_stale(session, house.id)
    title, order = f"Summary for {house.name}", _Order(house.latest_run_id)
    submit(session, KIND, title, Queue.MODELS, order, house.id, priority=Priority.BACKLOG)


def is_due(house_id: str, record: RunSummary, filled_days: float, corrected_from: date) -> bool:
    """Whether a house with this record lacks a summary, or has outgrown the one that it has.

    An append has just filled gaps of so many days, and has replaced readings from this day on.
    """
    with store().reading() as session:
        if (old := db.summaries.extent(session, house_id, VERSION)) is None:
            return True
    days = (old.last_day - old.first_day).days + 1
    grown = record.days - days + filled_days
    is_alike = (old.appliances, old.timezone) == (record.appliances, record.timezone)
    return grown >= days_kept(house_id, days) or not is_alike or corrected_from <= old.last_day


def days_kept(house_id: str, days: int) -> int:
    """The days by which a record may grow until a summary of so many days is stale."""
    # From a half to the whole, so that a fleet does not fall due on one night.
    patience = (1 + crc32(house_id.encode()) / 2**32) / 2
    return math.ceil(patience * min(STALE_SHARE * days, STALE_DAYS))


def queue_outdated() -> None:
    """Queue a summary for each house that needs one and has no job for it, as after an upgrade."""
    _queue_in_states(None)


def queue_missing() -> None:
    """Queue a summary for each house that needs one, also if its job failed or was cancelled."""
    _queue_in_states(None, JobState.FAILED, JobState.CANCELLED)


def _queue_in_states(*states: JobState | None) -> None:
    with store().reading() as session:
        outdated = db.summaries.outdated(session, VERSION, KIND)
    for house_id in (id_ for id_, state in outdated if state in states):
        with store().writing(house_id) as session:
            if house := session.get(HouseRow, house_id):
                queue(session, house)


def missing(most: int = 5) -> list[Missing]:
    """Houses that need a summary: the first few whose job is under way, and as many others."""
    with store().reading() as session:
        return [
            Missing(name, is_coming, error)
            for is_coming in (True, False)
            for name, error in db.summaries.first_outdated(session, VERSION, KIND, is_coming, most)
        ]


def count_missing() -> tuple[int, int]:
    """How many houses' summaries are under way, and how many other houses need one."""
    with store().reading() as session:
        return db.summaries.count_outdated(session, VERSION, KIND)


def perform(attempt: Attempt) -> None:
    """The job's task: summarise the house as it is now."""
    run = open_run(str(attempt.job.house_id))
    subject = Subject(run.house, run.names, attempt.progress)
    made = computed(run.house_id, subject)
    packed = activity.packed_to_keep(run.house, subject.activity())
    tested = groundwork.packed_to_keep(subject.load_history())
    with attempt.finishing() as session:
        made.save(session)
        renew_scores(session, session.get_one(HouseRow, run.house_id))
        if packed:
            activity.keep(session, run.house_id, packed)
        if tested:
            groundwork.keep(session, run, tested)


def computed(house_id: str, subject: Subject) -> Summarised:
    """Summarise a house. This reads every stored minute."""
    summary = summarise(subject.load_history(), own_participation(subject))
    return Summarised(row_of(house_id, summary), findings(subject))


def row_of(house_id: str, summary: HouseSummary) -> SummaryRow:
    """A house's summary as it is stored."""
    figures, details = asdict(summary.figures), pack_json(summary.details)
    return SummaryRow(house_id=house_id, version=VERSION, details=details, **figures)


def latest_details(house_ids: Sequence[str]) -> dict[str, Details]:
    """The details of those of these houses that have a summary, by the house's id."""
    with store().reading() as session:
        return _unpacked(db.summaries.latest_details(session, house_ids, VERSION))


def details(summary_ids: Sequence[str]) -> dict[str, Details]:
    """The details of these summaries, by the house's id."""
    with store().reading() as session:
        return _unpacked(db.summaries.details(session, summary_ids))


def _unpacked(packed: Mapping[str, bytes]) -> dict[str, Details]:
    return {house_id: unpack_json(Details, each) for house_id, each in packed.items()}
