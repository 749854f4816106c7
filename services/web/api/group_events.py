"""The analyses of a group's events, as downloads in JSON, CSV or Parquet."""

from typing import Any, Literal

from flask import Response
from pydantic import create_model

from analytics.analyses import GROUP_EVENT_ANALYSES
from analytics.analyses.analysis import Analysis
from services.errors import NotFound
from services.houses import event_studies, groups
from services.houses.groups import GroupChoice
from services.views.events.group import EventGroup
from services.web.api.analyses import described, file_response
from services.web.api.groups import GroupFrame, waiting
from services.web.api.routes import MEDIA_TYPES, add_endpoint


def _serve(analysis: Analysis[..., Any]) -> None:
    def download(format: Literal["json", "csv", "parquet"], query: Any) -> Response:
        if not (chosen := EventGroup(query)).group.members:
            raise NotFound(" ".join(["No house passes these filters.", *chosen.group.notes]))
        group_id = groups.pin(chosen.group)
        if not chosen.is_ready(query.gap_hours):
            return waiting(event_studies.request(chosen.group, query.gap_hours).id, group_id)
        response = file_response(chosen.download(analysis.name, query), format, {"group": group_id})
        response.headers["Coload-Group"] = group_id
        return response

    download.__name__ = f"download_group_{analysis.name}"
    download.__doc__ = described(analysis)
    query = create_model(f"group_{analysis.name}_query", __base__=(GroupChoice, analysis.settings))
    path = f"/portfolio/{analysis.name}.<any({', '.join(MEDIA_TYPES)}):format>"
    add_endpoint(download, "GET", path, {"query": query}, GroupFrame)


for _analysis in GROUP_EVENT_ANALYSES.values():
    _serve(_analysis)
