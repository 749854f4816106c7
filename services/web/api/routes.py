"""Declaring an endpoint, once for both Flask and the OpenAPI description."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, get_type_hints

from flask import Blueprint, Response, current_app, jsonify, request
from pydantic import BaseModel
from spectree import Response as Responses
from spectree import SecurityScheme, SecuritySchemeData, SpecTree
from spectree.models import SecureType
from werkzeug.datastructures import MultiDict

from analytics.analyses.settings import BadSetting, Settings
from services.errors import NotFound
from services.intake import uploads
from services.runtime.actor import Level, require

MEDIA_TYPES = {
    "json": "application/json",
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
}

blueprint = Blueprint("api", __name__, url_prefix="/api/v1")
no_api = Blueprint("no_api", __name__, url_prefix="/api")
_BEARER = SecuritySchemeData(type=SecureType.HTTP, scheme="bearer")
_spec = SpecTree(
    "flask",
    title="Coload",
    version="1",
    mode="strict",
    annotations=False,
    validation_error_status=400,
    security_schemes=[SecurityScheme(name="token", data=_BEARER)],
    security={"token": []},
)


class Refusal(BaseModel):
    error: str


def endpoint[Endpoint: Callable[..., BaseModel]](
    method: str, path: str, status: int = 200
) -> Callable[[Endpoint], Endpoint]:
    """Serve a function, whose `query` or `form` and whose return are annotated with models."""

    def register(function: Endpoint) -> Endpoint:
        hints = get_type_hints(function)
        takes = {part: kind for part, kind in hints.items() if part in ("query", "form")}
        add_endpoint(function, method, path, takes, hints["return"], status)
        return function

    return register


def add_endpoint(
    function: Callable[..., BaseModel | Response],
    method: str,
    path: str,
    takes: Mapping[str, Any],
    gives: type[BaseModel],
    status: int = 200,
) -> None:
    """Serve and describe a function. `takes` has the Settings class of its `query` or `form`."""

    @wraps(function)
    def view(**arguments: Any) -> tuple[Response, int]:
        given = {part: _parsed(part, kind) for part, kind in takes.items()}
        answer = function(**arguments, **given)
        if isinstance(answer, BaseModel):
            answer = Response(answer.model_dump_json(), mimetype="application/json")
        return answer, status if answer.status_code == 200 else answer.status_code

    answers: dict[str, Any] = {f"HTTP_{code}": Refusal for code in (400, 404, 413)}
    responses = Responses(**answers, **{f"HTTP_{status}": gives})
    described = _spec.validate(**takes, resp=responses, skip_validation=True)
    blueprint.add_url_rule(path, view_func=described(view), methods=[method])


@blueprint.get("/openapi.json")
def describe() -> Response:
    """Return the OpenAPI description."""
    _spec.app = current_app
    for path, methods in _spec.spec["paths"].items():
        if path.endswith(".{format}"):  # spectree can describe only JSON answers
            content = methods["get"]["responses"]["200"]["content"]
            content |= {media: {} for media in MEDIA_TYPES.values() if media not in content}
    return jsonify(_spec.spec)


@no_api.route("/<path:_rest>", methods=["GET", "POST", "PUT", "PATCH", "DELETE"])
def unknown(_rest: str) -> Response:
    """Refuse any other path, for which Dash would answer with its HTML page."""
    raise NotFound(f"There is no such endpoint for {request.method}. See /api/v1/openapi.json.")


def _parsed(part: str, kind: type[Settings]) -> Settings:
    if part == "query":
        return _settings(kind, request.args)
    require(Level.ANALYST)  # before a large body is read
    request.max_content_length = uploads.max_bytes()
    return _settings(kind, request.values)


def _settings(kind: type[Settings], given: MultiDict[str, str]) -> Settings:
    """A list may be given as a,b or by repeating its name. Any other setting has one value."""
    values = {name: list(dict.fromkeys(each)) for name, each in given.lists()}
    for name, each in values.items():
        if len(each) > 1 and not kind.is_list(name):
            raise BadSetting(name, f"“{name}” is given more than once.")
    return kind.parse({name: ",".join(each) for name, each in values.items()})
