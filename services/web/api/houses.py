"""Houses, uploads and jobs."""

import os
from contextlib import suppress
from dataclasses import fields, replace
from datetime import datetime
from typing import Annotated, Any, Literal

from flask import Response, request
from pydantic import BaseModel, Field, Json

from analytics.analyses.settings import Key, Many, Settings
from analytics.errors import InputError
from analytics.ingest import Choices, PlainUnit, Question, Report, Unit
from analytics.model.channels import Kind
from analytics.model.house import GivenRole, Role
from analytics.model.json_values import from_json
from analytics.prepare.named_roles import mains_among
from services.errors import NotFound
from services.houses.catalog import count_houses, list_houses
from services.intake import reports, uploads
from services.intake.imports import request_import
from services.intake.pending import import_job
from services.intake.plans import ImportPlan
from services.intake.reports import Outcome
from services.jobs.records import Job, get_job
from services.runs import RunInfo, open_run, report_of, runs_of
from services.views.fleet_reports import report_file
from services.views.query import ViewQuery
from services.web.api.routes import MEDIA_TYPES, add_endpoint, endpoint

Binary = list[Annotated[bytes, Field(json_schema_extra={"format": "binary"})]]
_BY_CHANNEL: Any = Field(default_factory=dict, description="A JSON object, by channel")


class HouseEntry(BaseModel):
    id: str
    name: str
    source_id: str | None = Field(description="What its files call it, such as a meter number")
    is_simulated: bool
    tags: list[str]
    latest: RunInfo


class HouseSearch(Settings):
    search: str = Field("", max_length=120, description="Text in the name, source id or a tag")
    limit: int | None = Field(None, ge=0, le=10**9, description="The most houses. Unset, all")
    offset: int = Field(0, ge=0, le=10**9, description="How many to pass over, in order of name")


class Houses(BaseModel):
    total: int = Field(description="How many match, whatever the limit and the offset")
    houses: list[HouseEntry]


class ApplianceEntry(BaseModel):
    key: str
    name: str
    kind: Kind
    role: Role
    end_use: str | None
    threshold_w: float | None
    part_of: str | None


class House(BaseModel):
    id: str
    name: str
    run: str
    weather: str | None = Field(description="The id of its stored weather")
    appliances: list[ApplianceEntry]
    runs: list[RunInfo]


class MadeRun(BaseModel):
    house: str
    run: str
    report: Report | None = Field(
        default=None, description="What its upload skipped, assumed, replaced"
    )

    @classmethod
    def of(cls, house_id: str, run_id: str) -> MadeRun:
        report = None
        with suppress(NotFound):  # It has been pruned or deleted since.
            report = report_of(open_run(house_id, run_id))
        return cls(house=house_id, run=run_id, report=report)


def with_field(question: Question) -> str:
    def sent(value: object) -> str:
        return f"{question.field}={str(value).lower() if isinstance(value, bool) else value}"

    answers = (f"{sent(each.value)} for {each.label}" for each in question.options)
    return f"{question.text} Send the files again with {', or '.join(answers)}."


class JobStatus(BaseModel):
    id: str
    title: str
    state: str = Field(description="queued, running, done, failed or cancelled")
    stage: str
    done: float = Field(description="The share of the stage that is done")
    error: str | None
    question: Question | None = Field(description="What it failed for want of, if anything")
    runs: list[MadeRun] = Field(description="Empty after an append that held nothing new")
    houses: dict[Outcome, int] = Field(
        description="In an upload of many: how many so far, by outcome"
    )
    weather: list[str] = Field(description="What was read of weather files, and where it went")
    updated_at: datetime

    @classmethod
    def of(cls, job: Job) -> JobStatus:
        own = {
            name: getattr(job, name)
            for name in cls.model_fields
            if name not in ("question", "houses")
        }
        asked = job.outcome.get("question")
        own["question"] = question = from_json(Question, asked) if asked else None
        if question:  # The stored text is for the pages, which have a control for each field.
            own["error"] = with_field(question)
        own["runs"] = [
            MadeRun(house=house, run=run) if job.has_report else MadeRun.of(house, run)
            for house, run in job.runs
        ]
        return cls(**own | {"error": own["error"] or job.problem}, houses=reports.counts(job.id))


class HouseReport(BaseModel):
    counts: dict[Outcome, int]
    houses: list[reports.Line]


