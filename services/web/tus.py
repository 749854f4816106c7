"""Resumable uploads over the tus 1.0 protocol, with its creation and termination extensions."""

from base64 import b64decode

from flask import Blueprint, Response, abort, jsonify, request, url_for

from analytics.errors import InputError
from services.intake import uploads

blueprint = Blueprint("uploads", __name__, url_prefix="/uploads")
_VERSION = "1.0.0"


@blueprint.before_request
def check_protocol() -> Response | None:
    if request.method == "OPTIONS" or request.headers.get("Tus-Resumable", _VERSION) == _VERSION:
        return None
    refusal = jsonify(error=f"This server speaks version {_VERSION} of tus, and no other.")
    refusal.status_code, refusal.headers["Tus-Version"] = 412, _VERSION
    return refusal


@blueprint.route("", methods=["OPTIONS"])
def describe() -> Response:
    headers = {"Tus-Version": _VERSION, "Tus-Extension": "creation,termination"}
    return Response(status=204, headers=headers | {"Tus-Max-Size": str(uploads.max_bytes())})


@blueprint.post("", provide_automatic_options=False)
def create() -> Response:
    upload = uploads.begin(_file_name(), _number("Upload-Length"))
    return Response(status=201, headers={"Location": url_for(".status", upload_id=upload.id)})


@blueprint.route("/<upload_id>", methods=["HEAD"])
def status(upload_id: str) -> Response:
    upload = uploads.get_upload(upload_id)
    return _standing(upload, 200)


@blueprint.patch("/<upload_id>")
def receive(upload_id: str) -> Response:
    if request.mimetype != "application/offset+octet-stream":
        return Response(status=415)
    request.max_content_length = uploads.max_bytes()
    upload = uploads.add_stream(upload_id, _number("Upload-Offset"), request.stream)
    return _standing(upload, 204)


@blueprint.delete("/<upload_id>")
def terminate(upload_id: str) -> Response:
    uploads.discard([uploads.get_upload(upload_id).id])
    return Response(status=204)


@blueprint.post("/<upload_id>")
def override(upload_id: str) -> Response:
    """For clients, and proxies, that can send nothing but POST."""
    methods = {"HEAD": status, "PATCH": receive, "DELETE": terminate}
    if (method := request.headers.get("X-HTTP-Method-Override", "").upper()) not in methods:
        abort(405, "Use HEAD, PATCH or DELETE, or name one in X-HTTP-Method-Override.")
    return methods[method](upload_id)


@blueprint.after_request
def name_protocol(response: Response) -> Response:
    response.headers["Tus-Resumable"] = _VERSION
    return response


def _standing(upload: uploads.Upload, status: int) -> Response:
    headers = {"Upload-Offset": str(upload.received), "Upload-Length": str(upload.size)}
    return Response(status=status, headers=headers)


def _number(header: str) -> int:
    value = request.headers.get(header, type=int)
    if value is None or not 0 <= value < 2**63:
        raise InputError(f"The {header} header must be a number of bytes.")
    return value


def _file_name() -> str:
    pairs = request.headers.get("Upload-Metadata", "").split(",")
    metadata = dict(pair.strip().partition(" ")[::2] for pair in pairs)
    try:
        return b64decode(metadata.get("filename", "")).decode()
    except ValueError:
        raise InputError("The file name in Upload-Metadata must be base64 of UTF-8.") from None
