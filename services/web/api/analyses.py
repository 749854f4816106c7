"""Every analysis in the table, as a download in JSON, CSV or Parquet."""

from collections.abc import Callable
from io import BytesIO
from typing import Any, Literal
from urllib.parse import quote

from flask import Response, request, send_file
from pydantic import BaseModel, Field, create_model

from analytics.analyses import ANALYSES
from analytics.analyses.analysis import Analysis
from analytics.analyses.settings import query_string
from services.runs import open_run
from services.views.downloads import Download
from services.views.query import ViewQuery
from services.web.api.routes import MEDIA_TYPES, add_endpoint


class Frame(BaseModel):
    """An analysis's rows, and what made them."""

    table: str = Field(description="The analysis's name")
    house: str
    house_name: str
    run: str
    run_number: int
    timezone: str
    settings: dict[str, Any] = Field(description='Every setting. One that is unset is ""')
    notes: list[str] = Field(description="What is left out, or why there are no rows")
    columns: list[str]
    rows: list[dict[str, Any]]


def file_response(
    made: Download, format: Literal["json", "csv", "parquet"], pin: dict[str, Any]
) -> Response:
    """Return a table as a file, with its notes, and its address under `pin` and every setting."""
    response = send_file(
        BytesIO(made.export(format)),
        MEDIA_TYPES[format],
        as_attachment=format != "json",
        download_name=made.file_name(format),
    )
    response.direct_passthrough = False  # spectree reads the body
    address = request.path + query_string(pin | made.settings.all_values())
    notes = quote(" ".join(made.notes), safe=" ,:")
    response.headers.update({"Content-Location": address, "Coload-Notes": notes})
    return response


def add_download(
    view: Callable[..., Response],
    analysis: Analysis[..., Any],
    folder: str,
    bases: tuple[type[BaseModel], ...],
    frame: type[BaseModel],
    prefix: str = "",
) -> None:
    """Serve an analysis under a path. Its query has the fields of `bases`, then its own settings.

    The `prefix` keeps its names in the OpenAPI document apart from those of a namesake.
    """
    name = prefix + analysis.name
    description = analysis.description.replace("Returns\n-------\nDataFrame\n", "")
    view.__name__, view.__doc__ = f"download_{name}", description.replace("\n    ", "\n")
    query = create_model(f"{name}_query", __base__=(*bases, analysis.settings))
    path = f"{folder}/{analysis.name}.<any({', '.join(MEDIA_TYPES)}):format>"
    add_endpoint(view, "GET", path, {"query": query}, frame)


def _serve(analysis: Analysis[..., Any]) -> None:
    def download(
        house_id: str, format: Literal["json", "csv", "parquet"], query: ViewQuery
    ) -> Response:
        run = open_run(house_id, query.run)
        response = file_response(Download.of(analysis.name, run, query), format, {"run": run.pin})
        response.headers.update({"Coload-House": run.house_id, "Coload-Run": run.pin})
        return response

    add_download(download, analysis, "/houses/<house_id>", (ViewQuery,), Frame)


for _analysis in ANALYSES.values():
    _serve(_analysis)
