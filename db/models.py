"""The tables. Everything durable is here, so one dump of the database is a whole backup."""

import json
import secrets
from datetime import UTC, date, datetime
from enum import IntEnum, StrEnum
from typing import Any, ClassVar

import zstandard
from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    Double,
    ForeignKey,
    Index,
    LargeBinary,
    MetaData,
    String,
    TypeDecorator,
    false,
    text,
)
from sqlalchemy.engine import Dialect
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, validates

Json = dict[str, Any]

_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that can be misread for another
_IS_WHOLE = text("blob_id IS NOT NULL")


def new_id() -> str:
    """A random id of 12 characters, which is safe in a link."""
    base = len(_ID_LETTERS)
    number = secrets.randbelow(base**12)  # in one call to the system
    return "".join(_ID_LETTERS[number // base**place % base] for place in range(12))


def now() -> datetime:
    """The present time, in UTC."""
    return datetime.now(UTC)


class UtcTime(TypeDecorator[datetime]):
    """SQLite forgets the zone of a time, and Postgres gives it back in the server's."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class PlainText(TypeDecorator[str]):
    """Postgres takes no NUL, and neither database a lone surrogate. Links and files have both."""

    impl = String
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return (
            None
            if value is None
            else str(value).replace("\0", "?").encode(errors="replace").decode()
        )


class PackedJson(TypeDecorator[Json]):
    """Compressed JSON, for what every run repeats. It takes about a sixth of the space."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Json | None, dialect: Dialect) -> bytes | None:
        return None if value is None else zstandard.compress(json.dumps(value).encode())

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Json | None:
        return None if value is None else json.loads(zstandard.decompress(value))


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {str: PlainText, Json: JSON, list[str]: JSON, datetime: UtcTime}


def owned_by(column: str, **options: Any) -> Mapped[Any]:
    """A reference to the row whose deletion takes this one with it."""
    return mapped_column(ForeignKey(column, ondelete="CASCADE"), **options)


class HouseRow(Base):
    """A house appears together with its first run, in one transaction."""

    __tablename__ = "houses"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    source_id: Mapped[str | None] = mapped_column(index=True)  # such as a meter number
    folded_source_id: Mapped[str | None]  # for searches, as SQL may fold only the case of ASCII
    latest_run_id: Mapped[str]
    calendar_id: Mapped[str | None]  # its events now
    event_key: Mapped[str] = mapped_column(server_default="")  # ends its latest results' keys
    is_simulated: Mapped[bool] = mapped_column(default=False, server_default=false())
    created_at: Mapped[datetime] = mapped_column(default=now)

    @validates("source_id")
    def _fold(self, _: str, source_id: str | None) -> str | None:
        self.folded_source_id = source_id and source_id.casefold()
        return source_id


class TagRow(Base):
    """One tag of one house."""

    __tablename__ = "tags"

    house_id: Mapped[str] = owned_by("houses.id", primary_key=True)
    folded_name: Mapped[str] = mapped_column(primary_key=True, index=True)  # see db.tags.folded
    name: Mapped[str]


class ApplianceRow(Base):
    """An appliance's names. Every run shows the one that the latest run gives it."""

    __tablename__ = "appliances"

    house_id: Mapped[str] = owned_by("houses.id", primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    display_name: Mapped[str]
    first_name: Mapped[str | None]  # before it was first renamed, for an undo to bring back
    source_names: Mapped[list[str]]


class RunRow(Base):
    """One version of a house's data, thresholds and roles. It never changes."""

    __tablename__ = "runs"

    id: Mapped[str] = mapped_column(primary_key=True)
    house_id: Mapped[str] = owned_by("houses.id", index=True)
    number: Mapped[int]
    cause: Mapped[str]
    summary: Mapped[Json]
    facts: Mapped[Json] = mapped_column(PackedJson, deferred=True)
    conventions: Mapped[Json] = mapped_column(PackedJson, deferred=True)  # how its files are read
    report: Mapped[Json | None] = mapped_column(PackedJson, deferred=True)
    undo_number: Mapped[int | None]  # of the run that an undo of this one goes back to
    calendar_id: Mapped[str | None]  # its house's events when it was made
    created_at: Mapped[datetime] = mapped_column(default=now)


class PrunedRunRow(Base):
    """What is left of a pruned run, so that a link to it can say what happened."""

    __tablename__ = "pruned_runs"

    id: Mapped[str] = mapped_column(primary_key=True)


class CounterRow(Base):
    """A number that processes watch, to learn of each other's changes."""

    __tablename__ = "counters"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[int]


class BlobRow(Base):
    """A month of minutes or of day records. Written before its run, shared by later ones."""

    __tablename__ = "blobs"

    id: Mapped[str] = mapped_column(primary_key=True)
    house_id: Mapped[str] = mapped_column(index=True)
    job_id: Mapped[str] = mapped_column(index=True)
    data: Mapped[bytes]


class MonthRow(Base):
    """One version of a month of one series, and the runs of its house that hold it.

    It has either a blob, or a patch that turns the month's next version into this one.
    """

    __tablename__ = "months"
    __table_args__ = (
        Index("ix_months_blob_id", "blob_id", sqlite_where=_IS_WHOLE, postgresql_where=_IS_WHOLE),
        {"sqlite_with_rowid": False},
    )

    house_id: Mapped[str] = owned_by("houses.id", primary_key=True)
    series: Mapped[str] = mapped_column(primary_key=True)  # an appliance's key, or the usage matrix
    month: Mapped[int] = mapped_column(primary_key=True)
    first_run: Mapped[int] = mapped_column(primary_key=True)  # by its number
    last_run: Mapped[int | None]  # None while the latest run holds it
    blob_id: Mapped[str | None] = mapped_column(ForeignKey("blobs.id"))
    patch: Mapped[bytes | None]


class WeatherRow(Base):
    """One place's outdoor temperature. It goes with the last run that has it."""

    __tablename__ = "weathers"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    version: Mapped[int]  # It rises with each file that is added or withdrawn.


class WeatherFileRow(Base):
    """The hours that one file brought. Links name old versions, so a withdrawn one is kept."""

    __tablename__ = "weather_files"

    weather_id: Mapped[str] = owned_by("weathers.id", primary_key=True)
    added_in: Mapped[int] = mapped_column(primary_key=True)  # the first version that holds it
    withdrawn_in: Mapped[int | None]  # the first that no longer does
    name: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    data: Mapped[bytes]
    wall_zone: Mapped[str | None]  # in which its times were read, if they carried no zone


class RunWeatherRow(Base):
    __tablename__ = "run_weathers"

    run_id: Mapped[str] = owned_by("runs.id", primary_key=True)
    weather_id: Mapped[str] = mapped_column(ForeignKey("weathers.id"), index=True)
    version: Mapped[int]  # when the run was made


class CalendarRow(Base):
    """All the events of some houses at one time. It never changes: they get another instead."""

    __tablename__ = "calendars"

    id: Mapped[str] = mapped_column(primary_key=True)  # a digest of its content
    content: Mapped[Json]


class HouseCalendarRow(Base):
    """A calendar that a house has or once had, so that its links may name it."""

    __tablename__ = "house_calendars"

    house_id: Mapped[str] = owned_by("houses.id", primary_key=True)
    calendar_id: Mapped[str] = mapped_column(
        ForeignKey("calendars.id"), primary_key=True, index=True
    )


class ResultRow(Base):
    """Something computed from a run under given settings. It never changes either."""

    __tablename__ = "results"

    run_id: Mapped[str] = owned_by("runs.id", primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)  # see ResultKind.key
    settings: Mapped[Json]
    kept_from: Mapped[str | None]  # the earlier run that it was computed from, which has its data
    created_at: Mapped[datetime] = mapped_column(default=now)
    data: Mapped[bytes] = mapped_column(deferred=True)

    @property
    def source_id(self) -> str:
        """The id of the run that it was computed from."""
        return self.kept_from or self.run_id


class SummaryRow(Base):
    """A house's summary. It outlives runs, and one that is replaced stays while a group names it.

    The columns from `first_day` to `predicted_days` are those of `portfolio.summary.Figures`.
    """

    __tablename__ = "summaries"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    house_id: Mapped[str] = owned_by("houses.id", index=True)
    version: Mapped[int]
    is_latest: Mapped[bool] = mapped_column(default=True)
    is_stale: Mapped[bool] = mapped_column(default=False)  # A new one has been asked for.
    first_day: Mapped[date]
    last_day: Mapped[date]
    timezone: Mapped[str]
    coverage: Mapped[float] = mapped_column(Double)
    appliances: Mapped[int]
    pairs: Mapped[int | None]
    shape: Mapped[str | None]
    daily_kwh: Mapped[float | None] = mapped_column(Double)
    mean_kw: Mapped[float | None] = mapped_column(Double)
    dependable_kw: Mapped[float | None] = mapped_column(Double)
    window_kw: Mapped[float | None] = mapped_column(Double)
    moved: Mapped[str | None]
    predictability: Mapped[float | None] = mapped_column(Double)
    predicted_days: Mapped[int]
    details: Mapped[bytes] = mapped_column(deferred=True)


class GroupRow(Base):
    """A fixed list of houses and their runs, which links name. Its id is a digest of that list."""

    __tablename__ = "groups"

    id: Mapped[str] = mapped_column(primary_key=True)
    size: Mapped[int]  # when it was made, so that it can tell how many houses have been deleted
    expires_at: Mapped[datetime | None]  # None once its link has been handed out


class GroupMemberRow(Base):
    __tablename__ = "group_members"

    group_id: Mapped[str] = owned_by("groups.id", primary_key=True)
    house_id: Mapped[str] = owned_by("houses.id", primary_key=True, index=True)
    pin: Mapped[str]
    run_id: Mapped[str]  # that of the pin, which pruning keeps
    summary_id: Mapped[str | None] = mapped_column(index=True)


class StudyRow(Base):
    """What a job computed from all of a large group's houses, under given settings."""

    __tablename__ = "studies"

    group_id: Mapped[str] = owned_by("groups.id", primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    data: Mapped[bytes] = mapped_column(deferred=True)


class SavedViewRow(Base):
    __tablename__ = "saved_views"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    run_id: Mapped[str] = owned_by("runs.id", index=True)
    name: Mapped[str]
    page: Mapped[str]
    query: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)


class TariffRow(Base):
    """Links name it, so its prices never change or go. An edit is a new row."""

    __tablename__ = "tariffs"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    name: Mapped[str]
    tariff: Mapped[Json]
    is_listed: Mapped[bool] = mapped_column(default=True)  # until it is replaced or deleted


class UploadRow(Base):
    """A file on its way in. It is dropped once imported, or when abandoned."""

    __tablename__ = "uploads"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    name: Mapped[str]
    size: Mapped[int] = mapped_column(BigInteger)
    received: Mapped[int] = mapped_column(BigInteger, default=0)
    touched_at: Mapped[datetime] = mapped_column(default=now)


class ChunkRow(Base):
    __tablename__ = "upload_chunks"

    upload_id: Mapped[str] = owned_by("uploads.id", primary_key=True)
    offset: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    data: Mapped[bytes]


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (JobState.QUEUED, JobState.RUNNING)


class Queue(StrEnum):
    """Each has slots of its own in every worker, so that long jobs do not block short ones."""

    CHANGES = "changes"  # appends and edits: one at a time for each house, in order of arrival
    QUICK = "quick"  # surveys of uploads, and small new houses
    BULK = "bulk"  # large new houses
    NIGHTS = "nights"  # reading the files of an append to many houses
    STUDIES = "studies"  # the programme or the events of a large group
    BATCHES = "batches"  # some of the houses of such an append, of a large import or of a study
    MODELS = "models"  # summaries, SPMMs and sweeps
    TRAINING = "training"  # forecasters


class Priority(IntEnum):
    """Within a queue, the lowest goes first."""

    ASKED = 1  # somebody is waiting for it
    BACKLOG = 2


class JobRow(Base):
    """What users see of a job. DBOS decides when and where its workflow runs."""

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "state", "created_at"), Index(None, "kind", "state"))

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    kind: Mapped[str]
    title: Mapped[str]
    queue: Mapped[str | None]  # None for a job that its command does itself
    priority: Mapped[int]
    workflow_id: Mapped[str | None]  # the one workflow that may do it
    house_id: Mapped[str | None] = owned_by("houses.id", index=True)
    parent_id: Mapped[str | None] = owned_by("jobs.id", index=True)  # of a batch
    subject: Mapped[str | None] = mapped_column(index=True)  # equal for jobs that make one result
    params: Mapped[Json]
    upload_ids: Mapped[list[str]] = mapped_column(default=list)
    state: Mapped[str] = mapped_column(default=JobState.QUEUED)
    attempt: Mapped[int] = mapped_column(default=0)  # only the latest attempt may write
    stages: Mapped[list[str]] = mapped_column(default=list)
    done: Mapped[float] = mapped_column(default=0.0)  # the share of the last stage
    error: Mapped[str | None]
    outcome: Mapped[Json] = mapped_column(default=dict)
    created_at: Mapped[datetime] = mapped_column(default=now)
    updated_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)


