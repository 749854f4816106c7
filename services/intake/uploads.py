"""Files on their way in, staged in the database a chunk at a time so that any process can go on."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import db.uploads
from analytics.errors import InputError
from db.errors import Full
from db.models import ChunkRow, UploadRow, now
from db.store import Transaction
from services.errors import Conflict, NotFound, TooLarge
from services.runtime.actor import Level, require
from services.runtime.settings import settings, store
lazy from analytics.ingest import Source  # A worker's main process starts without the readers.

CHUNK_BYTES = 8 * 2**20
_READ_BYTES = 2**16  # at a time, which is the most that a broken connection loses


@dataclass(frozen=True)
class Upload:
    """A staged file. Sizes are in bytes."""

    id: str
    name: str
    size: int
    received: int

    @classmethod
    def of(cls, row: UploadRow) -> Upload:
        return cls(row.id, row.name, row.size, row.received)


def max_bytes() -> int:
    """The largest file that can be uploaded."""
    return int(settings().max_upload_gb * 10**9)


def file_name(given: str) -> str:
    """What an uploaded file is called, whatever its sender gave."""
    return "".join(filter(str.isprintable, given))[-255:] or "upload"


def begin(name: str, size: int) -> Upload:
    """Start an upload of `size` bytes, none of which has arrived yet."""
    name = file_name(name)
    if size > max_bytes():
        raise TooLarge(
            f"{name} has {size / 10**9:.1f} GB. The limit is {max_bytes() / 10**9:g} GB."
        )
    with store().writing() as session:
        session.add(row := UploadRow(name=name, size=size))
        session.flush()
        return Upload.of(row)


def get_upload(upload_id: str) -> Upload:
    """An upload as it stands. Raises NotFound if it has expired or been imported."""
    require(Level.ANALYST)
    with store().reading() as session:
        return Upload.of(_row(session, upload_id))


def add_stream(upload_id: str, offset: int, stream: IO[bytes]) -> Upload:
    """Add all that a stream holds. Whatever arrived before a break is kept."""
    try:
        upload = _add_chunk(upload_id, offset, b"")
        for chunk in _chunks(stream):
            upload = _add_chunk(upload_id, upload.received, chunk)
    except Full:  # The part that fitted would keep the database full for everybody.
        discard([upload_id])
        raise
    return upload


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    """A stream in chunks. If it breaks, the chunk that was begun comes before the error."""
    chunk = bytearray()
    try:
        while piece := stream.read(min(_READ_BYTES, CHUNK_BYTES - len(chunk))):
            chunk += piece
            if len(chunk) == CHUNK_BYTES:
                yield bytes(chunk)
                chunk.clear()
    except Exception:
        yield bytes(chunk)
        raise
    yield bytes(chunk)


def _add_chunk(upload_id: str, offset: int, data: bytes) -> Upload:
    with store().writing() as session:
        row = _row(session, upload_id, lock=True)
        if offset != row.received:
            raise Conflict(f"The upload stands at byte {row.received}, not {offset}.")
        if offset + len(data) > row.size:
            raise TooLarge(f"{row.name} is longer than the {row.size} bytes announced.")
        if data:
            session.add(ChunkRow(upload_id=upload_id, offset=offset, data=data))
        row.received, row.touched_at = offset + len(data), now()
        return Upload.of(row)


def complete(session: Transaction, upload_ids: Sequence[str]) -> list[Upload]:
    """These uploads, each of which must have arrived whole. Using one puts off its expiry."""
    if not upload_ids:
        raise InputError("No file was uploaded.")
    rows = [_row(session, upload_id) for upload_id in upload_ids]
    for row in rows:
        if row.received < row.size:
            raise Conflict(f"Only {row.received} of the {row.size} bytes of {row.name} arrived.")
        row.touched_at = now()
    return [Upload.of(row) for row in rows]


def discard(upload_ids: Sequence[str]) -> None:
    """Drop uploads, and their surveys."""
    with store().writing() as session:
        db.uploads.discard(session, upload_ids)


@contextmanager
def on_disk(upload_ids: Sequence[str]) -> Iterator[list[Source]]:
    """The uploads as temporary files. Their paths come from our ids, never from users' names."""
    with tempfile.TemporaryDirectory(prefix="coload-") as folder:
        yield [_write_out(get_upload(each), Path(folder)) for each in upload_ids]


def _write_out(upload: Upload, folder: Path) -> Source:
    path = folder / upload.id
    with path.open("wb") as file:
        while file.tell() < upload.size:
            with store().reading() as session:
                if (chunk := session.get(ChunkRow, (upload.id, file.tell()))) is None:
                    raise NotFound(f"{upload.name} was discarded while it was being read.")
                file.write(chunk.data)
    return Source(path, upload.name)


def _row(session: Transaction, upload_id: str, lock: bool = False) -> UploadRow:
    if row := session.get(UploadRow, upload_id, with_for_update=lock):
        return row
    raise NotFound("This upload has expired or has already been imported. Upload the file again.")
