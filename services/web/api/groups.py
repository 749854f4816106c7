"""Every analysis of a group of houses, as a download in JSON, CSV or Parquet."""

from typing import Any, Literal

from flask import Response, jsonify
from pydantic import BaseModel, Field

from analytics.analyses import GROUP_ANALYSES
from analytics.analyses.analysis import Analysis
from services.errors import NotFound
from services.houses import groups, studies
from services.houses.groups import GroupChoice
from services.views.downloads import Download
from services.views.groups import Extent, StoredGroup
from services.web.api.analyses import add_download, file_response

RETRY_SECONDS = 5


class GroupFrame(BaseModel):
    """An analysis's rows, and what made them."""

    table: str = Field(description="The analysis's name")
    group: str = Field(description="The id that pins these houses and their runs")
    houses: int
    houses_read: int = Field(description="Fewer than `houses` where a sample answers")
    settings: dict[str, Any] = Field(description='Every setting. One that is unset is ""')
    notes: list[str] = Field(description="What is left out or estimated, or why there are no rows")
    columns: list[str]
    rows: list[dict[str, Any]]


def _serve(analysis: Analysis[..., Any]) -> None:
    def download(format: Literal["json", "csv", "parquet"], query: Any) -> Response:
        if not (group := groups.members(query)).members:
            raise NotFound(" ".join(["No house passes these filters.", *group.notes]))
        subject, group_id = StoredGroup(query), query.group or groups.pin(group)
        if query.whole and subject.is_sample:
            return waiting(studies.request(group, query).id, group_id)
        answer = subject.answer(analysis.name)
        notes = *group.notes, *[subject.sample_note] * subject.is_sample, *answer.notes
        whose = {"group": group_id, "houses": len(group.members), "houses_read": len(subject.names)}
        made = Download(analysis.name, answer.frame, answer.settings, None, notes, whose)
        response = file_response(made, format, {"group": group_id, "whole": query.whole})
        response.headers["Coload-Group"] = group_id
        return response

    add_download(download, analysis, "/portfolio", (GroupChoice, Extent), GroupFrame, "group_")


def waiting(job_id: str, group_id: str) -> Response:
    """Return the answer that tells a client to ask again once this job is done."""
    response = jsonify(job=job_id, group=group_id)
    response.status_code, response.headers["Retry-After"] = 202, str(RETRY_SECONDS)
    return response


for _analysis in GROUP_ANALYSES.values():
    _serve(_analysis)
