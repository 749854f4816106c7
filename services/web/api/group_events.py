"""The analyses of a group's events, as downloads in JSON, CSV or Parquet."""

from typing import Any, Literal

from flask import Response

from analytics.analyses import GROUP_EVENT_ANALYSES
from analytics.analyses.analysis import Analysis
from services.errors import NotFound
from services.houses import event_studies
from services.houses.groups import GroupChoice
from services.views.events.group import EventGroup
from services.web.api.analyses import add_download, file_response
from services.web.api.groups import GroupFrame, waiting


def _serve(analysis: Analysis[..., Any]) -> None:
    def download(format: Literal["json", "csv", "parquet"], query: Any) -> Response:
        if not (chosen := EventGroup(query)).group.members:
            raise NotFound(" ".join(["No house passes these filters.", *chosen.group.notes]))
        group_id = chosen.group.id  # Either answer pins it.
        if not chosen.is_ready(query.gap_hours):
            return waiting(event_studies.request(chosen.group, query.gap_hours).id, group_id)
        response = file_response(chosen.download(analysis.name, query), format, {"group": group_id})
        response.headers["Coload-Group"] = group_id
        return response

    add_download(download, analysis, "/portfolio", (GroupChoice,), GroupFrame, "group_")


for _analysis in GROUP_EVENT_ANALYSES.values():
    _serve(_analysis)