class ArrivalRow(Base):
    """One house's readings from an upload of many, until its batch has stored them."""

    __tablename__ = "arrivals"

    batch_id: Mapped[str] = owned_by("jobs.id", primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)  # what the files call the house
    data: Mapped[bytes]


class HouseReportRow(Base):
    """What an upload of many houses did to one of them."""

    __tablename__ = "house_reports"

    id: Mapped[int] = mapped_column(primary_key=True)
    job_id: Mapped[str] = owned_by("jobs.id", index=True)
    source_id: Mapped[str | None]  # as the files spell it; None for a house that they lack
    outcome: Mapped[str]
    house_id: Mapped[str | None] = owned_by("houses.id", index=True)
    run_id: Mapped[str | None]
    detail: Mapped[str]


class WorkerRow(Base):
    __tablename__ = "workers"

    id: Mapped[str] = mapped_column(primary_key=True)
    seen_at: Mapped[datetime]


class UserRow(Base):
    __tablename__ = "users"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    name: Mapped[str] = mapped_column(unique=True)
    role: Mapped[str]
    password_hash: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)


class TokenRow(Base):
    """A session, or a token for the API."""

    __tablename__ = "tokens"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    user_id: Mapped[str] = owned_by("users.id", index=True)
    kind: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    label: Mapped[str] = mapped_column(default="")
    created_at: Mapped[datetime] = mapped_column(default=now)
    expires_at: Mapped[datetime | None]


class LoginRow(Base):
    """A recent attempt to sign in that has not succeeded."""

    __tablename__ = "logins"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    address: Mapped[str]
    at: Mapped[datetime] = mapped_column(default=now)


class LinkRow(Base):
    """A link that was handed out. One for a guest has a digest and an end."""

    __tablename__ = "links"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    run_id: Mapped[str] = owned_by("runs.id", index=True)
    page: Mapped[str]
    search: Mapped[str]
    made_by: Mapped[str]
    digest: Mapped[str | None] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    expires_at: Mapped[datetime | None]
    label: Mapped[str | None]  # whom a guest link is for


class AuditRow(Base):
    """A line of the audit log. It names things in words, so that it outlasts them."""

    __tablename__ = "audit_log"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now)
    who: Mapped[str]
    action: Mapped[str]
    subject: Mapped[str]


class SecretRow(Base):
    """A random key that every web process must share, made on first use."""

    __tablename__ = "secrets"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
