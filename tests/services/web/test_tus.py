from base64 import b64encode

import pytest

from services.errors import Conflict
from services.intake import uploads
from services.intake.imports import ImportPlan, request_import

OCTETS = "application/offset+octet-stream"


def create(client, size, name="a.csv"):
    metadata = f"filename {b64encode(name.encode()).decode()}"
    return client.post("/uploads", headers={"Upload-Length": size, "Upload-Metadata": metadata})


def send(client, url, offset, data):
    return client.patch(url, data=data, headers={"Upload-Offset": offset}, content_type=OCTETS)


def test_chunks_join_up_and_the_name_is_never_a_path(store, client, monkeypatch):
    monkeypatch.setattr(uploads, "CHUNK_BYTES", 3)
    url = create(client, 10, "../../é.csv").location
    upload_id = url.rpartition("/")[2]
    assert send(client, url, 0, b"0123456").headers["Upload-Offset"] == "7"
    with pytest.raises(Conflict, match="Only 7 of the 10 bytes"):
        request_import([upload_id], ImportPlan())
    assert send(client, url, 0, b"0123456").status_code == 409
    assert send(client, url, 7, b"789").status_code == 204
    assert send(client, url, 10, b"x").status_code == 413
    assert client.head(url).headers["Upload-Offset"] == "10"
    with uploads.on_disk([upload_id]) as [source]:
        assert (source.name, source.path.name) == ("../../é.csv", upload_id)
        assert source.path.read_bytes() == b"0123456789"
    assert client.delete(url).status_code == 204
    assert client.head(url).status_code == 404


@pytest.mark.parametrize(
    ("size", "status", "cause"),
    [
        (10**12, 413, "limit is 16 GB"),
        (-1, 400, "number"),
        ("x", 400, "number"),
        (10**400, 400, "number"),
    ],
)
def test_a_bad_size_is_refused_before_any_data(sqlite_store, client, size, status, cause):
    response = create(client, size)
    assert response.status_code == status and cause in response.json["error"]


def test_a_client_that_can_only_post_names_its_method(sqlite_store, client):
    url = create(client, 3).location

    def post(method, **more):
        headers = {"X-HTTP-Method-Override": method, "Upload-Offset": 0}
        return client.post(url, headers=headers, **more)

    assert post("PATCH", data=b"ab", content_type=OCTETS).status_code == 204
    assert post("head").headers["Upload-Offset"] == "2"
    assert post("PUT").status_code == 405
    assert post("DELETE").status_code == 204
    assert client.head(url).status_code == 404


def test_another_version_of_the_protocol_is_refused(sqlite_store, client):
    other = {"Tus-Resumable": "0.2.2", "Upload-Length": 3}
    response = client.post("/uploads", headers=other)
    assert (response.status_code, response.headers["Tus-Version"]) == (412, "1.0.0")
    assert client.options("/uploads", headers=other).status_code == 204