class Files(Settings):
    """The files, and the choices that the command line has as options."""

    file: Binary = Field([], max_length=0)
    weather: Binary = Field([], max_length=0, description="Files of outdoor temperature")
    weather_unit: Literal["C", "F"] | None = None
    uploads: Many[Key] = Field((), description="Ids of finished tus uploads, instead of files")
    threshold: float | None = Field(None, ge=0, description="Watts, for each new appliance")
    timezone: str | None = None
    source_timezone: str | None = None
    unit: PlainUnit | None = None
    only: Many[str] = ()
    leave_out: Many[str] = ()
    houses: Many[str] = ()
    time_column: str | None = None
    name_column: str | None = None
    house_column: str | None = None
    meters_are_houses: bool | None = None
    year: int | None = None
    day_first: bool | None = None
    decimal_comma: bool | None = None
    time_is_end: bool | None = None
    change_only: bool | None = None
    largest_is_total: bool | None = None
    units: Json[dict[str, Unit]] = _BY_CHANNEL
    names: Json[dict[str, str]] = _BY_CHANNEL
    roles: Json[dict[str, GivenRole]] = _BY_CHANNEL
    end_uses: Json[dict[str, str]] = _BY_CHANNEL
    tags: Many[str] = Field((), description="For every house in the files")

    def choices(self) -> Choices:
        shared = {each.name for each in fields(Choices)} & Files.model_fields.keys()
        given = {name: getattr(self, name) for name in shared}
        return Choices(**given, own_timezone=None, mains=mains_among(self.roles))


class NewHouse(Files):
    name: str = ""


class Append(Files):
    fresh_thresholds: bool = False
    force: bool = Field(False, description="Append even what does not seem to belong")


@endpoint("GET", "/houses")
def get_houses(query: HouseSearch) -> Houses:
    """List the houses, each with its latest run."""
    end = None if query.limit is None else query.offset + query.limit
    found = list_houses(query.search, slice(query.offset, end))
    entries = [HouseEntry(**vars(each)) for each in found]
    return Houses(total=count_houses(query.search), houses=entries)


@endpoint("GET", "/houses/<house_id>")
def get_house(house_id: str, query: ViewQuery) -> House:
    """A house's appliances in one run, and all of its runs."""
    run = open_run(house_id, query.run)
    appliances = [
        ApplianceEntry(
            key=each.key,
            name=run.names[each.key],
            kind=each.kind,
            role=each.role,
            end_use=each.end_use.name if each.end_use and each.kind is Kind.LOAD else None,
            threshold_w=each.threshold_w if each.channel.has_power else None,
            part_of=each.part_of,
        )
        for each in run.house.appliances
    ]
    return House(
        id=house_id,
        name=run.house_name,
        run=run.pin,
        weather=run.weather.id if run.weather else None,
        appliances=appliances,
        runs=runs_of(run),
    )


@endpoint("POST", "/houses", status=202)
def post_house(form: NewHouse) -> JobStatus:
    """Import files as a new house. Follow the job to learn its id."""
    plan = ImportPlan(form.name, None, form.choices(), form.threshold, roles=form.roles)
    return _import(form, plan)


@endpoint("POST", "/houses/<house_id>/data", status=202)
def post_data(house_id: str, form: Append) -> JobStatus:
    """Append files to a house. What was said of its first files holds for these too."""
    return _import(form, _appending(form, house_id))


@endpoint("GET", "/jobs/<job_id>")
def get_job_status(job_id: str) -> JobStatus:
    """How far a job has come, or how it ended."""
    return JobStatus.of(get_job(job_id))


@endpoint("POST", "/data", status=202)
def post_data_of_many(form: Append) -> JobStatus:
    """Append files of many houses, each to the stored house with its source id."""
    return _import(form, replace(_appending(form, None), by_source_id=True))


def get_job_report(job_id: str, format: str) -> Response:
    """What an upload of many houses has done to each of them so far."""
    return Response(report_file(import_job(job_id), format), mimetype=MEDIA_TYPES[format])


add_endpoint(
    get_job_report, "GET", "/jobs/<job_id>/report.<any(json, csv):format>", {}, HouseReport
)


def _appending(form: Append, house_id: str | None) -> ImportPlan:
    given = form.choices(), form.threshold, form.fresh_thresholds, form.roles
    return ImportPlan("", house_id, *given, force=form.force)


def _import(form: Files, plan: ImportPlan) -> JobStatus:
    staged: list[str] = []
    weather = request.files.getlist("weather")
    plan = replace(plan, weather_files=len(weather), end_uses=form.end_uses, tags=form.tags)
    try:
        for file in [*request.files.getlist("file"), *weather]:
            size = file.stream.seek(0, os.SEEK_END)
            file.stream.seek(0)
            staged.append(uploads.begin(file.filename or "", size).id)
            uploads.add_stream(staged[-1], 0, file.stream)
        return JobStatus.of(request_import([*form.uploads, *staged], plan))
    except InputError:
        uploads.discard(staged)
        raise
