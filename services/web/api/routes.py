"""Declaring an endpoint, once for both Flask and the OpenAPI description."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, get_type_hints

from flask import Blueprint, Response, current_app, jsonify, request
from pydantic import BaseModel
from spectree import Response as Responses
from spectree import SecurityScheme, SecuritySchemeData, SpecTree
from spectree.models import SecureType

from services.errors import NotFound
from services.intake import uploads
from services.runtime.actor import Level, require
from services.views.query import Parameters

Endpoint = TypeVar("Endpoint", bound=Callable[..., BaseModel])

blueprint = Blueprint("api", __name__, url_prefix="/api/v1")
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


def endpoint(method: str, path: str, status: int = 200) -> Callable[[Endpoint], Endpoint]:
    """The annotations of `query` or `form` say what it takes, and the return what it gives."""

    def register(function: Endpoint) -> Endpoint:
        hints = get_type_hints(function)
        takes = {part: hints[part] for part in ("query", "form") if part in hints}

        @wraps(function)
        def view(**arguments: Any) -> tuple[Response, int]:
            given = {part: _parsed(part, kind) for part, kind in takes.items()}
            answer = function(**arguments, **given).model_dump_json()
            return Response(answer, mimetype="application/json"), status

        answers = {f"HTTP_{status}": hints["return"], "HTTP_400": Refusal, "HTTP_404": Refusal}
        described = _spec.validate(**takes, resp=Responses(**answers), skip_validation=True)
        blueprint.add_url_rule(path, view_func=described(view), methods=[method])
        return function

    return register


@blueprint.get("/openapi.json")
def describe() -> Response:
    _spec.app = current_app
    return jsonify(_spec.spec)


@blueprint.get("/<path:_rest>")
def unknown(_rest: str) -> Response:
    """Or Dash would answer with its HTML page."""
    raise NotFound("There is no such endpoint. /api/v1/openapi.json lists them.")


def _parsed(part: str, kind: type[Parameters]) -> Parameters:
    if part == "query":
        return kind.parse({name: ",".join(each) for name, each in request.args.lists()})
    require(Level.ANALYST)  # before a large body is read
    request.max_content_length = uploads.max_bytes()
    return kind.parse(request.args.to_dict() | request.form.to_dict())
